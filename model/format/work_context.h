/* The Perfetto format leaves out the members of an action's gs_work that follow from the spans
 * before it on its queue. This is that rule, for the encoder and the reader alike. */
#ifndef GPUSPAN_MODEL_FORMAT_WORK_CONTEXT_H
#define GPUSPAN_MODEL_FORMAT_WORK_CONTEXT_H

#include "model/event.h"

/* Each queue has one, which starts afresh with each chunk. It keeps the addresses of texts, so they
 * must last to the end of the chunk, and an empty text must be NULL. */
struct gs_work_context {
    struct gs_work last;
    uint64_t busy_until_ns;
    uint64_t chunk;
};

static inline void gs_work_context_enter_chunk(struct gs_work_context *context, uint64_t chunk)
{
    if (context->chunk != chunk)
        *context = (struct gs_work_context){.last = GS_NO_WORK, .chunk = chunk};
}

/* Returns what `span` has if nothing of its work is written. Most members stay as they were. */
static inline struct gs_work gs_work_context_predict(const struct gs_work_context *context,
                                                     const struct gs_event *span, uint64_t submit)
{
    if (!gs_category_is_action(span->category))
        return GS_NO_WORK;
    struct gs_work work = context->last;
    if (submit == GS_NONE)
        work.ordinal = GS_NONE;
    else
        work.ordinal = submit == work.submit && work.ordinal != GS_NONE ? work.ordinal + 1 : 0;
    work.self_ns = gs_self_ns(span->start_ns, span->end_ns, context->busy_until_ns);
    return work;
}

static inline void gs_work_context_advance(struct gs_work_context *context,
                                           const struct gs_event *span, const struct gs_work *work)
{
    if (gs_category_is_action(span->category)) {
        context->last = *work;
    } else if (span->category == GS_CATEGORY_GPU_SUBMIT) {
        context->last.frame = work->frame;
        context->last.submit = work->submit;
        context->last.ordinal = GS_NONE;
    }
    if (work->self_ns != GS_NONE && span->end_ns > context->busy_until_ns)
        context->busy_until_ns = span->end_ns;
}

#endif
