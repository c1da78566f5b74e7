#include "layer/collect/timeline.h"

#include "layer/collect/timeline_events.h"
#include "layer/record/first_calls.h"

/* A timestamp this far outside its own batch is not one. */
#define MAX_STRAY_NS GS_NS_PER_MS
/* The most text that one batch's labels take. */
#define MAX_TEXT_BYTES (64 << 20)

/* Reads the results of one execution, which lie chunk by chunk. It only moves forward. */
struct results {
    const struct gs_submission *submission;
    const struct gs_segment *segment;
    const struct gs_query_chunk *next_chunk;
    const struct gs_query_result *items; /* of the chunk in hand */
    uint32_t first;
    uint32_t end;
};

/* The replay of one batch. */
struct replay {
    struct gs_timeline *timeline;
    const struct gs_submission *submission;
    const struct gs_submitted_batch *batch;
    const struct gs_execution *next_execution;
    bool has_times;
    struct gs_anchor anchor;
    uint64_t length_ticks;
    struct gs_extent plausible;
    struct gs_extent extent;

    uint32_t ordinal;
    uint64_t last_start_ns; /* of a ranked span */
    bool is_out_of_order;
    bool has_first_call;
    uint64_t untimed[GS_LOSS_COUNT];

    /* A suspended pass goes on in later recordings. */
    const struct gs_op *pass;
    enum gs_loss pass_loss;
    uint64_t pass_start_ns;
    size_t timed_before_pass;
    uint32_t pass_labels;
    uint64_t pass_label_count; /* labels begun before it */
    uint64_t actions_left_to_pass;
    bool pass_has_first_call;
};

/* Ends the text that starts at `offset`, whose last byte is spare. */
static uint32_t end_text(struct gs_timeline *timeline, size_t offset)
{
    struct gs_bytes *texts = &timeline->texts;
    if (texts->failed || texts->count == offset || texts->count > MAX_TEXT_BYTES) {
        gs_bytes_rewind(texts, offset);
        return GS_NO_TEXT;
    }
    texts->items[texts->count - 1] = '\0';
    return (uint32_t)offset;
}

static uint32_t open_path(struct gs_timeline *timeline)
{
    if (!timeline->is_path_current) {
        size_t offset = timeline->texts.count;
        gs_label_stack_append_path(&timeline->queue_labels, &timeline->texts);
        gs_label_stack_append_path(&timeline->buffer_labels, &timeline->texts);
        timeline->path = end_text(timeline, offset);
        timeline->is_path_current = true;
    }
    return timeline->path;
}

static void add_closed_label(struct gs_timeline *timeline, const char *name,
                             struct gs_closed_label label)
{
    if (gs_extent_is_empty(label.extent)) {
        /* Under a coarser detail there may be work in it, of which we have no times. */
        if (!timeline->cursor_ns || timeline->device->options->detail > GS_DETAIL_SHADER)
            return;
        label.extent = (struct gs_extent){timeline->cursor_ns, timeline->cursor_ns};
    }
    size_t offset = timeline->texts.count;
    gs_bytes_append(&timeline->texts, name, strlen(name) + 1);
    label.name = end_text(timeline, offset);
    struct gs_closed_label *added =
        label.name == GS_NO_TEXT ? NULL : GS_ARRAY_PUSH(&timeline->closed_labels);
    if (added)
        *added = label;
    else
        gs_count_loss(timeline->device->trace, GS_LOSS_NO_MEMORY, 1);
}

static void close_label(struct gs_timeline *timeline, const struct gs_label *label, uint32_t labels)
{
    add_closed_label(timeline, gs_label_name(label),
                     (struct gs_closed_label){label->extent, label->order, .labels = labels});
}

static void replay_label(struct gs_timeline *timeline, struct gs_label_stack *stack,
                         enum gs_op_kind kind, const char *name)
{
    if (kind == GS_OP_LABEL_INSERT) {
        add_closed_label(timeline, name,
                         (struct gs_closed_label){GS_NO_EXTENT, timeline->label_count++,
                                                  .labels = GS_NO_TEXT, .is_instant = true});
        return;
    }
    timeline->is_path_current = false;
    if (kind == GS_OP_LABEL_BEGIN) {
        if (stack->depth == GS_MAX_OPEN_LABELS)
            close_label(timeline, gs_label_stack_evict_outermost(stack), GS_NO_TEXT);
        gs_label_stack_push(stack, name, timeline->label_count++);
    } else if (stack->depth) {
        const struct gs_label *label = gs_label_stack_pop(stack);
        close_label(timeline, label, open_path(timeline));
    }
}

__attribute__((noinline)) static void turn_to_next_chunk(struct results *results)
{
    const struct gs_submission *submission = results->submission;
    const struct gs_segment *segment = results->segment;
    const struct gs_query_chunk *chunk = results->next_chunk;
    results->items = submission->results.items +
                     gs_query_ranges_find(submission->ranges.items + segment->first_range,
                                          segment->end_range - segment->first_range, chunk);
    results->first = results->end;
    results->end += chunk->used;
    results->next_chunk = chunk->next;
}

__attribute__((noinline)) static bool read_stray_time(const struct replay *replay, uint64_t ticks,
                                                      uint64_t *time_ns)
{
    *time_ns = gs_host_ns(&replay->timeline->clock, replay->anchor, ticks);
    return *time_ns >= replay->plausible.start_ns && *time_ns <= replay->plausible.end_ns;
}

static inline bool read_time(const struct replay *replay, struct results *results, uint32_t number,
                             uint64_t *time_ns)
{
    while (number >= results->end)
        turn_to_next_chunk(results);
    const struct gs_query_result *result = &results->items[number - results->first];
    const struct gs_gpu_clock *clock = &replay->timeline->clock;
    uint64_t ticks_in = (result->ticks - replay->anchor.ticks) & clock->mask;
    if (__builtin_expect(ticks_in <= replay->length_ticks, 1)) {
        *time_ns = replay->anchor.host_ns + gs_ticks_to_ns(clock, ticks_in);
        return result->is_available;
    }
    return read_stray_time(replay, result->ticks, time_ns) && result->is_available;
}

/* A run that follows another starts at the bottom of the pipe, so a later start from the top may
 * read earlier. In the order of starts, the later work would then be given that run's time. */
static inline bool read_start(const struct replay *replay, struct results *results, uint32_t number,
                              uint64_t *start_ns)
{
    bool is_read = read_time(replay, results, number, start_ns);
    if (*start_ns < replay->last_start_ns &&
        replay->timeline->device->options->detail == GS_DETAIL_SHADER)
        *start_ns = replay->last_start_ns;
    return is_read;
}

static inline void add_timed(struct replay *replay, struct gs_timed_op timed, bool is_ranked)
{
    struct gs_timeline *timeline = replay->timeline;
    struct gs_timed_op *added = GS_ARRAY_PUSH(&timeline->timed);
    if (!added) {
        gs_count_loss(timeline->device->trace, GS_LOSS_NO_MEMORY, 1);
        return;
    }
    *added = timed;
    gs_extent_include(&replay->extent, timed.extent);
    gs_label_stack_include(&timeline->buffer_labels, timed.extent);
    timeline->cursor_ns = timed.extent.end_ns;
    if (is_ranked) {
        replay->is_out_of_order |= timed.extent.start_ns < replay->last_start_ns;
        replay->last_start_ns = timed.extent.start_ns;
    }
}

static void replay_action(struct replay *replay, const struct gs_op *op, struct results *results)
{
    struct gs_timeline *timeline = replay->timeline;
    struct gs_timed_op timed = {.op = op, .ordinal = replay->ordinal};
    uint64_t calls = gs_op_calls(op);
    replay->ordinal += (uint32_t)calls;
    if (replay->pass && op->shader != timeline->pass_shaders.last)
        gs_pass_shaders_add(&timeline->pass_shaders, op->shader);
    if (replay->batch->has_first_calls && op->shader &&
        gs_first_call_take(timeline->device, op->shader, replay->batch->number))
        timed.has_first_call = replay->pass_has_first_call = replay->has_first_call = true;

    if (op->loss) {
        replay->untimed[op->loss] += calls;
    } else if (op->result == GS_NO_RESULT) {
        replay->actions_left_to_pass++;
    } else if (read_start(replay, results, op->result, &timed.extent.start_ns) &&
               read_time(replay, results, op->result + op->view_count, &timed.extent.end_ns) &&
               !gs_extent_is_empty(timed.extent)) {
        timed.labels = open_path(timeline);
        add_timed(replay, timed, true);
    } else {
        replay->untimed[GS_LOSS_UNAVAILABLE] += calls;
    }
}

static enum gs_loss read_pass_time(const struct replay *replay, const struct gs_op *op,
                                   struct results *results, uint64_t *time_ns)
{
    if (op->loss)
        return op->loss;
    bool is_read = (op->kind == GS_OP_PASS_BEGIN ? read_start : read_time)(replay, results,
                                                                           op->result, time_ns);
    return is_read ? GS_LOSS_NONE : GS_LOSS_UNAVAILABLE;
}

/* Under --detail pass, actions are untimed when their pass is. */
static void lose_pass(struct replay *replay, enum gs_loss loss)
{
    if (replay->timeline->device->options->detail == GS_DETAIL_PASS)
        replay->untimed[loss] += replay->actions_left_to_pass;
    replay->actions_left_to_pass = 0;
    replay->pass = NULL;
}

static void begin_pass(struct replay *replay, const struct gs_op *op, struct results *results)
{
    lose_pass(replay, GS_LOSS_RESOURCES);
    replay->pass = op;
    replay->timed_before_pass = replay->timeline->timed.count;
    replay->pass_has_first_call = false;
    gs_pass_shaders_clear(&replay->timeline->pass_shaders);
    replay->pass_loss = read_pass_time(replay, op, results, &replay->pass_start_ns);
    replay->pass_labels = open_path(replay->timeline);
    replay->pass_label_count = replay->timeline->label_count;
    if (!replay->pass_loss)
        replay->timeline->cursor_ns = replay->pass_start_ns;
}

/* False if memory ran out. */
static bool identify_pass(struct gs_timeline *timeline, const struct gs_op *pass)
{
    struct gs_pass_identity *identity = GS_ARRAY_PUSH(&timeline->passes);
    if (!identity)
        return false;
    uint32_t width = (uint32_t)pass->sizes.first;
    uint32_t height = pass->sizes.second;
    identity->has_hash =
        gs_pass_shaders_hash(&timeline->pass_shaders, width, height, &identity->hash);
    identity->name = GS_NO_TEXT;
    if (!pass->pass_name) {
        size_t offset = timeline->texts.count;
        gs_pass_shaders_append_name(&timeline->pass_shaders, width, height, &timeline->texts);
        gs_bytes_append(&timeline->texts, "", 1);
        identity->name = end_text(timeline, offset);
    }
    return true;
}

/* Readers meet a pass before its draws, though we know its end only after them. */
static void add_pass(struct replay *replay, struct gs_timed_op pass)
{
    struct gs_timeline *timeline = replay->timeline;
    size_t count = timeline->timed.count;
    add_timed(replay, pass, timeline->device->options->detail == GS_DETAIL_PASS);
    if (timeline->timed.count == count)
        return;
    struct gs_timed_op *first = &timeline->timed.items[replay->timed_before_pass];
    memmove(first + 1, first, (count - replay->timed_before_pass) * sizeof *first);
    *first = pass;
}

static void end_pass(struct replay *replay, const struct gs_op *op, struct results *results)
{
    struct gs_timed_op timed = {.extent.start_ns = replay->pass_start_ns,
                                .op = replay->pass,
                                .pass = (uint32_t)replay->timeline->passes.count,
                                .labels = replay->pass_labels,
                                .has_first_call = replay->pass_has_first_call};
    enum gs_loss loss = replay->pass ? replay->pass_loss : GS_LOSS_RESOURCES;
    if (!loss)
        loss = read_pass_time(replay, op, results, &timed.extent.end_ns);
    if (!loss && gs_extent_is_empty(timed.extent))
        loss = GS_LOSS_UNAVAILABLE;
    if (!loss && !identify_pass(replay->timeline, replay->pass)) {
        gs_count_loss(replay->timeline->device->trace, GS_LOSS_NO_MEMORY, 1);
        loss = GS_LOSS_RESOURCES;
    }
    if (loss) {
        lose_pass(replay, loss);
        return;
    }

    /* A label that began inside the pass, and is still open, does not cover all of it. */
    struct gs_label_stack *labels = &replay->timeline->buffer_labels;
    size_t depth = labels->depth;
    while (labels->depth && labels->labels[labels->depth - 1].order >= replay->pass_label_count)
        labels->depth--;
    add_pass(replay, timed);
    labels->depth = depth;
    replay->actions_left_to_pass = 0;
    replay->pass = NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its command buffers
static void replay_execution(struct replay *replay)
{
    const struct gs_execution *execution = replay->next_execution++;
    const struct gs_recording *recording = execution->recording;
    const struct gs_submission *submission = replay->submission;
    struct results results = {submission, .next_chunk = recording->queries.first};
    if (replay->has_times)
        results.segment = &submission->segments.items[execution->segment];
    GS_ARRAY_FOR_EACH (op, &recording->ops) {
        if (op->kind == GS_OP_ACTION) {
            if (replay->has_times)
                replay_action(replay, op, &results);
        } else if (op->kind == GS_OP_EXECUTE) {
            replay_execution(replay);
        } else if (op->kind == GS_OP_PASS_BEGIN || op->kind == GS_OP_PASS_END) {
            if (replay->has_times)
                (op->kind == GS_OP_PASS_BEGIN ? begin_pass : end_pass)(replay, op, &results);
        } else {
            const char *name = op->kind == GS_OP_LABEL_END
                                   ? NULL
                                   : (const char *)recording->texts.items + op->sizes.first;
            replay_label(replay->timeline, &replay->timeline->buffer_labels, op->kind, name);
        }
    }
}

static int compare_starts(const void *a, const void *b)
{
    const struct gs_timed_op *first = a;
    const struct gs_timed_op *second = b;
    if (first->extent.start_ns != second->extent.start_ns)
        return first->extent.start_ns < second->extent.start_ns ? -1 : 1;
    if (first->op->kind != second->op->kind)
        return first->op->kind == GS_OP_ACTION ? 1 : -1;
    return (first->ordinal > second->ordinal) - (first->ordinal < second->ordinal);
}

static void place_batch(struct replay *replay, const struct gs_submitted_batch *batch,
                        uint64_t seen_ns)
{
    struct gs_timeline *timeline = replay->timeline;
    const struct gs_query_result ends[] = {replay->submission->results.items[batch->start_result],
                                           *gs_batch_end(replay->submission, batch)};
    if (!ends[0].is_available || !ends[1].is_available)
        return;
    const struct gs_batch_bounds bounds = {ends[0].ticks, ends[1].ticks,
                                           replay->submission->submitted_ns, seen_ns};
    replay->has_times = true;
    replay->anchor = gs_gpu_clock_place(&timeline->clock, &timeline->device->calibration, &bounds);
    replay->extent = (struct gs_extent){replay->anchor.host_ns, timeline->clock.last_end.host_ns};
    if (replay->extent.end_ns > replay->extent.start_ns)
        replay->length_ticks = (ends[1].ticks - ends[0].ticks) & timeline->clock.mask;
    replay->plausible = (struct gs_extent){replay->extent.start_ns - MAX_STRAY_NS,
                                           replay->extent.end_ns + MAX_STRAY_NS};
    timeline->frame = batch->frame;
    timeline->submit = batch->number;
    timeline->zone = batch->zone;
}

static void write_batch(struct gs_timeline *timeline, const struct gs_submission *submission,
                        const struct gs_submitted_batch *batch, uint64_t seen_ns, enum gs_loss loss)
{
    struct replay replay = {timeline, submission, batch,
                            .next_execution = submission->executions.items};
    if (batch->is_timed)
        place_batch(&replay, batch, seen_ns);
    if (batch->is_timed && !replay.has_times)
        replay.untimed[loss] = batch->action_count;
    timeline->cursor_ns = replay.extent.start_ns;
    for (uint32_t execution = batch->first_execution; execution < batch->end_execution;
         execution = (uint32_t)(replay.next_execution - submission->executions.items)) {
        replay.next_execution = &submission->executions.items[execution];
        replay_execution(&replay);
    }
    lose_pass(&replay, GS_LOSS_RESOURCES);

    if (replay.has_times) {
        if (replay.is_out_of_order)
            qsort(timeline->timed.items, timeline->timed.count, sizeof *timeline->timed.items,
                  compare_starts);
        gs_timeline_send_batch(timeline, batch, replay.extent, replay.has_first_call);
        gs_label_stack_include(&timeline->queue_labels, replay.extent);
        timeline->cursor_ns = replay.extent.end_ns;
        if (timeline->worst_clock_error_ns < timeline->clock.error_ns)
            timeline->worst_clock_error_ns = timeline->clock.error_ns;
    }
    gs_timeline_send_labels(timeline);
    for (enum gs_loss reason = 0; reason < GS_LOSS_COUNT; reason++)
        if (replay.untimed[reason])
            gs_count_loss(timeline->device->trace, reason, replay.untimed[reason]);
}

void gs_timeline_write(struct gs_timeline *timeline, const struct gs_submission *submission,
                       uint64_t seen_ns, enum gs_loss loss)
{
    if (submission->is_label) {
        /* With no work around it, it stands where the program made it, or after what ran then. */
        if (!submission->submitted_ns || timeline->cursor_ns < submission->submitted_ns)
            timeline->cursor_ns = submission->submitted_ns;
        replay_label(timeline, &timeline->queue_labels, submission->label_op,
                     submission->label.count ? (const char *)submission->label.items : "");
        gs_timeline_send_labels(timeline);
    }
    GS_ARRAY_FOR_EACH (batch, &submission->batches)
        write_batch(timeline, submission, batch, seen_ns, loss);
}

void gs_timeline_close_labels(struct gs_timeline *timeline)
{
    while (timeline->buffer_labels.depth)
        replay_label(timeline, &timeline->buffer_labels, GS_OP_LABEL_END, NULL);
    while (timeline->queue_labels.depth)
        replay_label(timeline, &timeline->queue_labels, GS_OP_LABEL_END, NULL);
    gs_timeline_send_labels(timeline);
}

void gs_timeline_finish(struct gs_timeline *timeline)
{
    gs_label_stack_finish(&timeline->queue_labels);
    gs_label_stack_finish(&timeline->buffer_labels);
    GS_ARRAY_FINISH(&timeline->timed);
    GS_ARRAY_FINISH(&timeline->passes);
    gs_pass_shaders_finish(&timeline->pass_shaders);
    GS_ARRAY_FINISH(&timeline->closed_labels);
    gs_bytes_finish(&timeline->texts);
}
