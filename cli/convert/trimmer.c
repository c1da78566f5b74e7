#include "cli/convert/trimmer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/intern.h"
#include "base/os/system.h"
#include "base/store.h"
#include "cli/common/messages.h"
#include "cli/common/units.h"
#include "model/event_copy.h"
#include "model/format/lanes.h"

/* Past this, a begin is passed on at once, and its zone is kept wherever it ends. */
#define MAX_HELD_BYTES ((size_t)32 << 20)

/* What is kept of one process. Either range is empty if its first is past its last. */
struct window {
    uint64_t first_ns;
    uint64_t last_ns;
    struct gs_frame_range frames; /* These are kept whole. */
    struct track *tracks;
};

struct open_span {
    struct gs_event_copy *held; /* This is NULL once it is passed on or left out. */
    bool is_kept;
    uint64_t async_id;
};

typedef GS_ARRAY(struct open_span) open_spans;

struct track {
    const struct gs_track *track;
    struct track *next; /* This is of the same process. */
    open_spans zones;   /* The outermost is first. */
    uint64_t too_deep;
    open_spans async_spans;
    bool has_earlier_value; /* A counter had a value before the window. */
    double earlier_value;
};

struct gs_trimmer {
    struct gs_trim trim;
    uint64_t start_ns;

    /* The first pass learns these. */
    GS_ARRAY(struct window) windows; /* They go by the number of the process. */
    struct gs_frame_range frames_seen;
    uint64_t end_ns;
    bool has_match;

    gs_event_taker *take;
    void *context;
    GS_STORE(struct track) tracks; /* They go by index. */
    size_t held_bytes;
};

struct gs_trimmer *gs_trimmer_create(const struct gs_trim *trim, uint64_t start_ns,
                                     gs_event_taker *take, void *context)
{
    struct gs_trimmer *trimmer = malloc(sizeof *trimmer);
    if (trimmer)
        *trimmer = (struct gs_trimmer){*trim, start_ns, .frames_seen = {UINT64_MAX, 0},
                                       .take = take, .context = context};
    return trimmer;
}

static void finish_open_spans(open_spans *list)
{
    GS_ARRAY_FOR_EACH (open, list)
        free(open->held);
    GS_ARRAY_FINISH(list);
}

static void finish_track(void *value)
{
    struct track *track = value;
    finish_open_spans(&track->zones);
    finish_open_spans(&track->async_spans);
}

void gs_trimmer_destroy(struct gs_trimmer *trimmer)
{
    if (!trimmer)
        return;
    GS_STORE_FINISH(&trimmer->tracks, finish_track);
    GS_ARRAY_FINISH(&trimmer->windows);
    free(trimmer);
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static void widen(uint64_t *first, uint64_t *last, uint64_t from, uint64_t to)
{
    *first = gs_min(*first, from);
    *last = gs_max(*last, to);
}

/* Trimming by frames learns each process's times, and trimming by time learns its frames. */
static struct window asked_for(const struct gs_trimmer *trimmer)
{
    const struct gs_trim *trim = &trimmer->trim;
    if (trim->by_frames)
        return (struct window){UINT64_MAX, 0, trim->frames};
    return (struct window){add_saturating(trimmer->start_ns, trim->from_ns),
                           add_saturating(trimmer->start_ns, trim->to_ns - 1),
                           {UINT64_MAX, 0}};
}

/* Returns NULL if memory ran out. */
static struct window *window_of(struct gs_trimmer *trimmer, const struct gs_mapped_process *process)
{
    while (trimmer->windows.count <= process->number)
        if (!GS_ARRAY_APPEND(&trimmer->windows, asked_for(trimmer)))
            return NULL;
    return &trimmer->windows.items[process->number];
}

static uint64_t frame_of(const struct gs_event *event)
{
    return gs_event_has_work(event) ? event->work.frame : gs_arg_number(event, "frame");
}

static bool holds_frame(const struct window *window, uint64_t frame)
{
    return frame != GS_NONE && frame >= window->frames.first && frame <= window->frames.last;
}

static bool holds_time(const struct window *window, uint64_t time_ns)
{
    return time_ns >= window->first_ns && time_ns <= window->last_ns;
}

static uint64_t last_ns_of(const struct gs_event *event)
{
    bool has_length = event->kind == GS_EVENT_SPAN && event->end_ns > event->start_ns;
    return has_length ? event->end_ns - 1 : event->start_ns;
}

static void learn_times(struct gs_trimmer *trimmer, struct window *window,
                        const struct gs_event *event)
{
    /* The frame after the last present has no span, but it has submits. */
    bool is_on_the_host =
        event->category == GS_CATEGORY_FRAME || event->category == GS_CATEGORY_CPU_SUBMIT;
    uint64_t frame = is_on_the_host || gs_event_has_work(event) ? frame_of(event) : GS_NONE;
    if (frame == GS_NONE)
        return;
    widen(&trimmer->frames_seen.first, &trimmer->frames_seen.last, frame, frame);
    if (!holds_frame(window, frame))
        return;
    trimmer->has_match = true;
    if (is_on_the_host)
        widen(&window->first_ns, &window->last_ns, event->start_ns, last_ns_of(event));
}

static void learn_frames(struct gs_trimmer *trimmer, struct window *window,
                         const struct gs_event *event)
{
    trimmer->end_ns = gs_max(trimmer->end_ns, event->start_ns);
    if (!holds_time(window, event->start_ns))
        return;
    trimmer->has_match = true;
    uint64_t frame = event->category == GS_CATEGORY_FRAME ? frame_of(event) : GS_NONE;
    if (frame != GS_NONE && holds_time(window, last_ns_of(event)))
        widen(&window->frames.first, &window->frames.last, frame, frame);
}

bool gs_trimmer_learn(struct gs_trimmer *trimmer, const struct gs_event *event)
{
    struct window *window = window_of(trimmer, gs_mapped_process_of(event));
    if (window && event->kind != GS_EVENT_RECORD && event->kind != GS_EVENT_TRACK_NAME)
        (trimmer->trim.by_frames ? learn_times : learn_frames)(trimmer, window, event);
    return window;
}

bool gs_trimmer_check(const struct gs_trimmer *trimmer)
{
    if (trimmer->has_match)
        return true;
    if (!trimmer->trim.by_frames)
        gs_say("no event starts in the time that --from and --to give; the last starts at %s",
               GS_TIME_TEXT(gs_saturating_sub(trimmer->end_ns, trimmer->start_ns)));
    else if (trimmer->frames_seen.first <= trimmer->frames_seen.last)
        gs_say("--frames matches nothing: the trace's frames are from %" PRIu64 " to %" PRIu64,
               trimmer->frames_seen.first, trimmer->frames_seen.last);
    else
        gs_say("the trace has no frames: trim it with --from and --to");
    return false;
}

/* This is for a span or an instant. */
static bool is_in_window(const struct gs_trimmer *trimmer, const struct gs_event *event,
                         const struct window *window)
{
    uint64_t frame = frame_of(event);
    if (holds_frame(window, frame))
        return true;
    /* With its span, a frame that is kept in part would pass for a quick one. */
    if (event->category == GS_CATEGORY_FRAME && frame != GS_NONE)
        return false;
    if (trimmer->trim.by_frames && (frame != GS_NONE || gs_event_has_work(event)))
        return false;
    return holds_time(window, event->start_ns);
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

const char *gs_trim_notice(const struct gs_trim *trim)
{
    const char *first = gs_intern_format("time from %.9g s", (double)trim->from_ns / GS_NS_PER_S);
    const char *last = gs_intern_format("%.9g s", (double)trim->to_ns / GS_NS_PER_S);
    if (trim->by_frames) {
        first = gs_intern_format("frames from %" PRIu64, trim->frames.first);
        last = gs_intern_format("%" PRIu64, trim->frames.last);
    }
    bool is_open = (trim->by_frames ? trim->frames.last : trim->to_ns) == UINT64_MAX;
    return gs_intern_format("the trace was trimmed to the %s to %s; its counts of dropped and "
                            "untimed work are those of the whole run",
                            first, is_open ? "the end" : last);
}

static void settle(struct gs_trimmer *trimmer, struct open_span *open, bool is_kept)
{
    if (!open->held)
        return;
    open->is_kept = is_kept;
    if (is_kept)
        trimmer->take(trimmer->context, &open->held->event);
    trimmer->held_bytes -= open->held->size;
    free(open->held);
    open->held = NULL;
}

static void keep_all(struct gs_trimmer *trimmer, open_spans *list)
{
    GS_ARRAY_FOR_EACH (open, list)
        settle(trimmer, open, true);
}

static bool begin(struct gs_trimmer *trimmer, open_spans *list, const struct gs_event *event,
                  const struct window *window)
{
    struct open_span *open = GS_ARRAY_PUSH(list);
    if (!open)
        return false;
    *open = (struct open_span){.async_id = event->async_id};
    if (event->start_ns > window->last_ns)
        return true;
    if (event->start_ns < window->first_ns && trimmer->held_bytes < MAX_HELD_BYTES) {
        open->held = gs_event_copy_create(event);
        trimmer->held_bytes += open->held ? open->held->size : 0;
        return open->held != NULL;
    }
    if (event->kind == GS_EVENT_BEGIN)
        keep_all(trimmer, list);
    open->is_kept = true;
    trimmer->take(trimmer->context, event);
    return true;
}

static void end(struct gs_trimmer *trimmer, open_spans *list, struct open_span *open,
                const struct gs_event *event, const struct window *window)
{
    bool reaches_window = event->start_ns > window->first_ns;
    if (reaches_window && open->held && event->kind == GS_EVENT_END)
        keep_all(trimmer, list);
    settle(trimmer, open, reaches_window);
    if (open->is_kept)
        trimmer->take(trimmer->context, event);
    *open = list->items[--list->count];
}

/* What no format can hold counts as dropped, as it would without trimming. */
static bool refuse(const struct gs_event *event, const struct window *window)
{
    if (holds_time(window, event->start_ns))
        gs_mapped_process_of(event)->new_losses[GS_LOSS_INVALID]++;
    return true;
}

static bool add_zone_event(struct gs_trimmer *trimmer, struct track *track,
                           const struct gs_event *event, const struct window *window)
{
    open_spans *zones = &track->zones;
    if (event->kind == GS_EVENT_BEGIN && zones->count < GS_MAX_NESTING)
        return begin(trimmer, zones, event, window);
    if (event->kind == GS_EVENT_BEGIN || track->too_deep > 0) {
        track->too_deep += event->kind == GS_EVENT_BEGIN ? 1 : UINT64_MAX;
        return refuse(event, window);
    }
    if (zones->count == 0)
        return refuse(event, window);
    end(trimmer, zones, &zones->items[zones->count - 1], event, window);
    return true;
}

static bool add_async_event(struct gs_trimmer *trimmer, struct track *track,
                            const struct gs_event *event, const struct window *window)
{
    open_spans *spans = &track->async_spans;
    struct open_span *open = NULL;
    GS_ARRAY_FOR_EACH (candidate, spans)
        if (candidate->async_id == event->async_id)
            open = candidate;
    if (event->kind == GS_EVENT_ASYNC_BEGIN)
        return !open && spans->count < GS_MAX_LANES ? begin(trimmer, spans, event, window)
                                                    : refuse(event, window);
    if (!open)
        return refuse(event, window);
    if (event->kind == GS_EVENT_ASYNC_END) {
        end(trimmer, spans, open, event, window);
    } else if (holds_time(window, event->start_ns)) {
        settle(trimmer, open, true);
        if (open->is_kept)
            trimmer->take(trimmer->context, event);
    }
    return true;
}

/* A counter keeps its value, so the window starts with the last one before it. */
static void pass_earlier_value(struct gs_trimmer *trimmer, struct track *track,
                               const struct window *window)
{
    if (track->has_earlier_value)
        trimmer->take(trimmer->context, &(struct gs_event){.kind = GS_EVENT_COUNTER,
                                                           .track = track->track,
                                                           .start_ns = window->first_ns,
                                                           .value = track->earlier_value,
                                                           .work = GS_NO_WORK});
    track->has_earlier_value = false;
}

static void add_counter(struct gs_trimmer *trimmer, struct track *track,
                        const struct gs_event *event, const struct window *window)
{
    if (event->start_ns > window->last_ns)
        return;
    if (event->start_ns < window->first_ns) {
        track->has_earlier_value = true;
        track->earlier_value = event->value;
        return;
    }
    track->has_earlier_value &= event->start_ns > window->first_ns;
    pass_earlier_value(trimmer, track, window);
    trimmer->take(trimmer->context, event);
}

bool gs_trimmer_add(struct gs_trimmer *trimmer, const struct gs_event *event)
{
    struct window *window = window_of(trimmer, gs_mapped_process_of(event));
    struct track *track = GS_STORE_GET(&trimmer->tracks, event->track->index);
    if (!window || !track)
        return false;
    if (!track->track) {
        *track = (struct track){event->track, window->tracks};
        window->tracks = track;
    }
    switch (event->kind) {
    case GS_EVENT_BEGIN:
    case GS_EVENT_END:
        return add_zone_event(trimmer, track, event, window);
    case GS_EVENT_ASYNC_BEGIN:
    case GS_EVENT_ASYNC_STEP:
    case GS_EVENT_ASYNC_END:
        return add_async_event(trimmer, track, event, window);
    case GS_EVENT_COUNTER:
        add_counter(trimmer, track, event, window);
        return true;
    case GS_EVENT_SPAN:
    case GS_EVENT_INSTANT:
        if (!is_in_window(trimmer, event, window))
            return true;
        keep_all(trimmer, &track->zones);
        break;
    default:
        break;
    }
    trimmer->take(trimmer->context, event);
    return true;
}

void gs_trimmer_end_process(struct gs_trimmer *trimmer, const struct gs_mapped_process *process)
{
    const struct window *window = window_of(trimmer, process);
    if (!window || process->last_ns < window->first_ns)
        return;
    for (struct track *track = window->tracks; track; track = track->next) {
        keep_all(trimmer, &track->zones);
        keep_all(trimmer, &track->async_spans);
        pass_earlier_value(trimmer, track, window);
    }
}
