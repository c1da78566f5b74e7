#include "cuda/pairs/start.h"

#include <stdlib.h>

#include "cuda/code/kernels.h"
#include "cuda/cupti/subscription.h"
#include "cuda/link/call.h"

atomic_bool gs_cuda_has_had_context;

static bool is_on;
static const char *why_code_is_unseen;

static void turn_on(void)
{
    GS_KEEP_ERRNO;
    is_on = true;
    gs_cuda_kernels_start();
    /* Whoever is injected, we or another tool, will subscribe. Else it must be now: modules may be
     * loaded before any call that we see. */
    const char *injection = getenv("CUDA_INJECTION64_PATH");
    if (!injection || !*injection)
        why_code_is_unseen = gs_cupti_watch_code();
}

__attribute__((constructor)) static void turn_on_if_wanted(void)
{
    if (gs_options_enabled() && gs_session_is_allowed())
        turn_on();
}

static void turn_on_if_trace_is_open(void)
{
    /* Not gs_session_connect, which would warn a program that nobody means to trace. */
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

struct gs_trace *gs_cuda_start(void)
{
    struct gs_trace *trace = gs_session_trace();
    if (!gs_cuda_has_had_context && !atomic_exchange(&gs_cuda_has_had_context, true) && trace &&
        why_code_is_unseen && !gs_cuda_has_activity_records)
        gs_warn("kernels are hashed by name, not by machine code: %s", why_code_is_unseen);
    return trace;
}
