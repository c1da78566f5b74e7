#include "reader/utrace/pairing.h"

#include <inttypes.h>

#include "reader/utrace/names.h"
#include "reader/utrace/params.h"

/* Past this, what has ended is passed on without waiting for what is around it. */
#define MAX_HELD_BYTES ((size_t)64 << 20)
/* Mesa writes 0 for a time that it lacks. A span from 0 that is shorter than this is believed. */
#define MAX_SPAN_FROM_ZERO_NS 1000000000

static struct gs_utrace_span *open_span(const struct gs_utrace_context *context, size_t depth)
{
    return &context->spans.items[context->open[depth]];
}

static bool is_work(enum gs_category category)
{
    return category >= GS_CATEGORY_GPU_DRAW && category <= GS_CATEGORY_GPU_SUBMIT;
}

static size_t size_of(const struct gs_utrace_span *span)
{
    return sizeof *span + GS_UTRACE_MAX_WORD + span->params.capacity;
}

static void free_span(struct gs_utrace_span *span)
{
    free(span->name);
    gs_bytes_finish(&span->params);
}

/* Passes on and frees all but the open spans. */
static void flush(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context)
{
    gs_utrace_emit_spans(context);
    size_t open_count = 0;
    GS_ARRAY_FOR_EACH (span, &context->spans) {
        if (span->state == GS_UTRACE_OPEN) {
            context->open[open_count] = open_count;
            context->spans.items[open_count++] = *span;
            continue;
        }
        for (size_t i = 0; i < open_count; i++)
            context->spans.items[i].holds_ranked |= gs_category_is_action(span->category);
        pairing->held_bytes -= size_of(span);
        free_span(span);
    }
    context->spans.count = open_count;
}

static struct gs_utrace_context *add_context(struct gs_utrace_pairing *pairing,
                                             const struct gs_utrace_point *point)
{
    if (pairing->context_count == GS_UTRACE_MAX_CONTEXTS)
        gs_input_fail(pairing->input,
                      "over the limit of %d u_trace contexts, or frames are out of order",
                      GS_UTRACE_MAX_CONTEXTS);
    struct gs_utrace_context *context = malloc(sizeof *context);
    gs_input_check_memory(pairing->input, context);
    pairing->contexts[pairing->context_count++] = context;
    *context = (struct gs_utrace_context){.input = pairing->input,
                                          .id = point->context,
                                          .pid = (uint32_t)pairing->context_count,
                                          .frame = point->frame,
                                          .batch = GS_NONE,
                                          .frame_first_ns = GS_NONE,
                                          .own_process = GS_NONE,
                                          .own_submit = GS_NONE};
    return context;
}

/* Older Mesa doesn't number its contexts, but the frames of one never go back. */
static struct gs_utrace_context *context_of(struct gs_utrace_pairing *pairing,
                                            const struct gs_utrace_point *point)
{
    struct gs_utrace_context *best = pairing->latest;
    if (best && best->id == point->context && point->frame - best->frame <= 1)
        return best;
    best = NULL;
    for (size_t i = 0; i < pairing->context_count; i++) {
        struct gs_utrace_context *context = pairing->contexts[i];
        if (context->id == point->context && context->frame <= point->frame &&
            (!best || context->frame >= best->frame))
            best = context;
    }
    return pairing->latest = best ? best : add_context(pairing, point);
}

static void close_span(struct gs_utrace_context *context, size_t depth, enum gs_utrace_state state)
{
    struct gs_utrace_span *span = open_span(context, depth);
    span->state = state;
    span->end_index = context->spans.count;
    if (state == GS_UTRACE_ABANDONED && gs_category_is_action(span->category))
        context->losses[GS_LOSS_UNAVAILABLE]++;
    memmove(&context->open[depth], &context->open[depth + 1],
            (--context->open_count - depth) * sizeof *context->open);
}

/* Returns the depth of the innermost span of that name, or open_count if there is none. */
static size_t find_open(const struct gs_utrace_context *context, const char *name)
{
    for (size_t depth = context->open_count; depth-- > 0;)
        if (strcmp(open_span(context, depth)->name, name) == 0)
            return depth;
    return context->open_count;
}

/* Only labels and command buffers nest in their own kind, and programs leave labels open. */
static void make_room(struct gs_utrace_context *context, const char *name,
                      enum gs_category category)
{
    size_t depth = find_open(context, name);
    if (depth < context->open_count && category != GS_CATEGORY_GPU_LABEL &&
        category != GS_CATEGORY_GPU_SUBMIT)
        close_span(context, depth, GS_UTRACE_ABANDONED);
    for (depth = 0; context->open_count == GS_UTRACE_MAX_OPEN && depth < GS_UTRACE_MAX_OPEN;
         depth++)
        if (open_span(context, depth)->category == GS_CATEGORY_GPU_LABEL)
            close_span(context, depth, GS_UTRACE_ABANDONED);
    if (context->open_count == GS_UTRACE_MAX_OPEN)
        gs_input_fail(context->input,
                      "over the limit of %d u_trace events that have started and not ended",
                      GS_UTRACE_MAX_OPEN);
}

static void add_params(struct gs_utrace_pairing *pairing, struct gs_utrace_span *span,
                       const struct gs_utrace_point *point)
{
    pairing->held_bytes -= span->params.capacity;
    gs_bytes_append(&span->params, point->params.items, point->params.count);
    pairing->held_bytes += span->params.capacity;
    gs_input_check_memory(pairing->input, span->name && !span->params.failed);
}

static void add_start(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context,
                      const struct gs_utrace_point *point, struct gs_tracepoint tracepoint)
{
    bool is_lone = tracepoint.edge == GS_UTRACE_LONE;
    enum gs_category category =
        is_lone ? GS_CATEGORY_OTHER : gs_tracepoint_category(tracepoint.name);
    if (!is_lone)
        make_room(context, tracepoint.name, category);
    struct gs_utrace_span *span = GS_INPUT_PUSH(pairing->input, &context->spans);
    *span = (struct gs_utrace_span){.name = strdup(tracepoint.name),
                                    .api = tracepoint.api,
                                    .category = category,
                                    .state = is_lone ? GS_UTRACE_INSTANT : GS_UTRACE_OPEN,
                                    .frame = point->frame,
                                    .submit = context->submit,
                                    .start_ns = point->time_ns,
                                    .end_ns = point->time_ns};
    pairing->held_bytes += size_of(span);
    for (size_t depth = 0; !is_lone && depth < context->open_count; depth++) {
        open_span(context, depth)->holds_anything |= category != GS_CATEGORY_GPU_LABEL;
        open_span(context, depth)->holds_ranked |= category == GS_CATEGORY_GPU_DRAW;
    }
    if (!is_lone)
        context->open[context->open_count++] = context->spans.count - 1;
    add_params(pairing, span, point);
}

static void add_end(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context,
                    const struct gs_utrace_point *point, const char *name)
{
    struct gs_input *input = pairing->input;
    size_t depth = find_open(context, name);
    bool is_open = depth < context->open_count;
    /* A label may end on another queue, or once for each tile, and anv's first frame has no
     * start. No time that is reported depends on either. */
    enum gs_category category =
        is_open ? open_span(context, depth)->category : gs_tracepoint_category(name);
    bool is_loose = category == GS_CATEGORY_GPU_LABEL || category == GS_CATEGORY_FRAME;
    if (!is_open && is_loose)
        return;
    if (!is_open)
        gs_input_fail(input, "%s in frame %" PRIu64 " has no start", point->name, point->frame);
    struct gs_utrace_span *span = open_span(context, depth);
    bool is_backward = point->time_ns < span->start_ns;
    if (is_backward && !is_loose)
        gs_input_fail(input,
                      "%s in frame %" PRIu64 " is at %" PRIu64 " ns, before its start at %" PRIu64
                      " ns",
                      point->name, point->frame, point->time_ns, span->start_ns);
    span->end_ns = point->time_ns;
    span->is_own = gs_utrace_text(&point->params, GS_UTRACE_CATEGORY) != NULL;
    bool lacks_time = !span->is_own && span->start_ns == 0 && span->end_ns > MAX_SPAN_FROM_ZERO_NS;
    bool is_valid = !is_backward && !lacks_time && category != GS_CATEGORY_FRAME;
    close_span(context, depth, is_valid ? GS_UTRACE_ENDED : GS_UTRACE_ABANDONED);
    add_params(pairing, span, point);
}

static bool is_waiting(const struct gs_utrace_context *context)
{
    for (size_t depth = 0; depth < context->open_count; depth++) {
        enum gs_category category = open_span(context, depth)->category;
        if (is_work(category) || category == GS_CATEGORY_GPU_LABEL)
            return true;
    }
    return false;
}

static void bound_memory(struct gs_utrace_pairing *pairing)
{
    if (pairing->held_bytes <= MAX_HELD_BYTES)
        return;
    for (size_t i = 0; i < pairing->context_count; i++)
        flush(pairing, pairing->contexts[i]);
    if (pairing->held_bytes > MAX_HELD_BYTES / 2)
        gs_input_fail(pairing->input,
                      "u_trace events that have not ended are over the limit of %zu MiB",
                      MAX_HELD_BYTES >> 21);
}

void gs_utrace_pairing_add(struct gs_utrace_pairing *pairing, const struct gs_utrace_point *point)
{
    if (!gs_utrace_is_word(point->name))
        gs_input_fail(pairing->input, "'%.40s' is not the name of a u_trace event", point->name);
    gs_input_check_memory(pairing->input, !point->params.failed);
    const char *bad_hash = gs_utrace_find_bad_hash(&point->params);
    if (bad_hash)
        gs_input_fail(pairing->input, "%s is not hexadecimal", bad_hash);
    struct gs_utrace_context *context = context_of(pairing, point);
    bool is_new_frame = point->frame != context->frame;
    if (is_new_frame) {
        flush(pairing, context);
        gs_utrace_emit_frame(context);
    }
    context->submit += is_new_frame || point->batch != context->batch;
    context->frame = point->frame;
    context->batch = point->batch;

    struct gs_tracepoint tracepoint = gs_tracepoint_of(point->name);
    if (tracepoint.edge == GS_UTRACE_END)
        add_end(pairing, context, point, tracepoint.name);
    else
        add_start(pairing, context, point, tracepoint);
    if (!is_waiting(context))
        flush(pairing, context);
    bound_memory(pairing);
}

static void end_contexts(void *state)
{
    struct gs_utrace_pairing *pairing = state;
    for (size_t i = 0; i < pairing->context_count; i++) {
        struct gs_utrace_context *context = pairing->contexts[i];
        bool is_whole = pairing->input->status == GS_READ_COMPLETE;
        for (size_t depth = 0; depth < context->open_count; depth++) {
            enum gs_category category = open_span(context, depth)->category;
            is_whole &= !is_work(category);
            context->losses[GS_LOSS_UNFINISHED] += gs_category_is_action(category);
        }
        flush(pairing, context);
        gs_utrace_emit_frame(context);
        gs_utrace_end_process(context, is_whole);
    }
}

void gs_utrace_pairing_finish(struct gs_utrace_pairing *pairing)
{
    if (gs_read_succeeded(pairing->input->status))
        gs_input_try(pairing->input, end_contexts, pairing);
    for (size_t i = 0; i < pairing->context_count; i++) {
        struct gs_utrace_context *context = pairing->contexts[i];
        GS_ARRAY_FOR_EACH (span, &context->spans)
            free_span(span);
        GS_ARRAY_FINISH(&context->spans);
        gs_bytes_finish(&context->labels);
        for (size_t queue = 0; queue < GS_UTRACE_MAX_QUEUES; queue++)
            gs_busy_time_finish(&context->queues[queue].busy);
        free(context);
    }
}
