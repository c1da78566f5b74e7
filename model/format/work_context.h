/* The Perfetto format leaves out the members of an action's gs_work that follow from the spans
 * before it on its queue. This is that rule, for the encoder and the reader alike. */
#ifndef GPUSPAN_MODEL_FORMAT_WORK_CONTEXT_H
#define GPUSPAN_MODEL_FORMAT_WORK_CONTEXT_H

#include "model/event.h"

enum gs_work_member {
    GS_WORK_FRAME = 1 << 0,
    GS_WORK_SUBMIT = 1 << 1,
    GS_WORK_ORDINAL = 1 << 2,
    GS_WORK_SELF = 1 << 3,
    GS_WORK_COMMAND = 1 << 4,
    GS_WORK_LABELS = 1 << 5,
    GS_WORK_ZONE = 1 << 6,
};

/* One for each queue, set to GS_WORK_CONTEXT_START at the start of each chunk. Texts are compared
 * by address and kept: pass interned ones that last to the end of the chunk, and NULL for empty. */
struct gs_work_context {
    struct gs_work last;
    uint64_t busy_until_ns;
};

#define GS_WORK_CONTEXT_START ((struct gs_work_context){.last = GS_NO_WORK})

/* What `span` would have if nothing of its work were written, given its submit. */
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

/* The gs_work_member bits in which two differ. */
static inline unsigned gs_work_differences(const struct gs_work *a, const struct gs_work *b)
{
    return (a->frame != b->frame ? GS_WORK_FRAME : 0) |
           (a->submit != b->submit ? GS_WORK_SUBMIT : 0) |
           (a->ordinal != b->ordinal ? GS_WORK_ORDINAL : 0) |
           (a->self_ns != b->self_ns ? GS_WORK_SELF : 0) |
           (a->command != b->command ? GS_WORK_COMMAND : 0) |
           (a->labels != b->labels ? GS_WORK_LABELS : 0) | (a->zone != b->zone ? GS_WORK_ZONE : 0);
}

/* Encoder: returns the members of `work` that must be written, and advances. */
static inline unsigned gs_work_context_elide(struct gs_work_context *context,
                                             const struct gs_event *span,
                                             const struct gs_work *work)
{
    struct gs_work predicted = gs_work_context_predict(context, span, work->submit);
    gs_work_context_advance(context, span, work);
    return gs_work_differences(work, &predicted);
}

/* Reader: fills the members of span->work that are not among `written`, and advances. */
static inline void gs_work_context_restore(struct gs_work_context *context, struct gs_event *span,
                                           unsigned written)
{
    struct gs_work *work = &span->work;
    uint64_t submit = written & GS_WORK_SUBMIT ? work->submit : context->last.submit;
    struct gs_work predicted = gs_work_context_predict(context, span, submit);
    if (!(written & GS_WORK_FRAME))
        work->frame = predicted.frame;
    if (!(written & GS_WORK_SUBMIT))
        work->submit = predicted.submit;
    if (!(written & GS_WORK_ORDINAL))
        work->ordinal = predicted.ordinal;
    if (!(written & GS_WORK_SELF))
        work->self_ns = predicted.self_ns;
    if (!(written & GS_WORK_COMMAND))
        work->command = predicted.command;
    if (!(written & GS_WORK_LABELS))
        work->labels = predicted.labels;
    if (!(written & GS_WORK_ZONE))
        work->zone = predicted.zone;
    gs_work_context_advance(context, span, work);
}

#endif
