#include "model/event.h"

#include <string.h>

static const char *const category_names[GS_CATEGORY_COUNT] = {
    [GS_CATEGORY_OTHER] = "",
    [GS_CATEGORY_GPU_DRAW] = "gpu.draw",
    [GS_CATEGORY_GPU_DISPATCH] = "gpu.dispatch",
    [GS_CATEGORY_GPU_COPY] = "gpu.copy",
    [GS_CATEGORY_GPU_PASS] = "gpu.pass",
    [GS_CATEGORY_GPU_SUBMIT] = "gpu.submit",
    [GS_CATEGORY_GPU_LABEL] = "gpu.label",
    [GS_CATEGORY_CPU_SUBMIT] = "cpu.submit",
    [GS_CATEGORY_CPU_WAIT] = "cpu.wait",
    [GS_CATEGORY_CPU_COMPILE] = "cpu.compile",
    [GS_CATEGORY_CPU_ZONE] = "cpu.zone",
    [GS_CATEGORY_FRAME] = "frame",
};

static const char *const track_kind_names[GS_TRACK_KIND_COUNT] = {
    [GS_TRACK_PROCESS] = "process", [GS_TRACK_THREAD] = "thread", [GS_TRACK_QUEUE] = "queue",
    [GS_TRACK_COUNTER] = "counter", [GS_TRACK_OTHER] = "other",
};

#define STAGES(X)                      \
    X(GS_STAGE_VERTEX, "vs")           \
    X(GS_STAGE_TESS_CONTROL, "tcs")    \
    X(GS_STAGE_TESS_EVAL, "tes")       \
    X(GS_STAGE_GEOMETRY, "gs")         \
    X(GS_STAGE_TASK, "ts")             \
    X(GS_STAGE_MESH, "ms")             \
    X(GS_STAGE_FRAGMENT, "fs")         \
    X(GS_STAGE_COMPUTE, "cs")          \
    X(GS_STAGE_RAY_GENERATION, "rgen") \
    X(GS_STAGE_ANY_HIT, "rahit")       \
    X(GS_STAGE_CLOSEST_HIT, "rchit")   \
    X(GS_STAGE_MISS, "rmiss")          \
    X(GS_STAGE_INTERSECTION, "rint")   \
    X(GS_STAGE_CALLABLE, "rcall")

#define STAGE_NAME(stage, name) [stage] = (name),
#define STAGE_ARG_NAME(stage, name) [stage] = name "_hash",
static const char *const stage_names[GS_STAGE_COUNT] = {STAGES(STAGE_NAME)};
static const char *const stage_arg_names[GS_STAGE_COUNT] = {STAGES(STAGE_ARG_NAME)};

static int index_of(const char *name, const char *const *names, int count, int unknown)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return unknown;
}

const char *gs_category_name(enum gs_category category)
{
    return category_names[category];
}

enum gs_category gs_category_from_name(const char *name)
{
    return index_of(name, category_names, GS_CATEGORY_COUNT, GS_CATEGORY_OTHER);
}

const char *gs_event_category_name(const struct gs_event *event)
{
    if (event->kind == GS_EVENT_RECORD)
        return GS_RECORD_CATEGORY;
    if (event->category == GS_CATEGORY_OTHER && event->category_name)
        return event->category_name;
    return category_names[event->category];
}

const char *gs_track_kind_name(enum gs_track_kind kind)
{
    return track_kind_names[kind];
}

enum gs_track_kind gs_track_kind_from_name(const char *name)
{
    return index_of(name, track_kind_names, GS_TRACK_KIND_COUNT, GS_TRACK_OTHER);
}

const char *gs_stage_name(enum gs_stage stage)
{
    return stage_names[stage];
}

const char *gs_stage_arg_name(enum gs_stage stage)
{
    return stage_arg_names[stage];
}

enum gs_stage gs_stage_from_arg_name(const char *name)
{
    return index_of(name, stage_arg_names, GS_STAGE_COUNT, GS_STAGE_COUNT);
}

bool gs_arg_name_is_reserved(const char *name)
{
    static const char own_prefix[] = "gpuspan_";
    static const char names[][12] = {
        "frame",  "submit", "ordinal", "self_ns", "command",
        "labels", "zone",   "hash",    "hash_of", "unfinished",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return true;
    const char *underscore = strchr(name, '_');
    if (!underscore)
        return false;
    if (strcmp(underscore, "_hash") == 0 && gs_stage_from_arg_name(name) != GS_STAGE_COUNT)
        return true;
    return strncmp(name, own_prefix, sizeof own_prefix - 1) == 0;
}

const struct gs_arg *gs_event_find_arg(const struct gs_event *event, const char *name)
{
    for (size_t i = 0; i < event->arg_count; i++)
        if (strcmp(event->args[i].name, name) == 0)
            return &event->args[i];
    return NULL;
}
