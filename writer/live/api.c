#include "writer/front_end/api.h"
#include "base/log.h"

#include "writer/live/exit.h"
#include "writer/live/publish.h"
#include "writer/live/traces.h"
#include "writer/zones/events.h"
#include "writer/zones/zones.h"

static struct gs_trace *open_trace(enum gs_api api)
{
    return gs_traces_open_main(api);
}

static bool is_open(void)
{
    return gs_traces_find(GPUSPAN_MAIN) != NULL;
}

/* The file has its end record, and at exit there may be no thread to bring that up to date. */
static void tell_of_missing_thread(struct gs_trace *trace)
{
    static const char text[] = "can't start a thread; a device is not traced";
    gs_warn("%s", text);
    gs_trace_record(trace, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
    gs_trace_flush(trace);
}

static bool add_source(struct gs_trace *trace, struct gs_work_source *source)
{
    if (trace->is_inherited)
        return false;
    gs_exit_add_drain();
    bool is_added = gs_trace_add_source(trace, source);
    if (!is_added)
        GS_ONCE(tell_of_missing_thread(trace));
    return is_added;
}

static void remove_source(struct gs_trace *trace, struct gs_work_source *source)
{
    if (trace->is_inherited)
        return;
    gs_collector_remove(&trace->collector, source);
    gs_trace_flush(trace);
}

static void wake(struct gs_trace *trace)
{
    if (!trace->is_inherited)
        gs_collector_wake(&trace->collector);
}

static const struct gs_options *options(const struct gs_trace *trace)
{
    return &trace->options;
}

static uint64_t number_submits(struct gs_trace *trace, uint64_t count)
{
    uint64_t first = atomic_fetch_add_explicit(&trace->submit_count, count, memory_order_relaxed);
    /* Drivers make C++ statics at their first use, long after the device, and our polling must stop
     * before exit destroys them. So move ahead again whenever the count doubles. */
    if ((first ^ (first + count)) > first)
        gs_exit_add_drain();
    return first;
}

static enum gs_window_state window(const struct gs_trace *trace, uint64_t in_frame)
{
    return trace->is_inherited ? GS_WINDOW_OVER : gs_window_state(&trace->window, in_frame);
}

static enum gs_window_state window_at(const struct gs_trace *trace, uint64_t in_frame,
                                      uint64_t time_ns)
{
    return trace->is_inherited ? GS_WINDOW_OVER
                               : gs_window_state_at(&trace->window, in_frame, time_ns);
}

static void set_profiler_range(struct gs_trace *trace, bool is_inside)
{
    if (is_inside)
        trace->openings.has_had_range = true;
    if (trace->options.profiler_range)
        gs_window_shut(&trace->window, GS_SHUT_BY_PROFILER_RANGE, !is_inside);
}

static bool ends_frames(const struct gs_trace *trace, enum gs_frame_mark mark)
{
    return mark >= trace->frames.mark;
}

static void note_device_loss(struct gs_trace *trace)
{
    trace->has_lost_a_device = true;
}

const struct gs_writer_api *gpuspan_writer_api(uint32_t version)
{
    static const struct gs_writer_api api = {
        .open = open_trace,
        .is_open = is_open,
        .options = options,
        .track = gs_trace_track,
        .thread_track = gs_thread_track,
        .write_blocking = gs_trace_write,
        .write_nonblocking = gs_thread_post,
        .write_record_nonblocking = gs_trace_record,
        .count_loss = gs_trace_count_loss,
        .flush_blocking = gs_trace_flush,
        .add_source = add_source,
        .remove_source = remove_source,
        .wake = wake,
        .number_submits = number_submits,
        .frame = gs_trace_frame,
        .end_frame = gs_frames_mark,
        .ends_frames = ends_frames,
        .window = window,
        .window_at = window_at,
        .set_profiler_range = set_profiler_range,
        .note_device_loss = note_device_loss,
        .zone_path = gs_zones_path,
        .begin_zone = gs_zones_begin_copied,
        .end_zone = gs_zones_end_copied,
        .write_marker_nonblocking = gs_events_tell,
        .name_thread = gs_thread_name_by_id,
    };
    return version == GS_WRITER_API_VERSION ? &api : NULL;
}
