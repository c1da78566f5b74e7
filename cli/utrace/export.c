#include "cli/utrace/export.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/event_facts.h"
#include "base/map.h"
#include "cli/common/messages.h"
#include "cli/utrace/pair.h"
#include "reader/utrace/names.h"

enum {
    WRITE_BYTES = 1 << 18,
    MAP_BITS = 12,
};

/* Pairs of one frame that came one after the other. */
struct stretch {
    uint64_t process_number;
    uint64_t frame; /* GS_NONE sorts last: work in no frame makes one more */
    off_t offset;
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
    struct gs_container_ends ends;
};

struct gs_utrace_export {
    enum gs_utrace_format format;
    gs_utrace_sink *sink;
    void *context;
    FILE *spool;
    off_t spool_size;
    GS_ARRAY(struct stretch) stretches;
    struct gs_map queues;       /* by track index */
    struct gs_map first_queues; /* by process id */
    struct gs_devices devices;
    uint64_t process_count;
    uint64_t pair_count;
    const struct queue *last_queue;
    uint64_t last_submit;
    struct gs_bytes text;
    struct gs_bytes out;
};

/* Where the finish has got to. */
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
    GS_ARRAY_FINISH(&export->stretches);
    gs_map_finish(&export->queues, free);
    gs_map_finish(&export->first_queues, NULL);
    gs_devices_finish(&export->devices);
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

static uint64_t length_of(struct queue *queue, const struct gs_event *event)
{
    if (event->work.self_ns != GS_NONE)
        return event->work.self_ns < event->end_ns ? event->work.self_ns : event->end_ns;
    return gs_unranked_ns(&queue->ends, event);
}

static struct stretch *stretch_for(struct gs_utrace_export *export, const struct queue *queue,
                                   uint64_t frame)
{
    size_t count = export->stretches.count;
    struct stretch *stretch = count ? &export->stretches.items[count - 1] : NULL;
    if (stretch && stretch->process_number == queue->process_number && stretch->frame == frame)
        return stretch;
    stretch = GS_ARRAY_PUSH(&export->stretches);
    if (stretch)
        *stretch = (struct stretch){queue->process_number, frame, export->spool_size, 0};
    return stretch;
}

bool gs_utrace_export_add(struct gs_utrace_export *export, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_RECORD && strcmp(event->name, GS_RECORD_DEVICE) == 0)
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
    struct stretch *stretch = queue ? stretch_for(export, queue, event->work.frame) : NULL;
    if (!stretch)
        return out_of_memory();
    struct gs_utrace_pair pair = {
        .event = event,
        .name = name,
        .length_ns = length_of(queue, event),
        .starts_batch = stretch->pair_count == 0 || queue != export->last_queue ||
                        event->work.submit != export->last_submit,
        .process_number = queue->process_number,
    };
    if (pair.starts_batch)
        pair.architecture = gs_architecture_of(&export->devices, event->track);
    struct gs_bytes *text = &export->text;
    gs_bytes_rewind(text, 0);
    gs_utrace_pair_append(text, export->format, &pair);
    if (text->failed)
        return out_of_memory();

    struct spooled_pair head = {event->end_ns, pair.length_ns, (uint32_t)text->count,
                                pair.starts_batch};
    if (fwrite(&head, sizeof head, 1, export->spool) != 1 ||
        fwrite(text->items, text->count, 1, export->spool) != 1)
        return false;
    export->spool_size += (off_t)(sizeof head + text->count);
    export->last_queue = queue;
    export->last_submit = event->work.submit;
    export->pair_count++;
    stretch->pair_count++;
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

static bool write_stretch(struct gs_utrace_export *export, const struct stretch *stretch,
                          struct position *at)
{
    if (fseeko(export->spool, stretch->offset, SEEK_SET) != 0)
        return false;
    for (uint64_t i = 0; i < stretch->pair_count; i++) {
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

static int compare_frames(const struct stretch *a, const struct stretch *b)
{
    if (a->process_number != b->process_number)
        return a->process_number < b->process_number ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    int order = compare_frames(a, b);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

bool gs_utrace_export_finish(struct gs_utrace_export *export)
{
    bool is_json = export->format == GS_UTRACE_JSON;
    struct stretch *stretches = export->stretches.items;
    size_t count = export->stretches.count;
    if (count > 0)
        qsort(stretches, count, sizeof *stretches, compare_stretches);

    gs_bytes_append_text(&export->out, is_json ? "[" : "frame,batch,time_ns,event,\n");
    struct position at = {0};
    for (size_t i = 0; i < count; i++) {
        if (!write_stretch(export, &stretches[i], &at))
            return false;
        if (i + 1 < count && compare_frames(&stretches[i], &stretches[i + 1]) == 0)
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
