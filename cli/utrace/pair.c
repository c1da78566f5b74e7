#include "cli/utrace/pair.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"
#include "reader/utrace/names.h"

struct line {
    struct gs_bytes *out;
    bool is_json;
    bool has_param;
};

static struct line open_line(struct gs_bytes *out, enum gs_utrace_format format, const char *prefix,
                             const char *name, uint64_t time_ns)
{
    char text[GS_UTRACE_MAX_WORD + 96];
    if (format == GS_UTRACE_JSON)
        snprintf(text, sizeof text,
                 "{\"event\": \"%s%s\", \"time_ns\": \"%016" PRIu64 "\", \"params\": {", prefix,
                 name, time_ns);
    else
        snprintf(text, sizeof text, "%" PRIu64 ",%s%s,", time_ns, prefix, name);
    gs_bytes_append_text(out, text);
    return (struct line){out, format == GS_UTRACE_JSON, false};
}

/* Mesa's CSV has no quoting, so whatever a parser might split at or trim is written as %XX. */
static void append_csv_value(struct gs_bytes *out, const char *value)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t length = gs_text_clean(value, clean);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)clean[i];
        char escape[4];
        if (byte > ' ' && byte < 0x7f && !strchr(",=%\"", byte))
            gs_bytes_append(out, &byte, 1);
        else
            gs_bytes_append(out, escape, (size_t)snprintf(escape, sizeof escape, "%%%02X", byte));
    }
}

/* Leaves out a NULL value. */
static void add_text(struct line *line, const char *name, const char *value)
{
    if (!value)
        return;
    if (line->is_json) {
        gs_bytes_append_text(line->out, line->has_param ? ", \"" : "\"");
        gs_bytes_append_text(line->out, name);
        gs_bytes_append_text(line->out, "\": ");
        gs_text_append_json(line->out, value);
    } else {
        gs_bytes_append_text(line->out, name);
        gs_bytes_append_text(line->out, "=");
        append_csv_value(line->out, value);
        gs_bytes_append_text(line->out, ", ");
    }
    line->has_param = true;
}

static void add_number(struct line *line, const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    add_text(line, name, text);
}

static void add_hash(struct line *line, const char *name, uint64_t hash)
{
    char text[GS_HASH_TEXT_SIZE];
    add_text(line, name, gs_hash_format(hash, text));
}

static void add_hashes_and_sizes(struct line *line, const struct gs_event *event)
{
    for (enum gs_stage stage = 0; event->shader && stage < GS_STAGE_COUNT; stage++)
        if (event->shader->stage_mask & 1U << stage)
            add_hash(line, gs_stage_arg_name(stage), event->shader->stage_hashes[stage]);
    for (size_t i = 0; i < event->arg_count && i < GS_EVENT_MAX_ARGS; i++) {
        const struct gs_arg *arg = &event->args[i];
        bool is_size = arg->type == GS_ARG_UINT || (arg->type == GS_ARG_INT && arg->as_int >= 0);
        if (is_size && gs_utrace_is_word(arg->name) && !gs_arg_name_is_reserved(arg->name) &&
            gs_event_find_arg(event, arg->name) == arg)
            add_number(line, arg->name, arg->as_uint);
    }
}

static void add_queue(struct line *line, const struct gs_utrace_pair *pair)
{
    const struct gs_track *track = pair->event->track;
    add_number(line, GS_UTRACE_PROCESS, pair->process_number);
    add_number(line, GS_UTRACE_PID, track->process->pid);
    add_text(line, GS_UTRACE_PROGRAM, track->process->name);
    add_number(line, GS_UTRACE_TRACK, track->index);
    add_text(line, GS_UTRACE_QUEUE, track->name);
    add_text(line, GS_UTRACE_API, track->api);
    add_text(line, GS_UTRACE_QUEUE_TIMING, track->timing);
    if (pair->architecture != GS_ARCHITECTURE_IMMEDIATE)
        add_text(line, GS_UTRACE_ARCHITECTURE,
                 pair->architecture == GS_ARCHITECTURE_TILING ? "tiling" : "software");
    if (pair->event->work.submit != GS_NONE)
        add_number(line, GS_UTRACE_SUBMIT, pair->event->work.submit);
}

static void add_identity(struct line *line, const struct gs_utrace_pair *pair)
{
    const struct gs_event *event = pair->event;
    add_text(line, GS_UTRACE_CATEGORY, gs_event_category_name(event));
    add_text(line, GS_UTRACE_NAME, event->name);
    add_text(line, GS_UTRACE_COMMAND, event->work.command);
    add_text(line, GS_UTRACE_LABELS, event->work.labels);
    add_text(line, GS_UTRACE_ZONE, event->work.zone);
    if (event->shader) {
        add_hash(line, GS_UTRACE_HASH, event->shader->hash);
        add_text(line, GS_UTRACE_HASH_OF, event->shader->hash_of);
    }
    if (event->end_ns - event->start_ns != pair->length_ns)
        add_number(line, GS_UTRACE_TOTAL, event->end_ns - event->start_ns);
    if (event->work.self_ns == GS_NONE)
        add_number(line, GS_UTRACE_UNRANKED, 1);
    if (gs_event_find_arg(event, GS_ARG_FIRST_CALL) || gs_event_find_arg(event, "first_launch"))
        add_number(line, GS_UTRACE_FIRST_CALL, 1);
}

/* gpu-trace-perf keeps only a start's params, so what is for gpuspan alone goes on the end. */
void gs_utrace_pair_append(struct gs_bytes *out, enum gs_utrace_format format,
                           const struct gs_utrace_pair *pair)
{
    uint64_t end_ns = pair->event->end_ns;
    struct line line = open_line(out, format, "start_", pair->name, end_ns - pair->length_ns);
    add_hashes_and_sizes(&line, pair->event);
    gs_bytes_append_text(out, line.is_json ? "}},\n" : "\n");

    line = open_line(out, format, "end_", pair->name, end_ns);
    add_identity(&line, pair);
    if (pair->starts_batch)
        add_queue(&line, pair);
    gs_bytes_append_text(out, line.is_json ? "}}" : "");
}
