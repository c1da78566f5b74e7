#include "cli/utrace/export.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/event_facts.h"
#include "analysis/tree/devices.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/common/messages.h"
#include "reader/utrace/names.h"

/* One span, which becomes a start and an end. */
struct pair {
    const struct gs_event *event;
    const char *name;
    uint64_t length_ns; /* It ends where the span does. */
    bool starts_batch;
    uint64_t process_number;
    enum gs_architecture architecture;
};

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

static void add_queue(struct line *line, const struct pair *pair)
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

static void add_identity(struct line *line, const struct pair *pair)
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

/* Appends two lines, the second with no line end. In CSV they lack their frame and batch.
 * gpu-trace-perf keeps only a start's params, so what is for gpuspan alone goes on the end. */
static void append_pair(struct gs_bytes *out, enum gs_utrace_format format, const struct pair *pair)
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

enum {
    WRITE_BYTES = 1 << 18,
    MAP_BITS = 12,
};

/* Pairs of one frame that came one after the other. */
struct frame_run {
    uint64_t process_number;
    uint64_t frame; /* GS_NONE sorts last: work in no frame makes one more */
    int64_t offset;
    uint64_t pair_count;
};

/* Stands before each pair's text in the spool. */
struct spooled_pair {
    uint64_t end_ns;
    uint64_t length_ns;
    uint32_t size;
    uint32_t starts_batch;
};

struct queue {
    uint64_t process_number;
};

struct gs_utrace_export {
    enum gs_utrace_format format;
    gs_utrace_sink *sink;
    void *context;
    FILE *spool;
    int64_t spool_size;
    GS_ARRAY(struct frame_run) runs;
    struct gs_map queues;       /* by track index */
    struct gs_map first_queues; /* by process id */
    struct gs_devices devices;
    gs_container_times containers;
    uint64_t process_count;
    uint64_t pair_count;
    const struct queue *last_queue;
    uint64_t last_submit;
    struct gs_bytes text;
    struct gs_bytes out;
};

/* This is how far the writing of the file has got. */
struct position {
    uint64_t frame;
    uint64_t batch_count; /* of that frame */
    uint64_t batch_start_ns;
    uint64_t batch_end_ns;
};

static bool out_of_memory(void)
{
    errno = ENOMEM;
    return false;
}

struct gs_utrace_export *gs_utrace_export_create(enum gs_utrace_format format, gs_utrace_sink *sink,
                                                 void *context)
{
    struct gs_utrace_export *export = malloc(sizeof *export);
    if (!export)
        return NULL;
    *export = (struct gs_utrace_export){
        .format = format, .sink = sink, .context = context, .spool = tmpfile()};
    if (export->spool && gs_map_init(&export->queues, MAP_BITS) &&
        gs_map_init(&export->first_queues, MAP_BITS))
        return export;
    gs_utrace_export_destroy(export);
    return NULL;
}

void gs_utrace_export_destroy(struct gs_utrace_export *export)
{
    if (!export)
        return;
    if (export->spool)
        fclose(export->spool);
    GS_ARRAY_FINISH(&export->runs);
    gs_map_finish(&export->queues, free);
    gs_map_finish(&export->first_queues, NULL);
    gs_devices_finish(&export->devices);
    gs_container_times_finish(&export->containers);
    gs_bytes_finish(&export->text);
    gs_bytes_finish(&export->out);
    free(export);
}

uint64_t gs_utrace_export_count(const struct gs_utrace_export *export)
{
    return export->pair_count;
}

static struct queue *queue_of(struct gs_utrace_export *export, const struct gs_track *track)
{
    struct queue *queue = gs_map_get(&export->queues, track->index);
    if (queue)
        return queue;
    queue = calloc(1, sizeof *queue);
    if (!queue || !gs_map_put(&export->queues, track->index, queue)) {
        free(queue);
        return NULL;
    }
    const struct queue *first = gs_map_get(&export->first_queues, track->process->id);
    queue->process_number = first ? first->process_number : export->process_count++;
    return first || gs_map_put(&export->first_queues, track->process->id, queue) ? queue : NULL;
}

static uint64_t length_of(struct gs_utrace_export *export, const struct gs_event *event)
{
    if (event->work.self_ns != GS_NONE)
        return event->work.self_ns < event->end_ns ? event->work.self_ns : event->end_ns;
    return gs_unranked_ns(&export->containers, event);
}

static struct frame_run *run_for(struct gs_utrace_export *export, const struct queue *queue,
                                 uint64_t frame)
{
    size_t count = export->runs.count;
    struct frame_run *run = count ? &export->runs.items[count - 1] : NULL;
    if (run && run->process_number == queue->process_number && run->frame == frame)
        return run;
    run = GS_ARRAY_PUSH(&export->runs);
    if (run)
        *run = (struct frame_run){queue->process_number, frame, export->spool_size, 0};
    return run;
}

bool gs_utrace_export_add(struct gs_utrace_export *export, const struct gs_event *event)
{
    if (gs_is_record(event, GS_RECORD_DEVICE))
        return gs_devices_add(&export->devices, event) || out_of_memory();
    const char *name = gs_utrace_event_name(event);
    if (!name)
        return true;
    if (event->end_ns > INT64_MAX) {
        gs_say("a span ends after 2^63 ns, which u_trace can't hold");
        errno = EOVERFLOW;
        return false;
    }
    struct queue *queue = queue_of(export, event->track);
    struct frame_run *run = queue ? run_for(export, queue, event->work.frame) : NULL;
    if (!run)
        return out_of_memory();
    struct pair pair = {
        .event = event,
        .name = name,
        .length_ns = length_of(export, event),
        .starts_batch = run->pair_count == 0 || queue != export->last_queue ||
                        event->work.submit != export->last_submit,
        .process_number = queue->process_number,
    };
    if (pair.starts_batch)
        pair.architecture = gs_architecture_of(&export->devices, event->track);
    struct gs_bytes *text = &export->text;
    gs_bytes_rewind(text, 0);
    append_pair(text, export->format, &pair);
    if (text->failed)
        return out_of_memory();

    struct spooled_pair head = {event->end_ns, pair.length_ns, (uint32_t)text->count,
                                pair.starts_batch};
    if (fwrite(&head, sizeof head, 1, export->spool) != 1 ||
        fwrite(text->items, text->count, 1, export->spool) != 1)
        return false;
    export->spool_size += (int64_t)(sizeof head + text->count);
    export->last_queue = queue;
    export->last_submit = event->work.submit;
    export->pair_count++;
    run->pair_count++;
    return true;
}

static bool flush(struct gs_utrace_export *export)
{
    struct gs_bytes *out = &export->out;
    if (out->failed)
        return out_of_memory();
    size_t size = out->count;
    gs_bytes_rewind(out, 0);
    return size == 0 || export->sink(export->context, out->items, size);
}

static void close_json_batch(struct gs_bytes *out, const struct position *at)
{
    char text[64];
    snprintf(text, sizeof text, "\n], \"duration_ns\": %" PRIu64 "}",
             at->batch_end_ns - at->batch_start_ns);
    gs_bytes_append_text(out, text);
}

static void append_json_pair(struct gs_utrace_export *export, const struct spooled_pair *head,
                             struct position *at)
{
    struct gs_bytes *out = &export->out;
    if (!head->starts_batch) {
        gs_bytes_append_text(out, ",\n");
    } else if (at->batch_count > 1) {
        close_json_batch(out, at);
        gs_bytes_append_text(out, ",\n{\"events\": [\n");
    } else {
        char text[80];
        snprintf(text, sizeof text, "%s\n{\"frame\": %" PRIu64 ", \"batches\": [\n{\"events\": [\n",
                 at->frame ? "," : "", at->frame);
        gs_bytes_append_text(out, text);
    }
    gs_bytes_append(out, export->text.items, head->size);

    uint64_t start_ns = head->end_ns - head->length_ns;
    if (head->starts_batch || start_ns < at->batch_start_ns)
        at->batch_start_ns = start_ns;
    if (head->starts_batch || head->end_ns > at->batch_end_ns)
        at->batch_end_ns = head->end_ns;
}

static void append_csv_pair(struct gs_utrace_export *export, const struct spooled_pair *head,
                            const struct position *at)
{
    char place[48];
    snprintf(place, sizeof place, "%" PRIu64 ",%" PRIu64 ",", at->frame, at->batch_count - 1);
    const uint8_t *text = export->text.items;
    size_t start_size = (size_t)((const uint8_t *)memchr(text, '\n', head->size) - text) + 1;
    gs_bytes_append_text(&export->out, place);
    gs_bytes_append(&export->out, text, start_size);
    gs_bytes_append_text(&export->out, place);
    gs_bytes_append(&export->out, text + start_size, head->size - start_size);
    gs_bytes_append_text(&export->out, "\n");
}

static bool write_run(struct gs_utrace_export *export, const struct frame_run *run,
                      struct position *at)
{
    if (fseeko(export->spool, run->offset, SEEK_SET) != 0)
        return false;
    for (uint64_t i = 0; i < run->pair_count; i++) {
        struct spooled_pair head;
        /* `text` has held each of these before, so it has the room. */
        if (fread(&head, sizeof head, 1, export->spool) != 1 ||
            fread(export->text.items, head.size, 1, export->spool) != 1)
            return false;
        at->batch_count += head.starts_batch;
        if (export->format == GS_UTRACE_JSON)
            append_json_pair(export, &head, at);
        else
            append_csv_pair(export, &head, at);
        if (export->out.count >= WRITE_BYTES && !flush(export))
            return false;
    }
    return true;
}

static int compare_frames(const struct frame_run *a, const struct frame_run *b)
{
    if (a->process_number != b->process_number)
        return a->process_number < b->process_number ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

static int compare_runs(const void *left, const void *right)
{
    const struct frame_run *a = left, *b = right;
    int order = compare_frames(a, b);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

bool gs_utrace_export_finish(struct gs_utrace_export *export)
{
    bool is_json = export->format == GS_UTRACE_JSON;
    struct frame_run *runs = export->runs.items;
    size_t count = export->runs.count;
    GS_ARRAY_SORT(&export->runs, compare_runs);

    gs_bytes_append_text(&export->out, is_json ? "[" : "frame,batch,time_ns,event,\n");
    struct position at = {0};
    for (size_t i = 0; i < count; i++) {
        if (!write_run(export, &runs[i], &at))
            return false;
        if (i + 1 < count && compare_frames(&runs[i], &runs[i + 1]) == 0)
            continue;
        if (is_json) {
            close_json_batch(&export->out, &at);
            gs_bytes_append_text(&export->out, "]}");
        }
        at = (struct position){.frame = at.frame + 1};
    }
    gs_bytes_append_text(&export->out, is_json ? "\n]\n" : "");
    return flush(export);
}
