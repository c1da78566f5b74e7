#include "cuda/common/session.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"

/* A program may make streams without end, and must not use up the tracks that its threads need. */
#define OWN_TRACKS 1024
#define SHARED_TRACKS 64

const struct gs_front_end gs_front_end = {
    .api = GS_API_CUDA, .name = "CUDA", .find_writer = gs_linked_writer, .stops_at_fork = true};

atomic_bool gs_cuda_has_activity_records;
const char *gs_cuda_why_code_is_unseen;
_Thread_local bool gs_cuda_is_reading_events;

GS_LOCK_RESET_BY_FORK(owners_lock);
GS_STATIC_MAP(owners, 10);

struct gs_device_record gs_cuda_record_device(struct gs_trace *trace, CUdevice device,
                                              double resolution_ns, bool is_calibrated)
{
    char name[256] = "";
    int version = 0;
    gs_cuda_driver.get_device_name(name, sizeof name - 1, device);
    gs_cuda_driver.get_version(&version);
    const struct gs_device_record record = {
        .api = "cuda",
        .number = (uint32_t)device,
        .name = gs_intern_text(name) ?: "unknown",
        .driver = gs_intern_format("CUDA %d.%d", version / 1000, version % 1000 / 10),
        .architecture = "immediate",
        .resolution_ns = resolution_ns,
        .is_calibrated = is_calibrated,
    };
    gs_record_device(trace, &record);
    return record;
}

static bool has_own_track(unsigned device, uint64_t stream_id)
{
    static size_t count;
    uint64_t key = stream_id ^ (uint64_t)device << 48;
    GS_LOCK_GUARD(&owners_lock);
    if (gs_map_get(&owners, key))
        return true;
    if (count == OWN_TRACKS)
        return false;
    /* If this fails, the stream is counted again, and no more than that. */
    gs_map_put(&owners, key, &count);
    count++;
    return true;
}

const struct gs_track *gs_cuda_stream_track(struct gs_trace *trace, unsigned device,
                                            uint64_t stream_id, const char *timing)
{
    char name[64];
    if (has_own_track(device, stream_id)) {
        (void)snprintf(name, sizeof name, "CUDA device %u stream %" PRIu64, device, stream_id);
    } else {
        GS_ONCE(gs_notice(trace, "CUDA streams after the first %d share %d tracks", OWN_TRACKS,
                          SHARED_TRACKS));
        (void)snprintf(name, sizeof name, "CUDA device %u later streams %" PRIu64, device,
                       stream_id % SHARED_TRACKS);
    }
    return gs_writer->track(
        trace,
        &(struct gs_track){.kind = GS_TRACK_QUEUE, .name = name, .api = "cuda", .timing = timing});
}

void gs_cuda_add_shape_args(struct gs_span_group *group, const struct gs_cuda_shape *shape)
{
    struct gs_arg *args = gs_span_group_add_args(group, 7);
    args[0] = GS_UINT_ARG("grid_x", shape->grid[0]);
    args[1] = GS_UINT_ARG("grid_y", shape->grid[1]);
    args[2] = GS_UINT_ARG("grid_z", shape->grid[2]);
    args[3] = GS_UINT_ARG("block_x", shape->block[0]);
    args[4] = GS_UINT_ARG("block_y", shape->block[1]);
    args[5] = GS_UINT_ARG("block_z", shape->block[2]);
    args[6] = GS_UINT_ARG("shared_bytes", shape->shared_bytes);
}
