/* How the library starts. The driver injects it under `gpuspan run`. A linked program's wrappers
 * are on from the start under GPUSPAN=1, or from their first call if a trace is open by then. */
#include "base/os/library.h"
#include "cuda/code/kernels.h"
#include "cuda/cupti/callbacks.h"
#include "cuda/cupti/collect.h"
#include "cuda/cupti/library.h"
#include "cuda/cupti/other_tools.h"
#include "cuda/link/call.h"

static bool is_on;
/* Our constructor and cuInit each run once, and the second needs the first to have returned. */
static bool is_subscribing;
static bool is_injected;

static const char *subscribe(void)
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
    gs_cupti_watch_other_tools();
}

static void trace_activity(void)
{
    struct gs_trace *trace = gs_session_trace();
    if (!trace)
        return;
    const char *why_not = subscribe();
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
    gs_cuda_why_code_is_unseen = subscribe();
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
