/* The calls of gpuspan.h that return a status. */
#include "writer/forward/forward.h"
#include "writer/live/errors.h"
#include "writer/live/listeners.h"
#include "writer/live/overlay.h"
#include "writer/live/publish.h"
#include "writer/zones/program.h"
#include "writer/zones/zones.h"

gpuspan_status gpuspan_start(const char *path, unsigned flags, gpuspan_trace *trace)
{
    gpuspan_trace handle = GPUSPAN_NO_TRACE;
    gpuspan_status status;
    if (flags & ~GPUSPAN_FLIGHT_RECORDER)
        status = gs_fail(GPUSPAN_ERROR_ARGUMENT, "unknown flags: %#x", flags);
    else if (flags && !path)
        status = gs_fail(GPUSPAN_ERROR_ARGUMENT, "a flight recorder needs a path");
    else
        status = gs_traces_start(path, flags, &handle);
    /* The tree of frames starts with the trace. */
    gs_program_trace(handle);
    if (trace)
        *trace = handle;
    return status;
}

static void cut_own_zones_short(struct gs_trace *trace)
{
    gs_zones_cut_short(gs_this_thread, trace);
}

gpuspan_status gpuspan_stop(gpuspan_trace trace)
{
    gs_program_trace(trace);
    return gs_traces_stop(trace, cut_own_zones_short);
}

static gpuspan_status set_paused(gpuspan_trace handle, bool is_paused)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return gs_fail_for_no_trace();
    gs_window_shut(&trace->window, GS_SHUT_BY_PAUSE, is_paused);
    return GPUSPAN_OK;
}

gpuspan_status gpuspan_pause(gpuspan_trace trace)
{
    return set_paused(trace, true);
}

gpuspan_status gpuspan_resume(gpuspan_trace trace)
{
    return set_paused(trace, false);
}

gpuspan_status gpuspan_flush(gpuspan_trace handle)
{
    GS_KEEP_ERRNO;
    struct gs_trace *trace = gs_program_trace(handle);
    return trace ? gs_status_of_writing(gs_trace_catch_up(trace, false)) : gs_fail_for_no_trace();
}

gpuspan_status gpuspan_write_history(gpuspan_trace handle)
{
    GS_KEEP_ERRNO;
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return gs_fail_for_no_trace();
    gs_mutex_lock(&trace->recording_lock);
    bool has_history = trace->recording.history != NULL;
    gs_mutex_unlock(&trace->recording_lock);
    return has_history ? gs_status_of_writing(gs_trace_catch_up(trace, true))
                       : gs_fail(GPUSPAN_ERROR_NOT_ALLOWED, "the trace is not a flight recorder");
}

const char *gpuspan_path(gpuspan_trace handle)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return NULL;
    gs_mutex_lock(&trace->recording_lock);
    const char *path = trace->recording.has_file ? trace->recording.stream.output.path : NULL;
    gs_mutex_unlock(&trace->recording_lock);
    return path;
}

/* Gives the trace with its recording locked, and its overlay up to date. */
static gpuspan_status lock_frames(gpuspan_trace handle, struct gs_trace **trace)
{
    *trace = gs_program_trace(handle);
    if (!*trace)
        return gs_fail_for_no_trace();
    if (!(*trace)->overlay)
        return gs_fail_for_memory();
    gs_mutex_lock(&(*trace)->recording_lock);
    gs_trace_drain(*trace);
    return GPUSPAN_OK;
}

gpuspan_status gpuspan_keep_frames(gpuspan_trace handle, uint32_t count)
{
    GS_KEEP_ERRNO;
    if (count < 1 || count > GS_MAX_KEPT_FRAMES)
        return gs_fail(GPUSPAN_ERROR_ARGUMENT, "can keep from 1 to %d frames", GS_MAX_KEPT_FRAMES);
    struct gs_trace *trace;
    gpuspan_status status = lock_frames(handle, &trace);
    if (status)
        return status;
    if (!gs_overlay_keep(trace->overlay, count))
        status = gs_fail_for_memory();
    else if (trace->recording.history)
        gs_history_keep(trace->recording.history, count);
    gs_mutex_unlock(&trace->recording_lock);
    return status;
}

gpuspan_status gpuspan_clear_frames(gpuspan_trace handle)
{
    GS_KEEP_ERRNO;
    struct gs_trace *trace;
    gpuspan_status status = lock_frames(handle, &trace);
    if (status)
        return status;
    gs_overlay_clear(trace->overlay);
    if (trace->recording.history)
        gs_history_clear(trace->recording.history);
    gs_mutex_unlock(&trace->recording_lock);
    return GPUSPAN_OK;
}

static const gpuspan_tree empty_tree;

gpuspan_status gpuspan_read_tree(gpuspan_trace handle, const gpuspan_tree **tree)
{
    GS_KEEP_ERRNO;
    if (!tree)
        return gs_fail(GPUSPAN_ERROR_ARGUMENT, "there is no place for the tree");
    *tree = &empty_tree;
    struct gs_trace *trace;
    gpuspan_status status = lock_frames(handle, &trace);
    if (status)
        return status;
    const gpuspan_tree *read = gs_overlay_read(trace->overlay);
    gs_mutex_unlock(&trace->recording_lock);
    if (!read)
        return gs_fail_for_memory();
    *tree = read;
    return GPUSPAN_OK;
}

void gpuspan_free_tree(const gpuspan_tree *tree)
{
    GS_KEEP_ERRNO;
    if (tree != &empty_tree)
        free((void *)tree);
}

gpuspan_status gpuspan_forward(gpuspan_tool tool, bool is_wanted)
{
    GS_KEEP_ERRNO;
    if (tool != GPUSPAN_NVTX && tool != GPUSPAN_ROCTX)
        return gs_fail(GPUSPAN_ERROR_ARGUMENT, "unknown tool: %d", (int)tool);
    /* Or the first zone would look for tools after this, and undo it. */
    gs_listeners();
    const char *obstacle = is_wanted ? gs_forward_connect(tool) : NULL;
    if (obstacle)
        return gs_fail(GPUSPAN_ERROR_NOT_ALLOWED, "%s", obstacle);
    gs_listeners_set(1U << tool, is_wanted);
    return GPUSPAN_OK;
}
