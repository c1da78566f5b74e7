#include "cuda/pairs/timeline.h"

#define MAX_ARGS (GS_CUDA_SHAPE_ARGS + 2)
/* A stream runs in order, so an overlap is the clock's error. One this small is ironed out; to do
 * so with any would let a drift add up. */
#define MAX_IRONED_NS (2 * GS_NS_PER_US)

struct group {
    struct gs_event spans[GS_WRITE_GROUP_SIZE];
    struct gs_arg args[GS_WRITE_GROUP_SIZE][MAX_ARGS];
    size_t count;
    struct gs_cuda_pair *spent;
};

bool gs_cuda_is_passing_error(CUresult status)
{
    return status == CUDA_ERROR_INVALID_HANDLE || status == CUDA_ERROR_INVALID_VALUE ||
           status == CUDA_ERROR_OUT_OF_MEMORY || status == CUDA_ERROR_UNKNOWN;
}

static void count_loss(const struct gs_cuda_stream *stream, const struct gs_cuda_pair *pair,
                       enum gs_loss loss)
{
    if (pair->role != GS_CUDA_OPENER)
        gs_count_loss(stream->context->trace, pair->role == GS_CUDA_WORK ? loss : GS_LOSS_RANGE, 1);
}

static void spend_first(struct gs_cuda_stream *stream, struct gs_cuda_pair **spent)
{
    struct gs_cuda_pair *pair = stream->pending;
    stream->pending = pair->next;
    if (pair->role == GS_CUDA_OPENER)
        return;
    pair->next = *spent;
    *spent = pair;
    if (pair->role == GS_CUDA_CLOSER) {
        pair->opener->next = pair;
        *spent = pair->opener;
    }
}

static CUresult place_start(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair)
{
    /* An event has no device time of its own. We know only that it follows the earlier ones. */
    struct gs_device_times work = {.device_start_ns = stream->clock.device_end_ns,
                                   .submitted_ns = pair->called_ns,
                                   .max_shift_ns = MAX_IRONED_NS};
    CUresult status =
        gs_cuda_anchors_place(&stream->context->anchors, pair->start, &work.estimate_ns);
    if (status != CUDA_SUCCESS)
        return status;
    if (work.estimate_ns <= pair->called_ns)
        work.estimate_ns = pair->called_ns + 1;
    pair->start_ns = gs_queue_clock_place(&stream->clock, &work);
    return CUDA_SUCCESS;
}

static size_t list_args(const struct gs_cuda_pair *pair, struct gs_arg args[MAX_ARGS])
{
    size_t count = 0;
    if (pair->category == GS_CATEGORY_GPU_DISPATCH)
        count = gs_cuda_shape_args(&pair->shape, args);
    if (pair->category == GS_CATEGORY_GPU_COPY && pair->bytes != GS_NONE)
        args[count++] = GS_UINT_ARG("bytes", pair->bytes);
    if (pair->start_ns < pair->returned_ns)
        args[count++] = GS_BOOL_ARG("includes_launch", true);
    if (pair->is_first_launch)
        args[count++] = GS_BOOL_ARG("first_launch", true);
    return count;
}

static CUresult read_work(struct gs_cuda_stream *stream, const struct gs_cuda_pair *pair,
                          struct group *group)
{
    int64_t duration_ns;
    CUresult status = gs_cuda_elapsed_ns(pair->start, pair->end, &duration_ns);
    if (status != CUDA_SUCCESS || duration_ns < 0)
        return status ? status : CUDA_ERROR_INVALID_VALUE;
    stream->clock.host_end_ns = pair->start_ns + (uint64_t)duration_ns;
    struct gs_arg *args = group->args[group->count];
    group->spans[group->count++] = (struct gs_event){
        .category = pair->category,
        .track = stream->track,
        .name = pair->name,
        .has_static_names = true,
        .start_ns = pair->start_ns,
        .end_ns = stream->clock.host_end_ns,
        .flow_in = gs_submit_flow_id(stream->track, pair->flow),
        .shader = pair->shader,
        .work = {pair->frame, pair->submit,
                 gs_category_is_action(pair->category) ? pair->ordinal : GS_NONE,
                 (uint64_t)duration_ns, pair->command, pair->labels, pair->zone},
        .args = args,
        .arg_count = list_args(pair, args),
    };
    return CUDA_SUCCESS;
}

static CUresult read_range(struct gs_cuda_stream *stream, const struct gs_cuda_pair *closer,
                           struct group *group)
{
    const struct gs_cuda_pair *opener = closer->opener;
    int64_t duration_ns;
    CUresult status = gs_cuda_elapsed_ns(opener->start, closer->end, &duration_ns);
    if (status != CUDA_SUCCESS || duration_ns < 0 || !opener->start_ns)
        return status ? status : CUDA_ERROR_INVALID_VALUE;
    /* Over a long range, the device's clock has drifted from that of the work inside it. */
    uint64_t end_ns = opener->start_ns + (uint64_t)duration_ns;
    uint64_t placed_ns;
    if (duration_ns > (int64_t)(10 * GS_NS_PER_MS) &&
        gs_cuda_anchors_place(&stream->context->anchors, closer->end, &placed_ns) == CUDA_SUCCESS &&
        gs_distance_ns(placed_ns, end_ns) > MAX_IRONED_NS)
        end_ns = placed_ns;
    if (stream->clock.host_end_ns < end_ns)
        stream->clock.host_end_ns = end_ns;

    struct gs_event *span = &group->spans[group->count++];
    *span = (struct gs_event){
        .category = GS_CATEGORY_GPU_LABEL,
        .track = stream->track,
        .name = opener->name,
        .start_ns = opener->start_ns,
        .end_ns = stream->clock.host_end_ns,
        .work = GS_NO_WORK,
    };
    span->work.frame = opener->frame;
    span->work.labels = opener->labels;
    span->work.zone = opener->zone;
    return CUDA_SUCCESS;
}

static CUresult read_pair(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair,
                          struct group *group)
{
    if (pair->lacks_end) {
        /* The kernel itself may have failed that soon. */
        CUresult status =
            pair->role == GS_CUDA_WORK ? gs_cuda_driver.query_event(pair->start) : CUDA_SUCCESS;
        return status ? status : CUDA_ERROR_INVALID_VALUE;
    }
    if (pair->role == GS_CUDA_CLOSER)
        return read_range(stream, pair, group);
    CUresult status = pair->start_ns ? CUDA_SUCCESS : place_start(stream, pair);
    return status || pair->role == GS_CUDA_OPENER ? status : read_work(stream, pair, group);
}

/* cuEventElapsedTime need not tell of a failure that is why the work never ends; a query does. */
static CUresult ask_why_unfinished(const struct gs_cuda_pair *pair)
{
    bool has_end = pair->role != GS_CUDA_OPENER && !pair->lacks_end;
    CUresult status = gs_cuda_driver.query_event(has_end ? pair->end : pair->start);
    return status == CUDA_ERROR_NOT_READY || gs_cuda_is_passing_error(status) ? CUDA_SUCCESS
                                                                              : status;
}

static void write_group(const struct gs_cuda_stream *stream, struct group *group)
{
    if (group->count)
        gs_writer->write_blocking(stream->context->trace, group->spans, group->count);
    gs_cuda_context_return_pairs(stream->context, group->spent);
    group->count = 0;
    group->spent = NULL;
}

CUresult gs_cuda_timeline_read(struct gs_cuda_stream *stream)
{
    struct group group;
    group.count = 0;
    group.spent = NULL;
    CUresult status = CUDA_SUCCESS;
    while (stream->pending) {
        status = read_pair(stream, stream->pending, &group);
        if (gs_cuda_is_passing_error(status))
            count_loss(stream, stream->pending, GS_LOSS_UNAVAILABLE);
        else if (status != CUDA_SUCCESS)
            break;
        spend_first(stream, &group.spent);
        if (group.count == GS_WRITE_GROUP_SIZE)
            write_group(stream, &group);
    }
    write_group(stream, &group);
    if (!stream->pending)
        return CUDA_SUCCESS;
    return status == CUDA_ERROR_NOT_READY ? ask_why_unfinished(stream->pending) : status;
}

void gs_cuda_timeline_abandon(struct gs_cuda_stream *stream, enum gs_loss loss)
{
    struct gs_cuda_pair *spent = NULL;
    gs_cuda_stream_receive(stream);
    while (stream->pending) {
        count_loss(stream, stream->pending, loss);
        spend_first(stream, &spent);
    }
    gs_cuda_context_return_pairs(stream->context, spent);
}
