#include "reader/utrace/names.h"

#include <stdio.h>

#include "base/hash.h"

static const struct {
    const char *prefix;
    enum gs_utrace_edge edge;
    const char *api;
} prefixes[] = {
    {"start_", GS_UTRACE_START, "vulkan"},   {"end_", GS_UTRACE_END, "vulkan"},
    {"begin_", GS_UTRACE_START, "vulkan"},   {"intel_begin_", GS_UTRACE_START, "vulkan"},
    {"intel_end_", GS_UTRACE_END, "vulkan"}, {"radv_begin_", GS_UTRACE_START, "vulkan"},
    {"radv_end_", GS_UTRACE_END, "vulkan"},  {"si_begin_", GS_UTRACE_START, "opengl"},
    {"si_end_", GS_UTRACE_END, "opengl"},
};

enum match {
    WHOLE,
    PREFIX,
    ANYWHERE,
};

/* The first that matches counts, in any case: radv's names are Vulkan's. */
static const struct {
    const char *text;
    enum match match;
    enum gs_category category;
} rules[] = {
    {"draw_ib", PREFIX, GS_CATEGORY_OTHER}, /* turnip: all the draws of a tile */
    {"draw", PREFIX, GS_CATEGORY_GPU_DRAW},
    {"ExecuteGeneratedCommands", PREFIX, GS_CATEGORY_GPU_DRAW},
    {"compute_copy", PREFIX, GS_CATEGORY_GPU_COPY},
    {"compute", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"dispatch", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"rays", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"TraceRays", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"render_pass", WHOLE, GS_CATEGORY_GPU_PASS},
    {"rendering", WHOLE, GS_CATEGORY_GPU_PASS},
    {"render", WHOLE, GS_CATEGORY_GPU_PASS},
    {"cmd_buffer", WHOLE, GS_CATEGORY_GPU_SUBMIT},
    {"cmdbuf", WHOLE, GS_CATEGORY_GPU_SUBMIT},
    {"batch", WHOLE, GS_CATEGORY_GPU_SUBMIT},
    {"frame", WHOLE, GS_CATEGORY_FRAME},
    {"_annotation", ANYWHERE, GS_CATEGORY_GPU_LABEL},
    {"trace_copy", PREFIX, GS_CATEGORY_OTHER}, /* anv: u_trace's own work */
    {"copy", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"clear", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"blit", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"resolve", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"fill", PREFIX, GS_CATEGORY_GPU_COPY},
    {"update", PREFIX, GS_CATEGORY_GPU_COPY},
    {"gmem_", PREFIX, GS_CATEGORY_GPU_COPY},
    {"blorp", WHOLE, GS_CATEGORY_GPU_COPY},
    {"meta", WHOLE, GS_CATEGORY_GPU_COPY},
    {"as_build", PREFIX, GS_CATEGORY_GPU_COPY},
    {"BuildAccelerationStructures", PREFIX, GS_CATEGORY_GPU_COPY},
};

struct gs_tracepoint gs_tracepoint_of(const char *event_name)
{
    /* turnip ends a label under another name if a pass began in between. */
    for (size_t i = 0; i < GS_COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);
        const char *name = event_name + length;
        if (strncmp(event_name, prefixes[i].prefix, length) != 0 || !*name)
            continue;
        if (strcmp(name, "cmd_buffer_annotation_rp") == 0)
            name = "cmd_buffer_annotation";
        bool is_iris = strcmp(name, "batch") == 0;
        return (struct gs_tracepoint){prefixes[i].edge, name, is_iris ? "opengl" : prefixes[i].api};
    }
    return (struct gs_tracepoint){GS_UTRACE_LONE, event_name, "vulkan"};
}

enum gs_category gs_tracepoint_category(const char *name)
{
    for (size_t i = 0; i < GS_COUNT_OF(rules); i++) {
        const char *text = rules[i].text;
        size_t length = strlen(text) + (rules[i].match == WHOLE);
        if (rules[i].match == ANYWHERE ? strcasestr(name, text) != NULL
                                       : strncasecmp(name, text, length) == 0)
            return rules[i].category;
    }
    return GS_CATEGORY_OTHER;
}

bool gs_utrace_is_word(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    return length > 0 && length <= GS_UTRACE_MAX_WORD && !text[length];
}

/* Mesh draws and vkCmdDrawMultiEXT take the nearest name that gpu-trace-perf counts. */
static const char *draw_name(const char *command)
{
    bool is_indexed = strstr(command, "Indexed");
    if (strstr(command, "IndirectByteCount"))
        return "draw_indirect_byte_count";
    if (strstr(command, "IndirectCount"))
        return is_indexed ? "draw_indexed_indirect_count" : "draw_indirect_count";
    if (strstr(command, "Indirect"))
        return is_indexed ? "draw_indexed_indirect" : "draw_indirect";
    if (strstr(command, "MultiIndexed"))
        return "draw_indexed_multi";
    return is_indexed ? "draw_indexed" : "draw";
}

const char *gs_utrace_event_name(const struct gs_event *event)
{
    if (!gs_event_has_work(event))
        return NULL;
    const char *command = event->work.command ? event->work.command : "";
    const char *timing = event->track->timing;
    if (timing && strcmp(timing, GS_UTRACE_TIMING) == 0 && gs_utrace_is_word(command))
        return command;
    switch (event->category) {
    case GS_CATEGORY_GPU_DRAW:
        return draw_name(command);
    case GS_CATEGORY_GPU_DISPATCH:
        return strstr(command, "Indirect") ? "compute_indirect" : "compute";
    case GS_CATEGORY_GPU_COPY:
        return "copy";
    case GS_CATEGORY_GPU_PASS:
        return "render_pass";
    case GS_CATEGORY_GPU_SUBMIT:
        return "cmd_buffer";
    default:
        return event->work.self_ns == GS_NONE ? NULL : "other";
    }
}

bool gs_utrace_is_drawcall(const struct gs_event *event)
{
    return gs_event_has_work(event) &&
           (event->category == GS_CATEGORY_GPU_DRAW || event->category == GS_CATEGORY_GPU_DISPATCH);
}

struct param {
    const char *name;
    const char *value;
};

static bool next_param(const struct gs_bytes *params, size_t *offset, struct param *param)
{
    if (*offset >= params->count)
        return false;
    param->name = (const char *)params->items + *offset;
    param->value = strchr(param->name, '\0') + 1;
    *offset += (size_t)(strchr(param->value, '\0') + 1 - param->name);
    return true;
}

const char *gs_utrace_text(const struct gs_bytes *params, const char *name)
{
    const char *value = NULL;
    struct param param;
    for (size_t offset = 0; next_param(params, &offset, &param);)
        if (strcmp(param.name, name) == 0)
            value = param.value;
    return value;
}

bool gs_utrace_parse_number(const char *text, uint64_t *number)
{
    uint64_t value;
    if (!gs_text_parse_number(text, &value) || value > INT64_MAX)
        return false;
    *number = value;
    return true;
}

uint64_t gs_utrace_number(const struct gs_bytes *params, const char *name)
{
    uint64_t number;
    return gs_utrace_parse_number(gs_utrace_text(params, name), &number) ? number : GS_NONE;
}

/* Returns the stage of "vs_hash" or "vs_sha1", and GS_STAGE_COUNT for other names. */
static enum gs_stage stage_of(const char *name)
{
    const char *ending = strchr(name, '_');
    if (!ending || (strcmp(ending, "_hash") != 0 && strcmp(ending, "_sha1") != 0))
        return GS_STAGE_COUNT;
    char ours[32];
    snprintf(ours, sizeof ours, "%.*s_hash", (int)(ending - name), name);
    return gs_stage_from_arg_name(ours);
}

static const char *digits_of(const char *hash)
{
    return strncmp(hash, "0x", 2) == 0 ? hash + 2 : hash;
}

const char *gs_utrace_find_bad_hash(const struct gs_bytes *params)
{
    struct param param;
    for (size_t offset = 0; next_param(params, &offset, &param);) {
        const char *digits = digits_of(param.value);
        if (stage_of(param.name) != GS_STAGE_COUNT &&
            digits[strspn(digits, "0123456789abcdefABCDEF")])
            return param.name;
    }
    return NULL;
}

/* Takes the first group of 16 digits that is not all zeros. Drivers write zeros or nothing for a
 * stage that a pipeline lacks, which gives 0. */
static uint64_t parse_hash(const char *text)
{
    text = digits_of(text);
    char digits[GS_HASH_TEXT_SIZE];
    snprintf(digits, sizeof digits, "%s", text + strspn(text, "0") / 16 * 16);
    return strtoull(digits, NULL, 16);
}

static void add_arg(struct gs_event *event, struct gs_arg *args, struct param param)
{
    if (!*param.value || gs_arg_name_is_reserved(param.name))
        return;
    size_t index = 0;
    while (index < event->arg_count && strcmp(args[index].name, param.name) != 0)
        index++;
    if (index == GS_EVENT_MAX_ARGS)
        return;
    uint64_t number;
    args[index] = gs_utrace_parse_number(param.value, &number)
                      ? GS_UINT_ARG(param.name, number)
                      : GS_TEXT_ARG(param.name, param.value);
    event->arg_count += index == event->arg_count;
}

static void identify_driver_shader(struct gs_utrace_details *details)
{
    struct gs_shader *shader = &details->shader;
    uint64_t words[2 * GS_STAGE_COUNT];
    size_t count = 0;
    size_t length = 0;
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++) {
        uint64_t hash = shader->stage_hashes[stage];
        if (!hash)
            continue;
        words[count++] = stage;
        words[count++] = hash;
        /* anv's hashes have 32 bits, so their first digits say nothing. */
        char text[GS_HASH_TEXT_SIZE];
        length += (size_t)snprintf(details->name + length, sizeof details->name - length,
                                   "%s%s %.*s", length ? " + " : "", gs_stage_name(stage),
                                   hash > UINT32_MAX ? 8 : 16, gs_hash_format(hash, text));
    }
    shader->hash = gs_hash_words(words, count);
    shader->hash_of = "mesa-driver";
}

void gs_utrace_apply_params(struct gs_event *event, const struct gs_bytes *params,
                            struct gs_utrace_details *details)
{
    struct gs_shader *shader = &details->shader;
    *shader = (struct gs_shader){0};
    event->args = details->args;
    const char *own_hash = NULL;
    struct param param;
    for (size_t offset = 0; next_param(params, &offset, &param);) {
        enum gs_stage stage = stage_of(param.name);
        uint64_t hash = stage == GS_STAGE_COUNT ? 0 : parse_hash(param.value);
        if (hash) {
            shader->stage_mask |= 1U << stage;
            shader->stage_hashes[stage] = hash;
        } else if (strcmp(param.name, GS_UTRACE_HASH) == 0) {
            own_hash = param.value;
        } else if (strcmp(param.name, GS_UTRACE_HASH_OF) == 0) {
            shader->hash_of = param.value;
        } else if (strcmp(param.name, GS_UTRACE_FIRST_CALL) == 0) {
            if (event->arg_count < GS_EVENT_MAX_ARGS)
                details->args[event->arg_count++] = GS_BOOL_ARG(GS_ARG_FIRST_CALL, true);
        } else if (stage == GS_STAGE_COUNT) {
            add_arg(event, details->args, param);
        }
    }
    if (own_hash && gs_hash_parse(own_hash, &shader->hash)) {
        event->shader = shader;
    } else if (shader->stage_mask && gs_category_is_action(event->category)) {
        identify_driver_shader(details);
        event->shader = shader;
        event->name = details->name;
    }
}
