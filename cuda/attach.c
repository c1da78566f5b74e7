/* How the library takes its subscription to CUPTI, and how it gives that up.
 *
 * The driver injects the library under `gpuspan run`. A linked program's wrappers are on from the
 * start under GPUSPAN=1, or from their first call if a trace is open by then.
 *
 * We make way for a profiler that the program starts later: torch.profiler, JAX's or Proton. CUPTI
 * does not tell us of one. It refuses a second subscriber, which makes Proton throw, and lets
 * Kineto replace our buffer callbacks while its records still go into our buffer. So the calls with
 * which a tool begins are sent to us first. */
#include "base/os/library.h"
#include "base/os/loaded_objects.h"
#include "cuda/code/kernels.h"
#include "cuda/cupti/callbacks.h"
#include "cuda/cupti/collect.h"
#include "cuda/cupti/library.h"
#include "cuda/cupti/records.h"

#define TAKEN "another profiler, such as torch.profiler, JAX's or Proton, has taken CUPTI; "
#define ADVICE ". Turn that profiler off to trace it all"

enum need {
    RECORDS, /* we keep a subscription, and so can count the launches */
    SUBSCRIPTION,
};

static struct gs_mutex lock = GS_MUTEX_INIT;
static uint32_t subscribed_pid;
static bool is_on;
/* Our constructor and cuInit each run once, and the second needs the first to have returned. */
static bool is_subscribing;
static bool is_injected;

static void report_takeover(bool was_collecting)
{
    struct gs_trace *trace = was_collecting ? gs_session_trace() : NULL;
    if (!was_collecting)
        gs_warn(TAKEN "kernels that are new from now on are hashed by name");
    if (!trace || gs_window_now(trace) == GS_WINDOW_OVER)
        return;
    if (gs_cupti.subscriber)
        gs_notice(trace, TAKEN "from now on CUDA work is counted, but not timed" ADVICE);
    else
        gs_notice(trace, TAKEN "from now on CUDA work is neither timed nor counted, except in code "
                               "linked with gpuspan" ADVICE);
    gs_writer->flush_blocking(trace);
}

static void stand_down(enum need need)
{
    bool has_stopped = gs_cupti_collect_stand_down();
    /* CUPTI refuses the calls without _v2 while there is a shared subscription. */
    if (need == SUBSCRIPTION || gs_cupti.is_shared)
        gs_cupti_unsubscribe();
    if (need == RECORDS && !gs_cupti.subscriber && gs_cupti_subscribe_alone() == CUPTI_SUCCESS)
        gs_cupti_enable_callbacks();
    if (!gs_cupti.subscriber) {
        gs_cuda_has_activity_records = false;
        gs_cuda_kernels_lose_sight_of_code();
    }
    if (has_stopped || !gs_cupti.subscriber)
        report_takeover(gs_cupti_is_taken);
}

static void make_way(enum need need)
{
    if (gs_process_id() != subscribed_pid)
        return;
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (gs_cupti.subscriber)
        stand_down(need);
}

static CUptiResult subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                             void *data)
{
    make_way(SUBSCRIPTION);
    return gs_cupti.cuptiSubscribe(subscriber, callback, data);
}

static CUptiResult subscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                                void *data, struct gs_cupti_subscriber_params *params)
{
    if (!gs_cupti.is_shared || !params || params->size < sizeof *params || !params->allows_others)
        make_way(SUBSCRIPTION);
    return gs_cupti.cuptiSubscribe_v2(subscriber, callback, data, params);
}

static CUptiResult enable(CUpti_ActivityKind kind)
{
    make_way(RECORDS);
    return gs_cupti.cuptiActivityEnable(kind);
}

static CUptiResult register_clock(CUpti_TimestampCallbackFunc read)
{
    make_way(RECORDS);
    return gs_cupti.cuptiActivityRegisterTimestampCallback(read);
}

static CUptiResult register_buffers(CUpti_BuffersCallbackRequestFunc request,
                                    CUpti_BuffersCallbackCompleteFunc complete)
{
    make_way(RECORDS);
    /* CUPTI may have asked us for a buffer since the tool's first call. */
    if (gs_process_id() == subscribed_pid)
        gs_cupti_records_give_up();
    return gs_cupti.cuptiActivityRegisterCallbacks(request, complete);
}

static CUptiResult finalize(void)
{
    /* CUPTI too does nothing while it has other subscribers, but it takes the last one left for
     * the caller. */
    if (gs_cupti.is_shared)
        return CUPTI_SUCCESS;
    make_way(SUBSCRIPTION);
    return gs_cupti.cuptiFinalize();
}

/* The compiler checks that our function has the type of theirs. */
#define TO(ours, theirs) \
#theirs, (void (*)(void))gs_cupti.theirs, (void (*)(void))(true ? (ours) : gs_cupti.theirs)

static void watch_other_tools(void)
{
    if (subscribed_pid)
        return;
    subscribed_pid = gs_process_id();
    const struct gs_redirect redirects[] = {
        {TO(subscribe, cuptiSubscribe)},
        {TO(subscribe_v2, cuptiSubscribe_v2)},
        {TO(enable, cuptiActivityEnable)},
        {TO(register_clock, cuptiActivityRegisterTimestampCallback)},
        {TO(register_buffers, cuptiActivityRegisterCallbacks)},
        /* JAX reads the clock before it subscribes. */
        {TO(gs_cupti_clock_read, cuptiGetTimestamp)},
        {TO(finalize, cuptiFinalize)},
    };
    if (!gs_redirect("libcupti", redirects, GS_COUNT_OF(redirects)))
        gs_warn("CUPTI's symbols can't be changed here, so gpuspan can't make way for another "
                "profiler; leave cuda out of --api to use one");
}

static const char *take_subscription(void)
{
    static bool has_subscribed;
    if (has_subscribed)
        return gs_cupti.subscriber ? NULL : "another profiler has taken CUPTI";
    gs_cuda_kernels_start();
    is_subscribing = true;
    const char *why_not = gs_cupti_open(gs_cupti_on_callback);
    is_subscribing = false;
    has_subscribed = !why_not;
    return why_not;
}

static void begin_watching(void)
{
    if (!gs_cupti.subscriber)
        return;
    gs_cupti_enable_callbacks();
    watch_other_tools();
}

static void trace_activity(void)
{
    struct gs_trace *trace = gs_session_trace();
    if (!trace)
        return;
    const char *why_not = take_subscription();
    if (!why_not)
        why_not = gs_cupti_collect_start(trace);
    gs_cuda_has_activity_records = !why_not;
    begin_watching();
    if (why_not) {
        gs_notice(trace, "CUDA is traced only in code linked with gpuspan: %s", why_not);
        gs_writer->flush_blocking(trace);
    }
}

/* The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names. */
__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void)
{
    GS_KEEP_ERRNO;
    /* A program may be linked with another copy of this library, whose wrappers must stand down.
     * So the copy that was loaded first does the work, even if that is this one. */
    static bool has_forwarded;
    struct gs_library *first_copy =
        has_forwarded ? NULL : gs_library_open("libgpuspan_cuda.so.0", GS_LIBRARY_IF_LOADED);
    int (*forward)(void) = NULL;
    if (first_copy)
        *(void **)&forward = gs_library_symbol(first_copy, "InitializeInjection");
    has_forwarded = true;
    if (forward)
        return forward();

    bool is_first = !is_injected;
    is_injected = true;
    /* If CUPTI itself has started the driver, our caller goes on from here. */
    if (is_first && !is_subscribing)
        trace_activity();
    return 1;
}

static void turn_on(void)
{
    GS_KEEP_ERRNO;
    is_on = true;
    gs_cuda_kernels_start();
    /* Whoever is injected will subscribe, be it we or another tool. Otherwise we must do so now,
     * since modules may be loaded before any call that we see. */
    const char *injection = getenv("CUDA_INJECTION64_PATH");
    if (injection && *injection)
        return;
    gs_cuda_why_code_is_unseen = take_subscription();
    if (is_injected)
        trace_activity();
    else
        begin_watching();
}

__attribute__((constructor)) static void turn_on_if_wanted(void)
{
    if (gs_options_enabled() && gs_session_is_allowed())
        turn_on();
}

static void turn_on_if_trace_is_open(void)
{
    /* gs_session_connect would warn a program that nobody means to trace. */
    const struct gs_writer_api *writer = gpuspan_writer_api(GS_WRITER_API_VERSION);
    if (!is_on && writer && writer->is_open() && gs_session_is_allowed())
        turn_on();
}

bool gpuspan_cuda_is_on(void)
{
    static struct gs_once once = GS_ONCE_INIT;
    gs_call_once(&once, turn_on_if_trace_is_open);
    return is_on;
}
