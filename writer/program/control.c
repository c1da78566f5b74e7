/* The calls of gpuspan.h that control a trace, and the text of their errors. */
#include <stdarg.h>
#include <stdio.h>

#include "model/output_path.h"
#include "writer/forward/forward.h"
#include "writer/program/zones.h"

/* A start or a stop holds this. Front ends never take it, so a stop can wait for their sources. */
GS_LOCK_RESET_BY_FORK(control_lock);

static _Thread_local char error_text[512];

/* Sets the text of gpuspan_error, and returns `status`. */
__attribute__((format(printf, 2, 3))) static gpuspan_status fail(gpuspan_status status,
                                                                 const char *format, ...)
{
    GS_KEEP_ERRNO;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error_text, sizeof error_text, format, arguments);
    va_end(arguments);
    return status;
}

const char *gpuspan_error(void)
{
    return error_text;
}

static gpuspan_status fail_for_no_trace(void)
{
    return fail(GPUSPAN_ERROR_NOT_OPEN, "the trace is not open");
}

static gpuspan_status fail_for_memory(void)
{
    return fail(GPUSPAN_ERROR_RESOURCES, "out of memory");
}

static gpuspan_status status_of_writing(bool is_written)
{
    return is_written ? GPUSPAN_OK
                      : fail(GPUSPAN_ERROR_FILE, "writing the trace has failed or stalled");
}

static gpuspan_status start(const char *pattern, unsigned flags, gpuspan_trace *handle)
{
    GS_KEEP_ERRNO;
    if (flags & ~GPUSPAN_FLIGHT_RECORDER)
        return fail(GPUSPAN_ERROR_ARGUMENT, "unknown flags: %#x", flags);
    if (flags && !pattern)
        return fail(GPUSPAN_ERROR_ARGUMENT, "a flight recorder needs a path");
    if (gs_options_disabled())
        return fail(GPUSPAN_ERROR_NOT_ALLOWED, "GPUSPAN_DISABLE is set");
    char path[GS_PATH_SIZE];
    if (pattern &&
        (!*pattern || !gs_output_path_expand(pattern, gs_process_id(), gs_program_name(), path)))
        return fail(GPUSPAN_ERROR_ARGUMENT,
                    "the path \"%.300s\" is empty or too long, or has a %% that is not part of "
                    "%%p, %%n, %%h, %%r or %%%%",
                    pattern);
    GS_LOCK_GUARD(&control_lock);
    int error = gs_traces_start(pattern ? path : NULL, flags, handle);
    if (error == GS_ERROR_TOO_MANY_TRACES)
        return fail(GPUSPAN_ERROR_RESOURCES, "%d traces are open already", GS_MAX_TRACES);
    if (error == ENOMEM)
        return fail_for_memory();
    if (error)
        return fail(GPUSPAN_ERROR_FILE, "can't create %.400s: %s", pattern ? path : "a trace",
                    gs_traces_error_text(error));
    return GPUSPAN_OK;
}

gpuspan_status gpuspan_start(const char *path, unsigned flags, gpuspan_trace *trace)
{
    gpuspan_trace handle = GPUSPAN_NO_TRACE;
    gpuspan_status status = start(path, flags, &handle);
    /* This adds the overlay, so that the tree of frames starts with the trace. */
    gs_program_trace(handle);
    if (trace)
        *trace = handle;
    return status;
}

gpuspan_status gpuspan_stop(gpuspan_trace handle)
{
    GS_KEEP_ERRNO;
    /* The first look for tools may wait for the dynamic loader, so it comes before the lock. */
    gs_program_trace(handle);
    GS_LOCK_GUARD(&control_lock);
    struct gs_trace *trace = gs_traces_find(handle);
    if (!trace)
        return fail_for_no_trace();
    bool is_last;
    if (!gs_traces_release(trace, &is_last))
        return fail(GPUSPAN_ERROR_NOT_ALLOWED,
                    "the program did not start this trace; it can pause it");
    if (!is_last)
        return status_of_writing(gs_trace_collect_and_flush(trace, false));
    gs_cut_zones_short(gs_this_thread, trace);
    return status_of_writing(gs_trace_stop(trace));
}

static gpuspan_status set_paused(gpuspan_trace handle, bool is_paused)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return fail_for_no_trace();
    gs_window_set_closed(&trace->window, GS_CLOSED_BY_PAUSE, is_paused);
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
    return trace ? status_of_writing(gs_trace_collect_and_flush(trace, false))
                 : fail_for_no_trace();
}

gpuspan_status gpuspan_write_history(gpuspan_trace handle)
{
    GS_KEEP_ERRNO;
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return fail_for_no_trace();
    gs_mutex_lock(&trace->recording_lock);
    bool has_history = trace->recording.history != NULL;
    gs_mutex_unlock(&trace->recording_lock);
    return has_history ? status_of_writing(gs_trace_collect_and_flush(trace, true))
                       : fail(GPUSPAN_ERROR_NOT_ALLOWED, "the trace is not a flight recorder");
}

const char *gpuspan_path(gpuspan_trace handle)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return NULL;
    GS_LOCK_GUARD(&trace->recording_lock);
    return trace->recording.has_file ? trace->recording.stream.output.path : NULL;
}

/* On success, the trace's recording is locked and its overlay is up to date. */
static gpuspan_status lock_frames(gpuspan_trace handle, struct gs_trace **trace)
{
    *trace = gs_program_trace(handle);
    if (!*trace)
        return fail_for_no_trace();
    if (!(*trace)->has_overlay)
        return fail_for_memory();
    gs_mutex_lock(&(*trace)->recording_lock);
    gs_trace_drain(*trace);
    return GPUSPAN_OK;
}

gpuspan_status gpuspan_keep_frames(gpuspan_trace handle, uint32_t count)
{
    GS_KEEP_ERRNO;
    if (count < 1 || count > GS_MAX_KEPT_FRAMES)
        return fail(GPUSPAN_ERROR_ARGUMENT, "can keep from 1 to %d frames", GS_MAX_KEPT_FRAMES);
    struct gs_trace *trace;
    gpuspan_status status = lock_frames(handle, &trace);
    if (status)
        return status;
    if (!gs_overlay_keep(&trace->overlay, count))
        status = fail_for_memory();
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
    gs_overlay_clear(&trace->overlay);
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
        return fail(GPUSPAN_ERROR_ARGUMENT, "there is no place for the tree");
    *tree = &empty_tree;
    struct gs_trace *trace;
    gpuspan_status status = lock_frames(handle, &trace);
    if (status)
        return status;
    const gpuspan_tree *read = gs_overlay_read(&trace->overlay);
    gs_mutex_unlock(&trace->recording_lock);
    if (!read)
        return fail_for_memory();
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
        return fail(GPUSPAN_ERROR_ARGUMENT, "unknown tool: %d", (int)tool);
    /* Look for tools now, or the first zone would do that later and undo this call. */
    gs_listeners();
    const char *obstacle = is_wanted ? gs_forward_connect(tool) : NULL;
    if (obstacle)
        return fail(GPUSPAN_ERROR_NOT_ALLOWED, "%s", obstacle);
    gs_listeners_set(1U << tool, is_wanted);
    return GPUSPAN_OK;
}
