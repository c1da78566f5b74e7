#include "layer/collect/timeline.h"

#include <stdio.h>

#include "base/hash.h"

/* A timestamp this far outside its own batch is invalid. */
#define MAX_OUTLIER_NS GS_NS_PER_MS
#define FIRST_CALL GS_BOOL_ARG(GS_ARG_FIRST_CALL, true)

/* This is an action or a pass of the current batch. Its texts are among those of the labels. */
struct gs_timed_op {
    struct gs_extent extent;
    const struct gs_op *op;
    uint32_t ordinal; /* for a pass, its place in `timed` before any sorting */
    uint32_t labels;
    bool has_first_call;
    uint32_t pass_name; /* unless it has a debug name */
    uint64_t pass_hash; /* 0 if it has none */
};

/* Reads the results of one execution, which lie chunk by chunk. It only moves forward. */
struct results {
    const struct gs_submission *submission;
    const struct gs_segment *segment;
    const struct gs_query_chunk *next_chunk;
    const struct gs_query_result *items; /* of the current chunk */
    uint32_t first;
    uint32_t end;
};

/* A pass that is suspended goes on in later command lists. */
struct pass {
    struct gs_timed_op timed; /* has no op outside a pass */
    enum gs_loss loss;
    uint64_t labels_before;   /* how many had begun */
    uint64_t untimed_actions; /* that --detail leaves to it */
    const struct gs_named_shader *last_shader;
    const char *first_name;
    bool has_other_names;
    bool lacks_hashes; /* because memory ran out */
};

/* This is the state of a walk through one batch's ops. */
struct replay {
    struct gs_timeline *timeline;
    const struct gs_submission *submission;
    const struct gs_submitted_batch *batch;
    uint32_t next_execution;
    bool has_times;
    struct gs_anchor anchor;
    uint64_t length_ticks;
    struct gs_extent plausible;
    struct gs_extent extent;

    uint32_t ordinal;
    uint64_t last_start_ns; /* of a ranked span */
    bool is_out_of_order;
    bool has_outliers; /* timestamps outside the batch's own two */
    bool has_first_call;
    enum gs_loss untimed_loss;
    uint64_t untimed_count;
    struct pass pass;
};

/* Events are made from what the walk has gathered. */

static struct gs_event span_on(const struct gs_timeline *timeline, enum gs_category category,
                               struct gs_extent extent)
{
    return (struct gs_event){
        .category = category,
        .track = timeline->queue->track,
        .start_ns = extent.start_ns,
        .end_ns = extent.end_ns,
        .work = timeline->work,
    };
}

static void describe_action(const struct gs_timed_op *timed, struct gs_event *span,
                            struct gs_arg *args)
{
    const struct gs_op *op = timed->op;
    const struct gs_command_info *command = &gs_commands[op->command];
    span->category = op->category;
    span->name = gs_shader_name_or(op->shader, command->name);
    span->shader = gs_shader_of(op->shader);
    span->has_static_names = true;
    span->work.ordinal = timed->ordinal;
    span->work.self_ns = GS_RANKED;
    span->work.command = op->is_run && op->sizes.second ? NULL : command->name;
    if (op->is_run) {
        args[0] = GS_UINT_ARG(GS_ARG_CALLS, gs_op_calls(op));
        span->arg_count = 1;
        return;
    }

    args[0] = GS_UINT_ARG(command->size_names[0], op->sizes.first);
    args[1] = GS_UINT_ARG(command->size_names[1], op->sizes.second);
    args[2] = GS_UINT_ARG(command->size_names[2], op->sizes.third);
    /* VK_WHOLE_SIZE is no size. */
    span->arg_count = op->sizes.first == GS_NONE ? 0 : command->size_count;
}

static void describe_pass(const struct gs_timeline *timeline, const struct gs_timed_op *timed,
                          struct gs_event *span, struct gs_arg *args, struct gs_shader *shader)
{
    const struct gs_op *op = timed->op;
    const char *name =
        op->pass_name ? op->pass_name : gs_labels_text(&timeline->labels, timed->pass_name);
    *shader = (struct gs_shader){.hash = timed->pass_hash, .hash_of = "shaders"};
    span->category = GS_CATEGORY_GPU_PASS;
    span->name = name ? name : "render pass";
    span->has_static_names = false;
    span->shader = timed->pass_hash ? shader : NULL;
    span->work.ordinal = GS_NONE;
    span->work.self_ns = timeline->detail == GS_DETAIL_PASS ? GS_RANKED : GS_NONE;
    span->work.command = NULL;
    args[0] = GS_UINT_ARG("width", op->sizes.first);
    args[1] = GS_UINT_ARG("height", op->sizes.second);
    span->arg_count = 2;
}

static void write_timed(struct gs_timeline *timeline)
{
    struct gs_event spans[GS_WRITE_GROUP_SIZE];
    struct gs_arg args[GS_WRITE_GROUP_SIZE][GS_SIZE_COUNT + 1];
    struct gs_shader pass_shaders[GS_WRITE_GROUP_SIZE];
    for (size_t i = 0; i < GS_WRITE_GROUP_SIZE && i < timeline->timed.count; i++) {
        spans[i] = span_on(timeline, GS_CATEGORY_OTHER, GS_NO_EXTENT);
        spans[i].args = args[i];
    }

    size_t count = 0;
    GS_ARRAY_FOR_EACH (timed, &timeline->timed) {
        struct gs_event *span = &spans[count];
        span->start_ns = timed->extent.start_ns;
        span->end_ns = timed->extent.end_ns;
        span->work.labels = gs_labels_text(&timeline->labels, timed->labels);
        if (timed->op->kind == GS_OP_ACTION)
            describe_action(timed, span, args[count]);
        else
            describe_pass(timeline, timed, span, args[count], &pass_shaders[count]);
        if (timed->has_first_call && span->work.self_ns == GS_RANKED)
            args[count][span->arg_count++] = FIRST_CALL;
        if (++count == GS_WRITE_GROUP_SIZE) {
            gs_writer->write_blocking(timeline->trace, spans, count);
            count = 0;
        }
    }
    if (count)
        gs_writer->write_blocking(timeline->trace, spans, count);
    timeline->timed.count = 0;
}

static void write_submit_span(const struct replay *replay)
{
    const struct gs_timeline *timeline = replay->timeline;
    const struct gs_arg args[] = {GS_UINT_ARG("command_buffers", replay->batch->buffer_count),
                                  FIRST_CALL};
    struct gs_event span = span_on(timeline, GS_CATEGORY_GPU_SUBMIT, replay->extent);
    span.name = "submit";
    span.flow_in = gs_submit_flow_id(span.track, replay->batch->number);
    span.work.self_ns = timeline->detail == GS_DETAIL_SUBMIT ? GS_RANKED : GS_NONE;
    span.args = args;
    span.arg_count = replay->has_first_call && span.work.self_ns == GS_RANKED ? 2 : 1;
    gs_writer->write_blocking(timeline->trace, &span, 1);
}

static int compare_label_order(const void *a, const void *b)
{
    uint64_t order_a = ((const struct gs_closed_label *)a)->order;
    uint64_t order_b = ((const struct gs_closed_label *)b)->order;
    return (order_a > order_b) - (order_a < order_b);
}

static void write_closed_labels(struct gs_timeline *timeline)
{
    struct gs_labels *labels = &timeline->labels;
    /* Outer labels go first, so that they take the upper lanes. */
    GS_ARRAY_SORT(&labels->closed, compare_label_order);
    GS_ARRAY_FOR_EACH (label, &labels->closed) {
        struct gs_event event = span_on(timeline, GS_CATEGORY_GPU_LABEL, label->extent);
        event.kind = label->is_instant ? GS_EVENT_INSTANT : GS_EVENT_SPAN;
        event.name = gs_labels_text(labels, label->name);
        event.work.labels = gs_labels_text(labels, label->path);
        gs_writer->write_blocking(timeline->trace, &event, 1);
    }
    gs_count_loss(timeline->trace, GS_LOSS_NO_MEMORY, labels->lost_count);
    labels->closed.count = labels->lost_count = 0;
    gs_bytes_rewind(&labels->texts, 0);
    labels->is_path_current = false;
}

/* The walk gives each op its times. */

/* Untimed actions mostly come in long rows with one reason, which the writer then counts at once.
 */
static void count_untimed(struct replay *replay, enum gs_loss loss, uint64_t count)
{
    if (loss != replay->untimed_loss) {
        gs_count_loss(replay->timeline->trace, replay->untimed_loss, replay->untimed_count);
        replay->untimed_loss = loss;
        replay->untimed_count = 0;
    }
    replay->untimed_count += count;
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

__attribute__((noinline)) static uint64_t read_outlier(struct replay *replay, uint64_t ticks)
{
    uint64_t time_ns = gs_host_ns(&replay->timeline->clock, replay->anchor, ticks);
    replay->has_outliers = true;
    return time_ns >= replay->plausible.start_ns && time_ns <= replay->plausible.end_ns ? time_ns
                                                                                        : 0;
}

/* Returns 0 if that timestamp is unavailable or invalid. */
static inline uint64_t read_time(struct replay *replay, struct results *results, uint32_t number)
{
    while (number >= results->end)
        turn_to_next_chunk(results);
    const struct gs_query_result *result = &results->items[number - results->first];
    const struct gs_gpu_clock *clock = &replay->timeline->clock;
    uint64_t ticks_in = (result->ticks - replay->anchor.ticks) & clock->mask;
    if (!result->is_available)
        return 0;
    if (__builtin_expect(ticks_in > replay->length_ticks, 0))
        return read_outlier(replay, result->ticks);
    return replay->anchor.host_ns + gs_ticks_to_ns(clock, ticks_in);
}

/* A run that follows another starts at the bottom of the pipe, so a later start from the top may
 * read earlier. In the order of starts, the later work would then be given that run's time. */
static inline uint64_t read_start(struct replay *replay, struct results *results, uint32_t number)
{
    uint64_t start_ns = read_time(replay, results, number);
    if (start_ns < replay->last_start_ns && start_ns &&
        replay->timeline->detail == GS_DETAIL_SHADER)
        return replay->last_start_ns;
    return start_ns;
}

static inline void note_work(struct replay *replay, struct gs_extent extent, bool is_ranked)
{
    gs_label_stack_include(&replay->timeline->labels.in_buffers, extent);
    replay->timeline->labels.cursor_ns = extent.end_ns;
    if (is_ranked && extent.start_ns < replay->last_start_ns)
        replay->is_out_of_order = true;
    if (is_ranked)
        replay->last_start_ns = extent.start_ns;
}

/* Engines sort their draws anew in each frame, so a pass's hash ignores order and repeats. */
static void add_pass_shader(struct gs_timeline *timeline, struct pass *pass,
                            const struct gs_named_shader *shader)
{
    pass->last_shader = shader;
    if (!pass->first_name)
        pass->first_name = shader->name;
    pass->has_other_names |= shader->name && shader->name != pass->first_name;
    if (!gs_shader_of(shader))
        return;
    size_t low = 0;
    for (size_t high = timeline->pass_hashes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (timeline->pass_hashes.items[middle] == shader->shader.hash)
            return;
        if (timeline->pass_hashes.items[middle] < shader->shader.hash)
            low = middle + 1;
        else
            high = middle;
    }
    pass->lacks_hashes |= !GS_ARRAY_INSERT(&timeline->pass_hashes, low, shader->shader.hash);
}

static void replay_action(struct replay *replay, const struct gs_op *op, struct results *results)
{
    struct gs_timeline *timeline = replay->timeline;
    uint32_t ordinal = replay->ordinal;
    replay->ordinal += (uint32_t)gs_op_calls(op);
    if (op->shader != replay->pass.last_shader && op->shader && replay->pass.timed.op)
        add_pass_shader(timeline, &replay->pass, op->shader);
    bool is_first_call =
        replay->batch->has_first_calls && op->shader &&
        gs_first_call_take(timeline->queue->device, op->shader, replay->batch->number);
    if (is_first_call)
        replay->pass.timed.has_first_call = replay->has_first_call = true;
    if (op->result == GS_NO_RESULT) {
        if (op->loss)
            count_untimed(replay, op->loss, gs_op_calls(op));
        else
            replay->pass.untimed_actions++;
        return;
    }

    struct gs_extent extent = {.start_ns = read_start(replay, results, op->result)};
    extent.end_ns = read_time(replay, results, op->result + op->view_count);
    if (!extent.start_ns || gs_extent_is_empty(extent)) {
        count_untimed(replay, GS_LOSS_UNAVAILABLE, gs_op_calls(op));
        return;
    }
    uint32_t labels = gs_labels_path(&timeline->labels);
    if (GS_ARRAY_APPEND(&timeline->timed, (struct gs_timed_op){extent, op, ordinal, labels,
                                                               .has_first_call = is_first_call}))
        note_work(replay, extent, true);
    else
        gs_count_loss(timeline->trace, GS_LOSS_NO_MEMORY, 1);
}

/* Under --detail pass, actions are untimed when their pass is. */
static void leave_pass(struct replay *replay, enum gs_loss loss)
{
    struct gs_timeline *timeline = replay->timeline;
    struct pass *pass = &replay->pass;
    if (loss && timeline->detail == GS_DETAIL_PASS)
        count_untimed(replay, loss, pass->untimed_actions);
    if (loss && pass->timed.op && !pass->loss) {
        struct gs_timed_op *place = &timeline->timed.items[pass->timed.ordinal];
        memmove(place, place + 1, (--timeline->timed.count - pass->timed.ordinal) * sizeof *place);
    }
    pass->untimed_actions = 0;
    pass->timed.op = NULL;
}

static void begin_pass(struct replay *replay, const struct gs_op *op, struct results *results)
{
    struct gs_timeline *timeline = replay->timeline;
    struct pass *pass = &replay->pass;
    leave_pass(replay, GS_LOSS_RESOURCES);
    *pass = (struct pass){{.op = op}, op->loss, .labels_before = timeline->labels.begun_count};
    pass->timed.ordinal = (uint32_t)timeline->timed.count;
    pass->timed.labels = gs_labels_path(&timeline->labels);
    timeline->pass_hashes.count = 0;
    if (pass->loss)
        return;

    /* Readers meet a pass before its draws, so it takes its place now, and gets its end later. */
    pass->timed.extent.start_ns = read_start(replay, results, op->result);
    if (!pass->timed.extent.start_ns) {
        pass->loss = GS_LOSS_UNAVAILABLE;
    } else if (!GS_ARRAY_APPEND(&timeline->timed, pass->timed)) {
        gs_count_loss(timeline->trace, GS_LOSS_NO_MEMORY, 1);
        pass->loss = GS_LOSS_RESOURCES;
    } else {
        timeline->labels.cursor_ns = pass->timed.extent.start_ns;
    }
}

/* docs/vulkan.md describes the hash, and the name: "render pass 640x480: sky and more". */
static void identify_pass(struct gs_timeline *timeline, struct pass *pass)
{
    const struct gs_sizes size = pass->timed.op->sizes;
    if (timeline->pass_hashes.count && !pass->lacks_hashes &&
        GS_ARRAY_APPEND(&timeline->pass_hashes, size.first) &&
        GS_ARRAY_APPEND(&timeline->pass_hashes, size.second))
        pass->timed.pass_hash =
            gs_hash_words(timeline->pass_hashes.items, timeline->pass_hashes.count);
    if (pass->timed.op->pass_name)
        return;

    struct gs_bytes *texts = &timeline->labels.texts;
    size_t offset = texts->count;
    char start[48];
    (void)snprintf(start, sizeof start, "render pass %ux%u%s", (unsigned)size.first,
                   (unsigned)size.second, pass->first_name ? ": " : "");
    gs_bytes_append_text(texts, start);
    gs_bytes_append_text(texts, pass->first_name ? pass->first_name : "");
    gs_bytes_append_text(texts, pass->has_other_names ? " and more" : "");
    gs_bytes_append(texts, "", 1);
    pass->timed.pass_name = gs_labels_end_text(&timeline->labels, offset);
}

static void end_pass(struct replay *replay, const struct gs_op *op, struct results *results)
{
    struct gs_timeline *timeline = replay->timeline;
    struct pass *pass = &replay->pass;
    enum gs_loss loss = !pass->timed.op ? GS_LOSS_RESOURCES : pass->loss ? pass->loss : op->loss;
    pass->timed.extent.end_ns = loss ? 0 : read_time(replay, results, op->result);
    if (loss || gs_extent_is_empty(pass->timed.extent)) {
        leave_pass(replay, loss ? loss : GS_LOSS_UNAVAILABLE);
        return;
    }
    identify_pass(timeline, pass);
    timeline->timed.items[pass->timed.ordinal] = pass->timed;

    /* A label that began inside the pass, and is still open, does not cover all of it. */
    struct gs_label_stack *stack = &timeline->labels.in_buffers;
    size_t depth = stack->depth;
    while (stack->depth && stack->labels[stack->depth - 1].order >= pass->labels_before)
        stack->depth--;
    note_work(replay, pass->timed.extent, timeline->detail == GS_DETAIL_PASS);
    stack->depth = depth;
    leave_pass(replay, GS_LOSS_NONE);
}

static void replay_execution(struct replay *replay)
{
    const struct gs_execution *execution =
        &replay->submission->executions.items[replay->next_execution++];
    const struct gs_command_list *list = execution->list;
    const struct gs_submission *submission = replay->submission;
    struct results results = {submission, .next_chunk = list->queries.first};
    if (replay->has_times)
        results.segment = &submission->segments.items[execution->segment];
    GS_ARRAY_FOR_EACH (op, &list->ops) {
        if (op->kind == GS_OP_ACTION) {
            if (replay->has_times)
                replay_action(replay, op, &results);
        } else if (op->kind == GS_OP_EXECUTE) {
            replay_execution(replay);
        } else if (op->kind == GS_OP_PASS_BEGIN || op->kind == GS_OP_PASS_END) {
            if (replay->has_times)
                (op->kind == GS_OP_PASS_BEGIN ? begin_pass : end_pass)(replay, op, &results);
        } else {
            struct gs_labels *labels = &replay->timeline->labels;
            const char *name = op->kind == GS_OP_LABEL_END
                                   ? NULL
                                   : (const char *)list->texts.items + op->sizes.first;
            gs_labels_apply(labels, &labels->in_buffers, op->kind, name);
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

static void place_batch(struct replay *replay, uint64_t seen_ns)
{
    const struct gs_submitted_batch *batch = replay->batch;
    struct gs_timeline *timeline = replay->timeline;
    const struct gs_query_result ends[] = {replay->submission->results.items[batch->start_result],
                                           *gs_batch_end(replay->submission, batch)};
    if (!ends[0].is_available || !ends[1].is_available)
        return;
    const struct gs_batch_bounds bounds = {ends[0].ticks, ends[1].ticks,
                                           replay->submission->submitted_ns, seen_ns};
    replay->has_times = true;
    replay->anchor = gs_gpu_clock_place(&timeline->clock, timeline->calibration, &bounds);
    replay->extent = (struct gs_extent){replay->anchor.host_ns, timeline->clock.last_end.host_ns};
    if (replay->extent.end_ns > replay->extent.start_ns)
        replay->length_ticks = (ends[1].ticks - ends[0].ticks) & timeline->clock.mask;
    replay->plausible = (struct gs_extent){replay->extent.start_ns - MAX_OUTLIER_NS,
                                           replay->extent.end_ns + MAX_OUTLIER_NS};
    timeline->work.frame = batch->frame;
    timeline->work.submit = batch->number;
    timeline->work.zone = batch->zone;
}

static void write_batch(struct gs_timeline *timeline, const struct gs_submission *submission,
                        const struct gs_submitted_batch *batch, uint64_t seen_ns, enum gs_loss loss)
{
    struct replay replay = {timeline, submission, batch, .next_execution = batch->first_execution};
    if (batch->is_timed)
        place_batch(&replay, seen_ns);
    if (batch->is_timed && !replay.has_times)
        count_untimed(&replay, loss, batch->action_count);
    timeline->labels.cursor_ns = replay.extent.start_ns;
    while (replay.next_execution < batch->end_execution)
        replay_execution(&replay);
    leave_pass(&replay, GS_LOSS_RESOURCES);

    if (replay.has_times) {
        for (size_t i = 0; replay.has_outliers && i < timeline->timed.count; i++)
            gs_extent_include(&replay.extent, timeline->timed.items[i].extent);
        if (replay.is_out_of_order)
            GS_ARRAY_SORT(&timeline->timed, compare_starts);
        write_submit_span(&replay);
        write_timed(timeline);
        gs_label_stack_include(&timeline->labels.on_queue, replay.extent);
        timeline->labels.cursor_ns = replay.extent.end_ns;
        if (timeline->worst_clock_error_ns < timeline->clock.error_ns)
            timeline->worst_clock_error_ns = timeline->clock.error_ns;
    }
    write_closed_labels(timeline);
    gs_count_loss(timeline->trace, replay.untimed_loss, replay.untimed_count);
}

void gs_timeline_write(struct gs_timeline *timeline, const struct gs_submission *submission,
                       uint64_t seen_ns, enum gs_loss loss)
{
    struct gs_labels *labels = &timeline->labels;
    if (submission->is_label) {
        /* With no work around it, it stands where the program made it, or after what ran then. */
        if (!submission->submitted_ns || labels->cursor_ns < submission->submitted_ns)
            labels->cursor_ns = submission->submitted_ns;
        gs_labels_apply(labels, &labels->on_queue, submission->label_op,
                        submission->label.count ? (const char *)submission->label.items : "");
        write_closed_labels(timeline);
    }
    GS_ARRAY_FOR_EACH (batch, &submission->batches)
        write_batch(timeline, submission, batch, seen_ns, loss);
}

void gs_timeline_close_labels(struct gs_timeline *timeline)
{
    struct gs_labels *labels = &timeline->labels;
    while (labels->in_buffers.depth)
        gs_labels_apply(labels, &labels->in_buffers, GS_OP_LABEL_END, NULL);
    while (labels->on_queue.depth)
        gs_labels_apply(labels, &labels->on_queue, GS_OP_LABEL_END, NULL);
    write_closed_labels(timeline);
}

void gs_timeline_init(struct gs_timeline *timeline, const struct gs_queue *queue,
                      const struct gs_calibration *calibration)
{
    const struct gs_device *device = queue->device;
    *timeline = (struct gs_timeline){queue, device->trace, device->options->detail, calibration,
                                     .work = GS_NO_WORK};
    timeline->labels.is_coarse = timeline->detail > GS_DETAIL_SHADER;
    gs_gpu_clock_init(&timeline->clock, (float)device->record.resolution_ns,
                      queue->family->valid_bits);
}

void gs_timeline_finish(struct gs_timeline *timeline)
{
    gs_labels_finish(&timeline->labels);
    GS_ARRAY_FINISH(&timeline->timed);
    GS_ARRAY_FINISH(&timeline->pass_hashes);
}
