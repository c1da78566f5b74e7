#include "layer/collect/timeline_events.h"

#include "layer/record/actions.h"
#include "model/shader_identity.h"

/* What a span of a group points to. */
struct span_parts {
    struct gs_arg args[GS_SIZE_COUNT + 1];
    struct gs_shader pass_shader;
};

#define FIRST_CALL GS_BOOL_ARG(GS_ARG_FIRST_CALL, true)

static const char *text_at(const struct gs_timeline *timeline, uint32_t offset)
{
    return offset == GS_NO_TEXT ? NULL : (const char *)timeline->texts.items + offset;
}

static struct gs_event span_on(const struct gs_timeline *timeline, enum gs_category category)
{
    struct gs_event span = {.category = category, .track = timeline->track, .work = GS_NO_WORK};
    span.work.frame = timeline->frame;
    span.work.submit = timeline->submit;
    span.work.zone = timeline->zone;
    return span;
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

    const uint64_t sizes[GS_SIZE_COUNT] = {op->sizes.first, op->sizes.second, op->sizes.third};
    size_t count = 0;
    /* VK_WHOLE_SIZE is no size. */
    for (; count < GS_SIZE_COUNT && command->size_names[count] && sizes[count] != GS_NONE; count++)
        args[count] = GS_UINT_ARG(command->size_names[count], sizes[count]);
    span->arg_count = count;
}

static void describe_pass(const struct gs_timeline *timeline, const struct gs_timed_op *timed,
                          struct gs_event *span, struct span_parts *parts)
{
    const struct gs_op *op = timed->op;
    const struct gs_pass_identity *identity = &timeline->passes.items[timed->pass];
    const char *name = op->pass_name ? op->pass_name : text_at(timeline, identity->name);
    if (identity->has_hash)
        parts->pass_shader = (struct gs_shader){.hash = identity->hash, .hash_of = "shaders"};
    span->category = GS_CATEGORY_GPU_PASS;
    span->name = name ? name : "render pass";
    span->has_static_names = false;
    span->shader = identity->has_hash ? &parts->pass_shader : NULL;
    span->work.ordinal = GS_NONE;
    span->work.self_ns = timeline->device->options->detail == GS_DETAIL_PASS ? GS_RANKED : GS_NONE;
    span->work.command = NULL;
    parts->args[0] = GS_UINT_ARG("width", op->sizes.first);
    parts->args[1] = GS_UINT_ARG("height", op->sizes.second);
    span->arg_count = 2;
}

static void send_timed(struct gs_timeline *timeline)
{
    const struct gs_device *device = timeline->device;
    struct gs_event spans[GS_WRITE_GROUP_SIZE];
    struct span_parts parts[GS_WRITE_GROUP_SIZE];
    for (size_t i = 0; i < GS_WRITE_GROUP_SIZE && i < timeline->timed.count; i++) {
        spans[i] = span_on(timeline, GS_CATEGORY_OTHER);
        spans[i].args = parts[i].args;
    }

    size_t count = 0;
    GS_ARRAY_FOR_EACH (timed, &timeline->timed) {
        struct gs_event *span = &spans[count];
        span->start_ns = timed->extent.start_ns;
        span->end_ns = timed->extent.end_ns;
        span->work.labels = text_at(timeline, timed->labels);
        if (timed->op->kind == GS_OP_ACTION)
            describe_action(timed, span, parts[count].args);
        else
            describe_pass(timeline, timed, span, &parts[count]);
        if (timed->has_first_call && span->work.self_ns == GS_RANKED)
            parts[count].args[span->arg_count++] = FIRST_CALL;
        if (++count == GS_WRITE_GROUP_SIZE) {
            gs_writer->write_blocking(device->trace, spans, count);
            count = 0;
        }
    }
    if (count)
        gs_writer->write_blocking(device->trace, spans, count);
    timeline->timed.count = 0;
    timeline->passes.count = 0;
}

void gs_timeline_send_batch(struct gs_timeline *timeline, const struct gs_submitted_batch *batch,
                            struct gs_extent extent, bool has_first_call)
{
    const struct gs_device *device = timeline->device;
    const struct gs_arg args[] = {GS_UINT_ARG("command_buffers", batch->buffer_count), FIRST_CALL};
    struct gs_event span = span_on(timeline, GS_CATEGORY_GPU_SUBMIT);
    span.name = "submit";
    span.start_ns = extent.start_ns;
    span.end_ns = extent.end_ns;
    span.flow_in = gs_submit_flow_id(timeline->track, batch->number);
    span.work.self_ns = device->options->detail == GS_DETAIL_SUBMIT ? GS_RANKED : GS_NONE;
    span.args = args;
    span.arg_count = has_first_call && span.work.self_ns == GS_RANKED ? 2 : 1;
    gs_writer->write_blocking(device->trace, &span, 1);
    send_timed(timeline);
}

static int compare_label_order(const void *a, const void *b)
{
    uint64_t order_a = ((const struct gs_closed_label *)a)->order;
    uint64_t order_b = ((const struct gs_closed_label *)b)->order;
    return (order_a > order_b) - (order_a < order_b);
}

void gs_timeline_send_labels(struct gs_timeline *timeline)
{
    /* Outer labels first, so that they take the upper lanes. */
    if (timeline->closed_labels.count > 1)
        qsort(timeline->closed_labels.items, timeline->closed_labels.count,
              sizeof *timeline->closed_labels.items, compare_label_order);
    GS_ARRAY_FOR_EACH (label, &timeline->closed_labels) {
        struct gs_event event = span_on(timeline, GS_CATEGORY_GPU_LABEL);
        event.kind = label->is_instant ? GS_EVENT_INSTANT : GS_EVENT_SPAN;
        event.name = text_at(timeline, label->name);
        event.start_ns = label->extent.start_ns;
        event.end_ns = label->extent.end_ns;
        event.work.labels = text_at(timeline, label->labels);
        gs_writer->write_blocking(timeline->device->trace, &event, 1);
    }
    timeline->closed_labels.count = 0;
    gs_bytes_rewind(&timeline->texts, 0);
    timeline->is_path_current = false;
}
