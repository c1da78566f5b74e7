#include "cuda/cupti/subscription.h"

#include "base/os/library.h"
#include "cuda/code/kernels.h"
#include "cuda/cupti/calls.h"
#include "cuda/cupti/collect.h"
#include "cuda/cupti/library.h"
#include "cuda/cupti/modules.h"
#include "cuda/cupti/other_tools.h"
#include "cuda/pairs/for_cupti.h"
#include "cuda/session.h"

/* Our constructor and cuInit each run once, and the second needs the first to have returned. */
static bool is_subscribing;
static bool is_injected;

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        gs_cupti_on_graph_node();
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        gs_cuda_context_is_ending(resource->context);
        gs_cupti_forget_fault(resource->context);
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    GS_KEEP_ERRNO;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
#if CUPTI_API_VERSION >= 22
    if (domain == CUPTI_CB_DOMAIN_STATE)
        gs_cupti_on_fatal_error(((const CUpti_StateData *)data)->notification.message);
#endif
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || !gs_cupti_on_call(id, data))
        gs_cupti_on_module_callback(domain, id, data);
}

/* An older CUPTI refuses the callbacks that it doesn't have. */
static void enable(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    (void)gs_cupti.cuptiEnableCallback(1, gs_cupti.subscriber, domain, id);
}

static void enable_callbacks(void)
{
    enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    for (size_t i = 0; i < gs_cupti_module_callback_count; i++)
        enable(gs_cupti_module_callbacks[i].domain, gs_cupti_module_callbacks[i].id);
    if (!gs_cuda_has_activity_records)
        return;
    enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
#if CUPTI_API_VERSION >= 22
    enable(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
#endif
    gs_cupti_watch_calls(true);
}

static const char *subscribe(void)
{
    static bool has_subscribed;
    if (has_subscribed)
        return gs_cupti.subscriber ? NULL : "another profiler has taken CUPTI";
    gs_cuda_kernels_start();
    is_subscribing = true;
    const char *why_not = gs_cupti_open(on_callback);
    is_subscribing = false;
    has_subscribed = !why_not;
    return why_not;
}

static void begin_watching(void)
{
    if (!gs_cupti.subscriber)
        return;
    enable_callbacks();
    gs_cupti_watch_other_tools(enable_callbacks);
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

const char *gs_cupti_watch_code(void)
{
    GS_KEEP_ERRNO;
    const char *why_not = subscribe();
    if (is_injected)
        trace_activity();
    else
        begin_watching();
    return why_not;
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
