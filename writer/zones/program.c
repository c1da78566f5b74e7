#include "writer/zones/program.h"

#include <stdio.h>

#include "base/intern.h"
#include "base/log.h"
#include "writer/live/listeners.h"

const struct gpuspan_interned gs_unnamed = {"unnamed", NULL};

struct gs_trace *gs_program_trace_slowly(gpuspan_trace handle)
{
    if (handle == GPUSPAN_MAIN && gs_listeners() & GS_LISTENER_ENVIRONMENT)
        gs_traces_open_main(0);
    struct gs_trace *trace = gs_traces_find(handle);
    if (trace)
        gs_trace_add_overlay(trace);
    return trace;
}

static const char *keep_name(const char *name)
{
    const char *kept = gs_intern_text(name);
    return kept ? kept : gs_unnamed.name;
}

/* Readers would take one of our own names for ours. */
static const char *set_apart(const char *name, bool in_front)
{
    char apart[256];
    (void)snprintf(apart, sizeof apart, in_front ? "_%.250s" : "%.250s_", name);
    return keep_name(apart);
}

static const char *keep_category(const char *name)
{
    if (!name || !*name || gs_category_from_name(name) == GS_CATEGORY_CPU_ZONE)
        return NULL;
    bool is_ours =
        gs_category_from_name(name) != GS_CATEGORY_OTHER || strcmp(name, GS_RECORD_CATEGORY) == 0;
    return is_ours ? set_apart(name, false) : gs_intern_text(name);
}

gpuspan_name gpuspan_intern(const char *name, const char *category)
{
    const struct gpuspan_interned value = {keep_name(name), keep_category(category)};
    gpuspan_name kept = gs_intern(&value, sizeof value);
    return kept ? kept : &gs_unnamed;
}

static gpuspan_track intern_track(const char *name, bool is_gpu)
{
    static const struct gpuspan_interned_track unnamed[] = {{"unnamed", false}, {"unnamed", true}};
    const struct gpuspan_interned_track value = {keep_name(name), is_gpu};
    gpuspan_track kept = gs_intern(&value, sizeof value);
    return kept ? kept : &unnamed[is_gpu];
}

gpuspan_track gpuspan_cpu_track(const char *name)
{
    return intern_track(name, false);
}

gpuspan_track gpuspan_gpu_track(const char *name)
{
    return intern_track(name, true);
}

static struct gs_arg convert(const gpuspan_arg *arg)
{
    const char *name = arg->name && *arg->name ? arg->name : gs_unnamed.name;
    if (gs_arg_name_is_reserved(name))
        name = set_apart(name, strncmp(name, "gpuspan_", strlen("gpuspan_")) == 0);
    switch (arg->type) {
    case GPUSPAN_TYPE_INT:
        return GS_INT_ARG(name, arg->value.as_int);
    case GPUSPAN_TYPE_DOUBLE:
        return GS_DOUBLE_ARG(name, arg->value.as_double);
    case GPUSPAN_TYPE_BOOL:
        return GS_BOOL_ARG(name, arg->value.as_bool);
    case GPUSPAN_TYPE_TEXT:
        return GS_TEXT_ARG(name, arg->value.as_text ? arg->value.as_text : "");
    default:
        return GS_UINT_ARG(name, arg->value.as_uint);
    }
}

size_t gs_program_args(const gpuspan_arg *args, size_t count,
                       struct gs_arg converted[GS_MAX_PROGRAM_ARGS])
{
    if (count > GS_MAX_PROGRAM_ARGS) {
        GS_WARN_ONCE("an event keeps only its first %d arguments", GS_MAX_PROGRAM_ARGS);
        count = GS_MAX_PROGRAM_ARGS;
    }
    for (size_t i = 0; args && i < count; i++)
        converted[i] = convert(&args[i]);
    return args ? count : 0;
}
