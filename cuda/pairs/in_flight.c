#include "cuda/pairs/in_flight.h"

#include <inttypes.h>

#include "writer/front_end/front_end.h"

/* Returns how much work was pending. */
static uint64_t report_stream(struct gs_cuda_stream *stream)
{
    gs_cuda_stream_receive(stream);
    uint64_t count = 0;
    unsigned submits = 0;
    struct gs_in_flight_work suspects = {0};
    const struct gs_cuda_pair *first = NULL;
    for (const struct gs_cuda_pair *pair = stream->pending;; pair = pair->next) {
        if (pair && pair->role != GS_CUDA_WORK)
            continue;
        if (first && (!pair || pair->submit != first->submit)) {
            gs_in_flight_record(&suspects, stream->context->trace, stream->track, first->submit,
                                first->frame);
            first = NULL;
            submits++;
        }
        if (!pair)
            return count;
        count++;
        if (submits < GS_MAX_IN_FLIGHT_SUBMITS) {
            first = first ? first : pair;
            gs_in_flight_add(&suspects, pair->name, pair->shader);
        }
    }
}

void gs_cuda_report_in_flight(struct gs_cuda_context *context, CUresult error)
{
    uint64_t count = 0;
    for (struct gs_cuda_stream *stream = context->streams; stream; stream = stream->next)
        count += report_stream(stream);

    gs_notice(context->trace,
              "CUDA device %d failed with %s and %" PRIu64 " %s pending; the trace names %s",
              context->device, gs_cuda_error_name(error), count, count == 1 ? "launch" : "launches",
              count == 1 ? "it" : "them");
}
