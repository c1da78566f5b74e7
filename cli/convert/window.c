#include "cli/convert/window.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/event_facts.h"
#include "base/os/system.h"
#include "cli/common/messages.h"
#include "cli/common/units.h"

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static void widen(uint64_t *first, uint64_t *last, uint64_t from, uint64_t to)
{
    *first = from < *first ? from : *first;
    *last = to > *last ? to : *last;
}

/* A process's frames tell its times, or its times the frames. */
static struct gs_stretch_kept asked_for(const struct gs_windows *windows)
{
    const struct gs_trim *trim = &windows->trim;
    if (trim->by_frames)
        return (struct gs_stretch_kept){UINT64_MAX, 0, trim->frames};
    return (struct gs_stretch_kept){add_saturating(windows->start_ns, trim->from_ns),
                                    add_saturating(windows->start_ns, trim->to_ns - 1),
                                    {UINT64_MAX, 0}};
}

static uint64_t frame_of(const struct gs_event *event)
{
    return gs_event_has_work(event) ? event->work.frame : gs_arg_number(event, "frame");
}

static bool holds_frame(const struct gs_stretch_kept *window, uint64_t frame)
{
    return frame != GS_NONE && frame >= window->frames.first && frame <= window->frames.last;
}

static bool holds_time(const struct gs_stretch_kept *window, uint64_t time_ns)
{
    return time_ns >= window->first_ns && time_ns <= window->last_ns;
}

static uint64_t last_ns_of(const struct gs_event *event)
{
    bool has_length = event->kind == GS_EVENT_SPAN && event->end_ns > event->start_ns;
    return has_length ? event->end_ns - 1 : event->start_ns;
}

static void learn_times(struct gs_windows *windows, struct gs_stretch_kept *window,
                        const struct gs_event *event)
{
    /* The frame after the last present has no span, but it has submits. */
    bool is_on_the_host =
        event->category == GS_CATEGORY_FRAME || event->category == GS_CATEGORY_CPU_SUBMIT;
    uint64_t frame = is_on_the_host || gs_event_has_work(event) ? frame_of(event) : GS_NONE;
    if (frame == GS_NONE)
        return;
    if (!windows->has_frames)
        windows->frames_seen = (struct gs_frame_range){frame, frame};
    windows->has_frames = true;
    widen(&windows->frames_seen.first, &windows->frames_seen.last, frame, frame);
    if (!holds_frame(window, frame))
        return;
    windows->has_match = true;
    if (is_on_the_host)
        widen(&window->first_ns, &window->last_ns, event->start_ns, last_ns_of(event));
}

static void learn_frames(struct gs_windows *windows, struct gs_stretch_kept *window,
                         const struct gs_event *event)
{
    if (event->start_ns > windows->end_ns)
        windows->end_ns = event->start_ns;
    if (!holds_time(window, event->start_ns))
        return;
    windows->has_match = true;
    uint64_t frame = event->category == GS_CATEGORY_FRAME ? frame_of(event) : GS_NONE;
    if (frame != GS_NONE && holds_time(window, last_ns_of(event)))
        widen(&window->frames.first, &window->frames.last, frame, frame);
}

bool gs_windows_learn(struct gs_windows *windows, const struct gs_event *event)
{
    uint32_t number = gs_member_of(event)->number;
    while (windows->by_member.count <= number) {
        struct gs_stretch_kept *added = GS_ARRAY_PUSH(&windows->by_member);
        if (!added)
            return false;
        *added = asked_for(windows);
    }
    if (event->kind == GS_EVENT_RECORD || event->kind == GS_EVENT_TRACK_NAME)
        return true;
    if (windows->trim.by_frames)
        learn_times(windows, &windows->by_member.items[number], event);
    else
        learn_frames(windows, &windows->by_member.items[number], event);
    return true;
}

bool gs_windows_check(const struct gs_windows *windows)
{
    char length[GS_UNIT_TEXT_SIZE];
    uint64_t end_ns = windows->end_ns > windows->start_ns ? windows->end_ns : windows->start_ns;
    if (windows->has_match)
        return true;
    if (!windows->trim.by_frames)
        gs_say("no event starts in the time that --from and --to give; the last starts at %s",
               gs_format_time(end_ns - windows->start_ns, length));
    else if (windows->has_frames)
        gs_say("--frames matches nothing: the trace's frames are from %" PRIu64 " to %" PRIu64,
               windows->frames_seen.first, windows->frames_seen.last);
    else
        gs_say("the trace has no frames: trim it with --from and --to");
    return false;
}

struct gs_stretch_kept gs_window_of(const struct gs_windows *windows,
                                    const struct gs_member *member)
{
    return member->number < windows->by_member.count ? windows->by_member.items[member->number]
                                                     : asked_for(windows);
}

bool gs_windows_keep(const struct gs_windows *windows, const struct gs_event *event)
{
    struct gs_stretch_kept window = gs_window_of(windows, gs_member_of(event));
    uint64_t frame = frame_of(event);
    if (holds_frame(&window, frame))
        return true;
    /* With its span, a frame that is kept in part would pass for a quick one. */
    if (event->category == GS_CATEGORY_FRAME && frame != GS_NONE)
        return false;
    if (windows->trim.by_frames && (frame != GS_NONE || gs_event_has_work(event)))
        return false;
    return holds_time(&window, event->start_ns);
}

struct gs_window_text gs_trim_window_text(const struct gs_trim *trim, const char *before)
{
    struct gs_window_text window = {0};
    if (*before)
        snprintf(window.text, sizeof window.text, "%.400s, then", before);
    if (trim->by_frames)
        gs_window_text_add_frames(&window, trim->frames);
    if (!trim->by_frames && (trim->from_ns || trim->to_ns == UINT64_MAX))
        gs_window_text_add_time(&window, "from", trim->from_ns);
    if (!trim->by_frames && trim->to_ns != UINT64_MAX)
        gs_window_text_add_time(&window, "to", trim->to_ns);
    return window;
}

const char *gs_trim_notice(const struct gs_trim *trim, char text[GS_TRIM_NOTICE_SIZE])
{
    char first[48];
    char last[48] = "the end";
    if (trim->by_frames) {
        snprintf(first, sizeof first, "frames from %" PRIu64, trim->frames.first);
        if (trim->frames.last != UINT64_MAX)
            snprintf(last, sizeof last, "%" PRIu64, trim->frames.last);
    } else {
        snprintf(first, sizeof first, "time from %.9g s", (double)trim->from_ns / GS_NS_PER_S);
        if (trim->to_ns != UINT64_MAX)
            snprintf(last, sizeof last, "%.9g s", (double)trim->to_ns / GS_NS_PER_S);
    }
    snprintf(text, GS_TRIM_NOTICE_SIZE,
             "the trace was trimmed to the %s to %s; its counts of dropped and untimed work are "
             "those of the whole run",
             first, last);
    return text;
}
