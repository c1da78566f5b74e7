#include "writer/live/trigger.h"

#include "base/log.h"
#include "writer/live/trace.h"

/* So soon it ends after the collector, and no longer keeps a finished program alive. */
#define PATIENCE_NS (100 * GS_NS_PER_MS)

/* Returns whether the file needs watching. */
static bool look(struct gs_trace *trace)
{
    struct gs_trigger *trigger = &trace->trigger;
    gs_mutex_lock(&trigger->lock);
    bool shuts_window = trigger->shuts_window;
    bool is_there = shuts_window && gs_path_exists(trace->options.trigger);
    if (is_there && !trigger->is_there)
        gs_openings_add(&trace->openings, gs_now_ns());
    trigger->is_there = is_there;
    gs_window_shut(&trace->window, GS_SHUT_BY_TRIGGER, shuts_window && !is_there);
    gs_mutex_unlock(&trigger->lock);
    return shuts_window && trace->collector.has_sources;
}

static void say_that_it_is_slow(void)
{
    GS_WARN_ONCE("can't watch the folder of the --trigger file, so it takes up to 10 ms to act");
}

static void *run_thread(void *argument)
{
    struct gs_trace *trace = argument;
    struct gs_trigger *trigger = &trace->trigger;
    bool is_armed;
    while ((is_armed = gs_folder_watch_arm(&trigger->watch, trace->options.trigger)) && look(trace))
        gs_folder_watch_wait(&trigger->watch, PATIENCE_NS);
    gs_folder_watch_close(&trigger->watch);
    /* After a refusal, no other thread is started. */
    if (is_armed)
        trigger->has_thread = false;
    else
        say_that_it_is_slow();
    return NULL;
}

void gs_trigger_start(struct gs_trace *trace)
{
    struct gs_trigger *trigger = &trace->trigger;
    gs_mutex_lock(&trigger->lock);
    trigger->shuts_window =
        trace->options.trigger[0] && !gs_options_keep_history(&trace->recording.options);
    trigger->is_there = false;
    gs_openings_start(&trace->openings, &trace->recording.options, trigger->shuts_window);
    gs_mutex_unlock(&trigger->lock);
    gs_trigger_look(trace);
}

void gs_trigger_look(struct gs_trace *trace)
{
    if (trace->options.trigger[0] && look(trace) &&
        !atomic_exchange(&trace->trigger.has_thread, true) &&
        !gs_thread_start("gpuspan-trigger", run_thread, trace))
        say_that_it_is_slow();
}
