/* Finds each u_trace end its start, within its context. */
#include <inttypes.h>

#include "reader/utrace/context.h"
#include "reader/utrace/dialects.h"
#include "reader/utrace/names.h"
#include "reader/utrace/params.h"

#define MAX_CONTEXTS 1024
/* Past this, what has ended is passed on without waiting for what is around it. */
#define MAX_HELD_BYTES ((size_t)64 << 20)
/* Mesa writes 0 for a time that it lacks. A span from 0 that is shorter than this is believed. */
#define MAX_SPAN_FROM_ZERO_NS 1000000000

struct gs_utrace_pairing {
    struct gs_source *source;
    struct gs_utrace_context *contexts[MAX_CONTEXTS];
    size_t context_count;
    struct gs_utrace_context *latest;
    size_t held_bytes;
};

struct gs_utrace_pairing *gs_utrace_pairing_create(struct gs_source *source)
{
    struct gs_utrace_pairing *pairing = calloc(1, sizeof *pairing);
    if (pairing)
        pairing->source = source;
    else
        gs_input_out_of_memory(&source->input);
    return pairing;
}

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

/* Only the open spans stay. */
static bool flush(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context)
{
    if (!gs_utrace_emit_spans(context))
        return false;
    size_t kept = 0;
    GS_ARRAY_FOR_EACH (span, &context->spans) {
        if (span->state == GS_UTRACE_OPEN) {
            context->open[kept] = kept;
            context->spans.items[kept++] = *span;
            continue;
        }
        for (size_t i = 0; i < kept; i++)
            context->spans.items[i].holds_ranked |= gs_category_is_action(span->category);
        pairing->held_bytes -= size_of(span);
        free_span(span);
    }
    context->spans.count = kept;
    return true;
}

static struct gs_utrace_context *add_context(struct gs_utrace_pairing *pairing,
                                             const struct gs_utrace_point *point)
{
    struct gs_input *input = &pairing->source->input;
    if (pairing->context_count == MAX_CONTEXTS) {
        gs_input_fail(input, "over the limit of %d u_trace contexts, or frames are out of order",
                      MAX_CONTEXTS);
        return NULL;
    }
    struct gs_utrace_context *context = malloc(sizeof *context);
    if (!context) {
        gs_input_out_of_memory(input);
        return NULL;
    }
    pairing->contexts[pairing->context_count++] = context;
    *context = (struct gs_utrace_context){.source = pairing->source,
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

/* The depth of the innermost; open_count if there is none. */
static size_t find_open(const struct gs_utrace_context *context, const char *name)
{
    for (size_t depth = context->open_count; depth-- > 0;)
        if (strcmp(open_span(context, depth)->name, name) == 0)
            return depth;
    return context->open_count;
}

/* Only labels and command buffers nest in their own kind, and programs leave labels open. */
static bool make_room(struct gs_utrace_context *context, const char *name,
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
    return context->open_count < GS_UTRACE_MAX_OPEN ||
           gs_input_fail(&context->source->input,
                         "over the limit of %d u_trace events that have started and not ended",
                         GS_UTRACE_MAX_OPEN);
}

static bool add_params(struct gs_utrace_pairing *pairing, struct gs_utrace_span *span,
                       const struct gs_utrace_point *point)
{
    pairing->held_bytes -= span->params.capacity;
    gs_bytes_append(&span->params, point->params.items, point->params.count);
    pairing->held_bytes += span->params.capacity;
    return (span->name && !span->params.failed) || gs_input_out_of_memory(&pairing->source->input);
}

static bool add_start(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context,
                      const struct gs_utrace_point *point, struct gs_tracepoint tracepoint)
{
    bool is_lone = tracepoint.edge == GS_UTRACE_LONE;
    enum gs_category category =
        is_lone ? GS_CATEGORY_OTHER : gs_tracepoint_category(tracepoint.name);
    if (!is_lone && !make_room(context, tracepoint.name, category))
        return false;
    struct gs_utrace_span *span = GS_ARRAY_PUSH(&context->spans);
    if (!span)
        return gs_input_out_of_memory(&pairing->source->input);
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
    return add_params(pairing, span, point);
}

static bool add_end(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context,
                    const struct gs_utrace_point *point, const char *name)
{
    struct gs_input *input = &pairing->source->input;
    size_t depth = find_open(context, name);
    bool is_open = depth < context->open_count;
    /* A label may end on another queue, or once for each tile, and anv's first frame has no
     * start. No time that is reported depends on either. */
    enum gs_category category =
        is_open ? open_span(context, depth)->category : gs_tracepoint_category(name);
    bool is_loose = category == GS_CATEGORY_GPU_LABEL || category == GS_CATEGORY_FRAME;
    if (!is_open)
        return is_loose || gs_input_fail(input, "%s in frame %" PRIu64 " has no start", point->name,
                                         point->frame);
    struct gs_utrace_span *span = open_span(context, depth);
    bool is_backward = point->time_ns < span->start_ns;
    if (is_backward && !is_loose)
        return gs_input_fail(input,
                             "%s in frame %" PRIu64 " is at %" PRIu64
                             " ns, before its start at %" PRIu64 " ns",
                             point->name, point->frame, point->time_ns, span->start_ns);
    span->end_ns = point->time_ns;
    span->is_own = gs_utrace_text(&point->params, GS_UTRACE_CATEGORY) != NULL;
    bool lacks_time = !span->is_own && span->start_ns == 0 && span->end_ns > MAX_SPAN_FROM_ZERO_NS;
    bool is_kept = !is_backward && !lacks_time && category != GS_CATEGORY_FRAME;
    close_span(context, depth, is_kept ? GS_UTRACE_ENDED : GS_UTRACE_ABANDONED);
    return add_params(pairing, span, point);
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

static bool bound_memory(struct gs_utrace_pairing *pairing)
{
    if (pairing->held_bytes <= MAX_HELD_BYTES)
        return true;
    for (size_t i = 0; i < pairing->context_count; i++)
        if (!flush(pairing, pairing->contexts[i]))
            return false;
    return pairing->held_bytes <= MAX_HELD_BYTES / 2 ||
           gs_input_fail(&pairing->source->input,
                         "u_trace events that have not ended are over the limit of %zu MiB",
                         MAX_HELD_BYTES >> 21);
}

bool gs_utrace_pairing_add(struct gs_utrace_pairing *pairing, const struct gs_utrace_point *point)
{
    if (!gs_utrace_is_word(point->name))
        return gs_input_fail(&pairing->source->input, "'%.40s' is not the name of a u_trace event",
                             point->name);
    if (point->params.failed)
        return gs_input_out_of_memory(&pairing->source->input);
    const char *bad_hash = gs_utrace_find_bad_hash(&point->params);
    if (bad_hash)
        return gs_input_fail(&pairing->source->input, "%s is not hexadecimal", bad_hash);
    struct gs_utrace_context *context = context_of(pairing, point);
    if (!context)
        return false;
    bool is_new_frame = point->frame != context->frame;
    if (is_new_frame && !(flush(pairing, context) && gs_utrace_emit_frame(context)))
        return false;
    context->submit += is_new_frame || point->batch != context->batch;
    context->frame = point->frame;
    context->batch = point->batch;

    struct gs_tracepoint tracepoint = gs_tracepoint_of(point->name);
    bool is_added = tracepoint.edge == GS_UTRACE_END
                        ? add_end(pairing, context, point, tracepoint.name)
                        : add_start(pairing, context, point, tracepoint);
    return is_added && (is_waiting(context) || flush(pairing, context)) && bound_memory(pairing);
}

static bool finish_context(struct gs_utrace_pairing *pairing, struct gs_utrace_context *context)
{
    struct gs_input *input = &pairing->source->input;
    bool is_whole = input->status == GS_READ_COMPLETE;
    for (size_t depth = 0; depth < context->open_count; depth++) {
        enum gs_category category = open_span(context, depth)->category;
        is_whole &= !is_work(category);
        context->losses[GS_LOSS_UNFINISHED] += gs_category_is_action(category);
    }
    return flush(pairing, context) && gs_utrace_emit_frame(context) &&
           gs_utrace_end_process(context, is_whole);
}

void gs_utrace_pairing_close(struct gs_utrace_pairing *pairing)
{
    for (size_t i = 0; pairing && i < pairing->context_count; i++) {
        struct gs_utrace_context *context = pairing->contexts[i];
        if (gs_read_succeeded(pairing->source->input.status))
            finish_context(pairing, context);
        GS_ARRAY_FOR_EACH (span, &context->spans)
            free_span(span);
        GS_ARRAY_FINISH(&context->spans);
        gs_bytes_finish(&context->labels);
        for (size_t queue = 0; queue < GS_UTRACE_MAX_QUEUES; queue++)
            gs_busy_time_finish(&context->queues[queue].busy);
        free(context);
    }
    free(pairing);
}
