#include "cuda/describe.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/intern.h"
#include "base/map.h"
#include "writer/front_end/front_end.h"

GS_LOCK_RESET_BY_FORK(owners_lock);
GS_STATIC_MAP(owners, 10);

struct gs_device_record gs_cuda_device_record(int number, const char *name, int driver_version)
{
    char text[32];
    (void)snprintf(text, sizeof text, "CUDA %d.%d", driver_version / 1000,
                   driver_version % 1000 / 10);
    const char *driver = gs_intern_text(text);
    const char *kept_name = gs_intern_text(name);
    return (struct gs_device_record){
        .api = "cuda",
        .number = (uint32_t)number,
        .name = kept_name ? kept_name : "unknown",
        .driver = driver ? driver : "CUDA",
        .architecture = "immediate",
    };
}

/* A program may make streams without end, and must not use up the tracks that its threads need. */
static bool has_own_track(struct gs_trace *trace, unsigned device, uint64_t stream_id)
{
    static size_t count;
    uint64_t key = stream_id ^ (uint64_t)device << 48;
    gs_mutex_lock(&owners_lock);
    bool is_owner = gs_map_get(&owners, key);
    if (!is_owner && count < GS_CUDA_OWN_TRACKS) {
        /* If this fails, the stream is counted again, and no more than that. */
        gs_map_put(&owners, key, &count);
        count++;
        is_owner = true;
    }
    gs_mutex_unlock(&owners_lock);

    if (!is_owner)
        GS_ONCE(gs_notice(
            trace,
            "CUDA streams after the first %d share %d tracks; where two on one track run at "
            "once, their self times are too low",
            GS_CUDA_OWN_TRACKS, GS_CUDA_SHARED_TRACKS));
    return is_owner;
}

const struct gs_track *gs_cuda_stream_track(struct gs_trace *trace, unsigned device,
                                            uint64_t stream_id, const char *timing)
{
    char name[64];
    if (has_own_track(trace, device, stream_id))
        (void)snprintf(name, sizeof name, "CUDA device %u stream %" PRIu64, device, stream_id);
    else
        (void)snprintf(name, sizeof name, "CUDA device %u later streams %" PRIu64, device,
                       stream_id % GS_CUDA_SHARED_TRACKS);
    return gs_writer->track(
        trace,
        &(struct gs_track){.kind = GS_TRACK_QUEUE, .name = name, .api = "cuda", .timing = timing});
}

size_t gs_cuda_shape_args(const struct gs_cuda_shape *shape, struct gs_arg *args)
{
    static const char *const names[] = {"grid_x",  "grid_y",  "grid_z",
                                        "block_x", "block_y", "block_z"};
    for (size_t i = 0; i < 3; i++) {
        args[i] = GS_UINT_ARG(names[i], shape->grid[i]);
        args[3 + i] = GS_UINT_ARG(names[3 + i], shape->block[i]);
    }
    args[6] = GS_UINT_ARG("shared_bytes", shape->shared_bytes);
    return GS_CUDA_SHAPE_ARGS;
}
