#include "cuda/cupti/other_tools.h"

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
#define TO(ours, theirs)                                      \
    (struct gs_redirect)                                      \
    {                                                         \
        NAME(theirs), (void (*)(void))gs_cupti.theirs,        \
            (void (*)(void))(true ? (ours) : gs_cupti.theirs) \
    }
#define NAME(function) #function

void gs_cupti_watch_other_tools(void)
{
    if (subscribed_pid)
        return;
    subscribed_pid = gs_process_id();
    const struct gs_redirect redirects[] = {
        TO(subscribe, cuptiSubscribe),
        TO(subscribe_v2, cuptiSubscribe_v2),
        TO(enable, cuptiActivityEnable),
        TO(register_clock, cuptiActivityRegisterTimestampCallback),
        TO(register_buffers, cuptiActivityRegisterCallbacks),
        /* JAX reads the clock before it subscribes. */
        TO(gs_cupti_clock_read, cuptiGetTimestamp),
        TO(finalize, cuptiFinalize),
    };
    if (!gs_redirect("libcupti", redirects, GS_COUNT_OF(redirects)))
        gs_warn("CUPTI's symbols can't be changed here, so gpuspan can't make way for another "
                "profiler; leave cuda out of --api to use one");
}
