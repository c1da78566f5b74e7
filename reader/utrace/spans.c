/* Paired spans to events: which of them reports rank, and under which labels. */
#include "base/text.h"
#include "reader/utrace/context.h"
#include "reader/utrace/names.h"
#include "reader/utrace/params.h"

/* What is not work in its own right: a tile's load, a stall, a copy's inner dispatch. */
#define INNER_CATEGORY "gpu.driver"
/* Each span inside has the path of its labels. This leaves a whole character at the limit. */
#define MAX_PATH_BYTES (GS_TEXT_MAX_BYTES + 4)

struct open_label {
    size_t end_index;
    size_t outer_length; /* of the path around it */
};

struct label_stack {
    struct open_label labels[GS_UTRACE_MAX_OPEN];
    size_t count;
};

static bool is_driver_label(const struct gs_utrace_span *span)
{
    return span->category == GS_CATEGORY_GPU_LABEL && span->state == GS_UTRACE_ENDED &&
           !span->is_own;
}

static const char *name_of(const struct gs_utrace_span *span)
{
    const char *text = is_driver_label(span) ? gs_utrace_text(&span->params, "str") : NULL;
    return text && *text ? text : span->name;
}

/* Drivers time draws only on request. A pass without them, or an empty submit, takes their place.
 */
static bool can_rank(const struct gs_utrace_span *span)
{
    if (span->category == GS_CATEGORY_GPU_PASS)
        return !span->holds_ranked;
    if (span->category == GS_CATEGORY_GPU_SUBMIT)
        return !span->holds_anything;
    return gs_category_is_action(span->category);
}

static void restore_own(const struct gs_utrace_context *context, const struct gs_utrace_span *span,
                        struct gs_event *event)
{
    const struct gs_bytes *params = &span->params;
    const char *name = gs_utrace_text(params, GS_UTRACE_NAME);
    event->name = name ? name : "";
    event->category_name = gs_utrace_text(params, GS_UTRACE_CATEGORY);
    event->category = gs_category_from_name(event->category_name);
    event->work.submit = context->own_submit;
    event->work.command = gs_utrace_text(params, GS_UTRACE_COMMAND);
    event->work.labels = gs_utrace_text(params, GS_UTRACE_LABELS);
    event->work.zone = gs_utrace_text(params, GS_UTRACE_ZONE);
    if (!gs_utrace_text(params, GS_UTRACE_UNRANKED))
        event->work.self_ns = span->end_ns - span->start_ns;
    uint64_t total_ns = gs_utrace_number(params, GS_UTRACE_TOTAL);
    if (total_ns <= span->end_ns)
        event->start_ns = span->end_ns - total_ns;
}

static void describe_driver_span(struct gs_utrace_context *context,
                                 const struct gs_utrace_span *span, bool is_ranked,
                                 struct gs_event *event)
{
    struct gs_utrace_queue *queue = context->queue;
    event->name = name_of(span);
    event->category_name = INNER_CATEGORY;
    if (is_ranked || !gs_category_is_action(span->category))
        event->category = span->category;
    event->work.submit = span->submit - 1;
    event->work.command = span->name;
    event->work.labels = context->labels.count ? (const char *)context->labels.items : NULL;
    if (!is_ranked)
        return;
    event->work.self_ns = gs_busy_time_add(&queue->busy, span->start_ns, span->end_ns);
    if (queue->last_start_ns < span->start_ns)
        queue->last_start_ns = span->start_ns;
}

static bool emit(struct gs_utrace_context *context, const struct gs_utrace_span *span,
                 bool is_ranked)
{
    if (!gs_utrace_choose_queue(context, span))
        return false;
    struct gs_event event = {.kind = GS_EVENT_SPAN,
                             .track = &context->queue->track->track,
                             .start_ns = span->start_ns,
                             .end_ns = span->end_ns,
                             .work = GS_NO_WORK};
    event.work.frame = span->frame - context->first_frame;
    if (span->is_own)
        restore_own(context, span, &event);
    else
        describe_driver_span(context, span, is_ranked, &event);
    if (gs_category_is_action(event.category))
        event.work.ordinal = context->ordinal++;
    struct gs_utrace_details details;
    gs_utrace_apply_params(&event, &span->params, &details);

    if (context->last_ns < span->end_ns)
        context->last_ns = span->end_ns;
    if (span->state == GS_UTRACE_INSTANT) {
        event.kind = GS_EVENT_INSTANT;
        event.end_ns = 0;
        event.work = GS_NO_WORK;
    } else if (context->frame_first_ns > event.start_ns) {
        context->frame_first_ns = event.start_ns;
    }
    return gs_source_emit(context->source, context->queue->track, &event);
}

static void leave_labels(struct gs_bytes *path, struct label_stack *stack, size_t index)
{
    while (stack->count > 0 && stack->labels[stack->count - 1].end_index <= index) {
        path->count = stack->labels[--stack->count].outer_length;
        path->items[path->count] = '\0';
    }
}

static bool enter_label(struct gs_bytes *path, struct label_stack *stack,
                        const struct gs_utrace_span *span)
{
    if (stack->count == GS_UTRACE_MAX_OPEN)
        return true;
    stack->labels[stack->count++] = (struct open_label){span->end_index, path->count};
    gs_bytes_append_text(path, path->count ? "/" : "");
    gs_label_append(path, name_of(span));
    if (!gs_bytes_reserve(path, 1) || path->failed)
        return false;
    if (path->count > MAX_PATH_BYTES)
        path->count = MAX_PATH_BYTES;
    path->items[path->count] = '\0';
    return true;
}

static bool emit_round(struct gs_utrace_context *context, bool is_for_labels)
{
    struct label_stack stack;
    stack.count = 0;
    context->labels.count = 0;
    size_t ranked_until = 0;
    for (size_t i = 0; i < context->spans.count; i++) {
        const struct gs_utrace_span *span = &context->spans.items[i];
        if (span->state == GS_UTRACE_OPEN || span->state == GS_UTRACE_ABANDONED)
            continue;
        leave_labels(&context->labels, &stack, i);
        bool is_ranked = i >= ranked_until && can_rank(span);
        if (is_ranked)
            ranked_until = span->end_index;
        if (is_driver_label(span) == is_for_labels && !emit(context, span, is_ranked))
            return false;
        if (is_driver_label(span) && !enter_label(&context->labels, &stack, span))
            return gs_input_out_of_memory(&context->source->input);
    }
    return true;
}

/* As in our own traces, labels follow their work. */
bool gs_utrace_emit_spans(struct gs_utrace_context *context)
{
    return emit_round(context, false) && emit_round(context, true);
}
