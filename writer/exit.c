#include "writer/exit.h"

#include "base/log.h"
#include "base/order.h"
#include "writer/program/zones.h"

/* Work that is still running at exit gets this long to finish. */
#define DRAIN_NS (3 * GS_NS_PER_S)
/* Then the output may stall once, and a large backlog must be encoded. */
#define EXIT_NS (DRAIN_NS + GS_OUTPUT_STALL_NS + 3 * GS_NS_PER_S)
#define MAX_EXIT_HANDLERS 256

static struct {
    atomic_uint handler_count;
    _Atomic uint64_t drained_mark;
    uint64_t drain_deadline_ns; /* one for all the drains of an exit */
    atomic_bool is_stuck;
} process;

GS_IN_FORKED_CHILD(start_afresh)
{
    process.drained_mark = 0;
    process.drain_deadline_ns = 0;
}

/* The step runs on a thread of its own, since a program may call exit from a signal handler that
 * has interrupted us with a lock held. */
static void run_at_exit(void *(*step)(void *argument), void *argument)
{
    if (!process.is_stuck && !gs_thread_run_bounded(step, argument, EXIT_NS)) {
        process.is_stuck = true;
        gs_warn("could not finish the trace at exit; it is incomplete");
    }
}

static void *drain(void *argument)
{
    struct gs_trace *trace = argument;
    if (!process.drain_deadline_ns)
        process.drain_deadline_ns = gs_now_ns() + DRAIN_NS;
    gs_collector_drain(&trace->collector, process.drain_deadline_ns);
    gs_trace_flush(trace);
    return NULL;
}

/* It drains a second time only if the program's own exit handlers have submitted more. */
static void drain_at_exit(void)
{
    struct gs_trace *trace = gs_traces[0];
    if (!trace || !trace->collector.has_sources)
        return;
    uint64_t mark = trace->submit_count + 1;
    if (atomic_exchange(&process.drained_mark, mark) == mark || process.is_stuck)
        return;
    uint64_t start_ns = gs_now_ns();
    run_at_exit(drain, trace);
    /* If there was no thread for that, polls would go on while the driver shuts down. */
    uint64_t taken_ns = gs_now_ns() - start_ns;
    if (process.is_stuck)
        gs_collector_halt(&trace->collector, gs_saturating_sub(EXIT_NS, taken_ns));
}

void gs_exit_add_drain(void)
{
    GS_KEEP_ERRNO;
    gs_before_main_thread_exits(drain_at_exit);
    if (process.handler_count++ < MAX_EXIT_HANDLERS && atexit(drain_at_exit) != 0)
        GS_WARN_ONCE("can't add an exit handler; work still running at exit will be untimed");
}

static void *finish(void *exiting_thread)
{
    for (size_t slot = 0; slot < GS_MAX_TRACES; slot++) {
        struct gs_trace *trace = gs_traces[slot];
        if (!trace)
            continue;
        gs_cut_zones_short(exiting_thread, trace);
        gs_trace_finish_at_exit(trace);
    }
    return NULL;
}

/* The program's own exit handlers may run after ours and still use the GPU, so the end record waits
 * until here. Drivers may be gone by now. No other trace starts before the main one. */
__attribute__((destructor)) static void finish_at_exit(void)
{
    if (gs_traces[0])
        run_at_exit(finish, gs_this_thread);
}
