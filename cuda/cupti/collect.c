#include "cuda/cupti/collect.h"

#include <stdio.h>

#include "cuda/cupti/calls.h"
#include "cuda/cupti/ledger.h"
#include "cuda/cupti/library.h"
#include "cuda/cupti/timeline.h"
#include "cuda/errors.h"
#include "cuda/pairs/for_cupti.h"

#define HAND_OVER_NS (2 * GS_NS_PER_S)
/* A flush holds up launches, and costs each tool that shares CUPTI a buffer. With a poll every
 * 10 ms, this is as rare as it can be for finished work to reach the file within 100 ms. */
#define FLUSH_PERIOD_NS (70 * GS_NS_PER_MS)
/* Sooner in a flood of launches, while their notes are still kept. */
#define MAX_UNFLUSHED_NOTES (1 << 14)
/* Stands for the context of a thread that has none current. */
#define UNKNOWN_CONTEXT ((CUcontext)&faulted_context)

atomic_bool gs_cupti_is_taken;

static struct gs_trace *trace;
static atomic_bool is_cupti_gone;
static atomic_bool is_exiting;
static _Atomic(CUcontext) faulted_context;
static _Atomic(CUresult) new_fault;
static atomic_bool is_fault_written;

/* Of the ledger, the timeline and these. */
static struct gs_mutex collect_lock = GS_MUTEX_INIT;
static bool is_stopped;
static bool is_abandoned;
static struct gs_cupti_balance balance;
static uint64_t flushed_ns;
static uint64_t flushed_notes;

static struct {
    struct gs_mutex lock;
    struct gs_condition served_changed;
    uint64_t asked;
    uint64_t served;
    uint64_t given_up;     /* the last that was not served in time */
    _Atomic uint64_t mark; /* of the notes, when nothing was left to hand over */
} hand_over = {.lock = GS_MUTEX_INIT};

static void flush(bool is_forced)
{
    flushed_ns = gs_now_ns();
    flushed_notes = gs_cupti_notes_added();
    if (!is_cupti_gone)
        gs_cupti_records_flush(is_forced);
}

static bool is_flush_due(void)
{
    uint64_t new_notes = gs_cupti_notes_added() - flushed_notes;
    bool may_have_records = new_notes || balance.awaits_kernels || gs_cupti_records_are_pending();
    return new_notes >= MAX_UNFLUSHED_NOTES ||
           (may_have_records && gs_now_ns() - flushed_ns >= FLUSH_PERIOD_NS);
}

static void settle(enum gs_loss loss)
{
    /* A forced flush takes the times from another subscriber's running work too. */
    flush(!gs_cupti.is_shared || gs_cupti_records_are_pending());
    gs_cupti_ledger_settle(trace, loss);
}

static void report_fault(CUresult fault)
{
    /* Work that the fault has ended would hold back its buffer for ever. */
    settle(GS_LOSS_DEVICE_LOST);
    const char *name = NULL;
    gs_cupti.cuGetErrorName(fault, &name);
    gs_notice(trace, "%s: a CUDA device failed; the trace names the work that was pending",
              name ? name : "an unknown error");
    gs_writer->note_device_loss(trace);
}

static void collect(bool is_asked)
{
    CUresult fault = atomic_exchange(&new_fault, CUDA_SUCCESS);
    if (fault)
        report_fault(fault);
    /* Until the first launch, cuInit may still be running. */
    else if (is_exiting || (gs_cupti_notes_added() && (is_asked || is_flush_due())))
        flush(false);
    balance = gs_cupti_ledger_update(trace);
    gs_cupti_timeline_record_devices(trace);
}

static void stop_if_window_is_over(void)
{
    if (is_stopped || is_cupti_gone || balance.has_open_calls || !gs_cupti_notes_added() ||
        gs_window_now(trace) != GS_WINDOW_OVER)
        return;
    is_stopped = true;
    gs_cupti_records_stop();
    gs_cupti_watch_calls(false);
}

static void *serve(void *unused)
{
    gs_mutex_lock(&hand_over.lock);
    uint64_t asked = hand_over.asked;
    bool is_asked = asked > hand_over.served;
    gs_mutex_unlock(&hand_over.lock);

    gs_mutex_lock(&collect_lock);
    if (!is_abandoned) {
        collect(is_asked);
        stop_if_window_is_over();
    }
    gs_mutex_unlock(&collect_lock);

    gs_mutex_lock(&hand_over.lock);
    if (hand_over.served < asked)
        hand_over.served = asked;
    gs_condition_broadcast(&hand_over.served_changed);
    gs_mutex_unlock(&hand_over.lock);
    return unused;
}

static bool poll_source(struct gs_work_source *source)
{
    (void)source;
    serve(NULL);
    return true;
}

static bool is_settled(struct gs_work_source *source)
{
    (void)source;
    gs_mutex_lock(&collect_lock);
    bool is_awaiting =
        balance.has_open_calls || balance.awaits_kernels || gs_cupti_records_are_pending();
    gs_mutex_unlock(&collect_lock);
    return !is_awaiting;
}

static bool is_work_running(void)
{
    bool may_be_wanted =
        balance.awaits_kernels || hand_over.mark != gs_cupti_notes_mark() || gs_is_recording(trace);
    return !is_cupti_gone && may_be_wanted && gs_cupti_records_are_pending();
}

static void drain(struct gs_work_source *source, uint64_t deadline_ns)
{
    (void)source;
    is_exiting = true;
    uint64_t mark = gs_cupti_notes_mark();
    for (bool is_done = false; !is_done;) {
        serve(NULL);
        gs_mutex_lock(&collect_lock);
        bool is_running = is_work_running();
        is_done = !is_running || gs_now_ns() >= deadline_ns;
        if (is_done) {
            settle(is_running          ? GS_LOSS_UNFINISHED
                   : gs_cupti_is_taken ? GS_LOSS_OTHER_TOOL
                                       : GS_LOSS_UNAVAILABLE);
            gs_cupti_timeline_record_devices(trace);
        }
        gs_mutex_unlock(&collect_lock);
        if (!is_done)
            gs_sleep(GS_NS_PER_MS);
    }
    /* The runtime releases its contexts later, perhaps after CUPTI's own exit handlers. That must
     * not be a reason to call CUPTI. */
    hand_over.mark = mark;
}

static void abandon(struct gs_work_source *source)
{
    (void)source;
    is_exiting = true;
    if (!gs_mutex_lock_within(&collect_lock, HAND_OVER_NS))
        return;
    is_abandoned = true;
    gs_cupti_ledger_settle(trace, GS_LOSS_UNFINISHED);
    gs_mutex_unlock(&collect_lock);
}

const char *gs_cupti_collect_start(struct gs_trace *of_trace)
{
    static struct gs_work_source source = {poll_source, drain, abandon, is_settled, NULL};
    trace = of_trace;
    gs_condition_init(&hand_over.served_changed);
    CUptiResult result = gs_cupti_records_start();
    if (result != CUPTI_SUCCESS) {
        static char why[160];
        (void)snprintf(why, sizeof why, "CUPTI gives no activity records here (%s)",
                       gs_cupti_result_name(result));
        return why;
    }
    if (gs_writer->add_source(trace, &source))
        return NULL;
    gs_cupti_records_stop();
    return "no thread could be started";
}

/* After a wait in vain there is no other until the collector has caught up. */
static void wait_for_collector(void)
{
    gs_mutex_lock(&hand_over.lock);
    bool is_in_time = hand_over.served >= hand_over.given_up;
    uint64_t asked = ++hand_over.asked;
    gs_mutex_unlock(&hand_over.lock);
    if (is_in_time && is_exiting)
        is_in_time = gs_thread_run_bounded(serve, NULL, HAND_OVER_NS);
    else
        gs_writer->wake(trace);

    uint64_t deadline_ns = gs_now_ns() + HAND_OVER_NS;
    gs_mutex_lock(&hand_over.lock);
    while (is_in_time && hand_over.served < asked) {
        uint64_t now_ns = gs_now_ns();
        is_in_time = now_ns < deadline_ns;
        if (is_in_time)
            gs_condition_wait(&hand_over.served_changed, &hand_over.lock, deadline_ns - now_ns);
    }
    if (!is_in_time)
        hand_over.given_up = asked;
    gs_mutex_unlock(&hand_over.lock);
    if (is_in_time)
        gs_writer->flush_blocking(trace);
}

void gs_cupti_hand_over(void)
{
    uint64_t mark = gs_cupti_notes_mark();
    if (hand_over.mark == mark) {
        /* A flush looks at the trigger, so a program can mark its own window exactly. */
        if (gs_writer->options(trace)->trigger[0])
            gs_writer->flush_blocking(trace);
        return;
    }
    wait_for_collector();
    /* With work of another device pending, there is more to come. */
    if (!gs_cupti_records_are_pending() || !gs_is_recording(trace))
        hand_over.mark = mark;
}

void gs_cupti_on_error(CUcontext context, CUresult result)
{
    /* Our own query may be the collector's, which can't wait for itself. */
    if (!gs_cuda_is_fatal(result) || gs_cuda_is_reading_events)
        return;
    CUcontext known = context ? atomic_exchange(&faulted_context, context) : NULL;
    if (!context)
        atomic_compare_exchange_strong(&faulted_context, &known, UNKNOWN_CONTEXT);
    if (!known || (context && known != context && known != UNKNOWN_CONTEXT)) {
        is_fault_written = false;
        new_fault = result;
    }
    /* Any thread that sees the error may well abort next. */
    if (!is_fault_written) {
        wait_for_collector();
        is_fault_written = !new_fault;
    }
}

void gs_cupti_forget_fault(CUcontext context)
{
    CUcontext faulted = faulted_context;
    if (faulted == context || faulted == UNKNOWN_CONTEXT)
        faulted_context = NULL;
}

bool gs_cupti_collect_stand_down(void)
{
    if (!trace || !gs_session_trace() || is_cupti_gone)
        return false;
    bool is_locked = gs_mutex_lock_within(&collect_lock, HAND_OVER_NS);
    if (is_locked && !is_abandoned) {
        gs_cupti_records_stop();
        settle(GS_LOSS_OTHER_TOOL);
    }
    gs_cupti_is_taken = is_cupti_gone = true;
    if (is_locked)
        gs_mutex_unlock(&collect_lock);
    gs_cupti_records_give_up();
    return true;
}

void gs_cupti_on_fatal_error(const char *message)
{
    if (!gs_session_trace() || atomic_exchange(&is_cupti_gone, true))
        return;
    gs_cuda_has_activity_records = false;
    gs_notice(trace,
              "CUPTI has failed; from now on CUDA is traced only in code linked with gpuspan: %s",
              message ? message : "it gave no reason");
}
