#include "writer/live/openings.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/log.h"
#include "model/output_path.h"
#include "model/window_text.h"
#include "writer/live/trace.h"

#define REASON_SIZE 160

void gs_openings_start(struct gs_openings *openings, const struct gs_options *options,
                       bool has_trigger)
{
    bool is_limited = gs_options_limit_window(options);
    openings->needs_events = is_limited;
    openings->is_judged = !is_limited;
    openings->has_trigger = has_trigger;
    openings->has_gpu_work = openings->has_zones = false;
    openings->count = 0;
    memset(openings->has_work, 0, sizeof openings->has_work);
}

void gs_openings_add(struct gs_openings *openings, uint64_t now_ns)
{
    if (openings->count == GS_MAX_OPENINGS)
        return;
    openings->starts_ns[openings->count] = now_ns;
    openings->count++;
}

static void note_work(struct gs_trace *trace, bool is_gpu_work, uint64_t time_ns)
{
    struct gs_openings *openings = &trace->openings;
    openings->has_gpu_work |= is_gpu_work;
    openings->has_zones |= !is_gpu_work;
    openings->needs_events = openings->has_trigger || !openings->has_gpu_work;
    unsigned after = openings->count;
    while (after > 1 && openings->starts_ns[after - 1] > time_ns)
        after--;
    if (after > 0 && (is_gpu_work || !trace->has_gpu_api))
        openings->has_work[after - 1] = true;
}

__attribute__((noinline)) void gs_openings_note_event(struct gs_trace *trace,
                                                      const struct gs_event *event)
{
    if (event->kind >= GS_EVENT_TRACK_NAME || event->kind == GS_EVENT_END ||
        event->kind == GS_EVENT_ASYNC_END)
        return;
    if (event->track->kind == GS_TRACK_QUEUE || event->category == GS_CATEGORY_CPU_SUBMIT)
        note_work(trace, true, event->start_ns);
    else if (event->category == GS_CATEGORY_CPU_ZONE || event->category == GS_CATEGORY_OTHER)
        note_work(trace, false, event->start_ns);
}

void gs_openings_note_loss(struct gs_trace *trace, enum gs_loss loss)
{
    /* A span is seen before it is filtered. Only a zone is not. */
    if (trace->openings.needs_events)
        note_work(trace, gs_loss_kind(loss) == GS_LOSS_KIND_UNTIMED, UINT64_MAX);
}

static const char *likely_reason(const struct gs_trace *trace, char text[REASON_SIZE])
{
    const struct gs_openings *openings = &trace->openings;
    const struct gs_options *options = &trace->options;
    uint64_t frame = gs_trace_frame(trace) & ~GS_BETWEEN_FRAMES;
    if (options->frames.first > frame && frame == 0)
        return "; a program that never presents has no frames without frame marks or --frame-zone";
    if (options->frames.first > frame) {
        (void)snprintf(text, REASON_SIZE, "; it got only as far as frame %" PRIu64, frame);
        return text;
    }
    if (gs_now_ns() < trace->window.opens_ns)
        return "; the delay was not over yet";
    if (options->profiler_range && !openings->has_had_range)
        return "; it never called cudaProfilerStart";
    if (openings->has_trigger)
        return openings->count ? "; keep the file while the program works, for a frame at least"
                               : "; the file was never seen";
    return options->duration_ns != UINT64_MAX ? "; the time counts from the start of the process"
                                              : "";
}

static void tell(struct gs_trace *trace, const char *text)
{
    /* The launcher says it from the part, a moment later. */
    if (!trace->wanted_path || !gs_path_names_part(trace->wanted_path))
        gs_warn("%s", text);
    gs_recording_take(&trace->recording, &(struct gs_event){
                                             .kind = GS_EVENT_RECORD,
                                             .track = gs_process_track(&trace->tracks),
                                             .name = GS_RECORD_NOTICE,
                                             .start_ns = gs_now_ns(),
                                             .args = &GS_TEXT_ARG("text", text),
                                             .arg_count = 1,
                                         });
}

void gs_openings_judge(struct gs_trace *trace)
{
    struct gs_openings *openings = &trace->openings;
    if (openings->is_judged || !trace->recording.has_file)
        return;
    openings->is_judged = true;
    openings->needs_events = false;
    unsigned count = openings->count;
    unsigned empty = 0;
    for (unsigned i = 0; i < count; i++)
        empty += !openings->has_work[i];

    const char *work = trace->has_gpu_api ? "GPU work" : "work";
    struct gs_window_text window = {0};
    gs_window_text_add_options(&window, &trace->options);
    char reason[REASON_SIZE];
    char text[sizeof window.text + sizeof trace->program + 2 * sizeof reason];
    if (!openings->has_gpu_work && (trace->has_gpu_api || !openings->has_zones))
        (void)snprintf(text, sizeof text, "the window (%s) caught no %s of %s%s", window.text, work,
                       trace->program, likely_reason(trace, reason));
    else if (empty > 0)
        (void)snprintf(text, sizeof text,
                       "the window (%s) caught no %s of %s in %u of the %u times that the file "
                       "was there",
                       window.text, work, trace->program, empty, count);
    else
        return;
    tell(trace, text);
}
