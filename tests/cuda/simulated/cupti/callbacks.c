/* Subscribers, who get only the callbacks that they have enabled. From 13.3 there may be several.
 */
#include "tests/cuda/simulated/cupti/parts.h"

#define MAX_IDS 1024
_Static_assert(CUPTI_DRIVER_TRACE_CBID_SIZE <= MAX_IDS && CUPTI_RUNTIME_TRACE_CBID_SIZE <= MAX_IDS,
               "every callback has a flag");

static struct CUpti_Subscriber_st {
    atomic_bool is_taken;
    _Atomic(CUpti_CallbackFunc) callback;
    _Atomic(void *) data;
    atomic_bool is_enabled[CUPTI_CB_DOMAIN_SIZE][MAX_IDS];
} subscribers[GS_SIM_MAX_SUBSCRIBERS];
static atomic_bool is_shared;

#define FOR_EACH_SUBSCRIBER(each)                                                                  \
    for (CUpti_SubscriberHandle each = subscribers; (each) < subscribers + GS_SIM_MAX_SUBSCRIBERS; \
         (each)++) // NOLINT

static const uint32_t id_counts[CUPTI_CB_DOMAIN_SIZE] = {
    [CUPTI_CB_DOMAIN_DRIVER_API] = CUPTI_DRIVER_TRACE_CBID_SIZE,
    [CUPTI_CB_DOMAIN_RUNTIME_API] = CUPTI_RUNTIME_TRACE_CBID_SIZE,
    [CUPTI_CB_DOMAIN_RESOURCE] = CUPTI_CBID_RESOURCE_SIZE,
    [CUPTI_CB_DOMAIN_STATE] = CUPTI_CBID_STATE_SIZE,
};

static void deliver(enum gs_sim_callback kind, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *data)
{
    FOR_EACH_SUBSCRIBER (subscriber) {
        CUpti_CallbackFunc callback = subscriber->callback;
        if (callback && subscriber->is_enabled[domain][id])
            GS_SIM_CALL_BACK(kind, callback(subscriber->data, domain, id, data));
    }
}

static void on_call(struct gs_sim_call *call, CUpti_ApiCallbackSite site, int *status)
{
    bool is_wanted = false;
    FOR_EACH_SUBSCRIBER (subscriber)
        is_wanted |= GS_SIM_GET(subscriber->is_enabled[call->domain][call->id]);
    if (!is_wanted)
        return;
    call->is_watched = true;
    uint32_t context_id = gs_sim_context_id(gs_sim_thread.context);
    deliver(GS_SIM_API_CALLBACK, call->domain, call->id,
            &(CUpti_CallbackData){.callbackSite = site,
                                  .functionName = call->name,
                                  .functionParams = call->parameters,
                                  .functionReturnValue = status,
                                  .symbolName = call->symbol,
                                  .context = context_id ? gs_sim_thread.context : NULL,
                                  .contextUid = context_id,
                                  .correlationData = &call->tool_data,
                                  .correlationId = gs_sim_thread.correlation});
}

static void on_resource(CUpti_CallbackIdResource id, CUpti_ResourceData *resource)
{
    deliver(GS_SIM_RESOURCE_CALLBACK, CUPTI_CB_DOMAIN_RESOURCE, id, resource);
}

void gs_sim_attach_to_driver(void)
{
    static const struct gs_sim_tool tool = {on_call, on_resource, gs_sim_record_work};
    gs_sim_tool = &tool;
}

void gs_sim_report_fatal_error(void)
{
    CUpti_StateData state = {.notification = {CUPTI_ERROR_UNKNOWN, "a simulated fatal error"}};
    deliver(GS_SIM_RESOURCE_CALLBACK, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
    FOR_EACH_SUBSCRIBER (subscriber)
        subscriber->callback = NULL;
}

static size_t count_subscribers(void)
{
    size_t count = 0;
    FOR_EACH_SUBSCRIBER (subscriber)
        count += subscriber->is_taken;
    return count;
}

bool gs_sim_is_shared(void)
{
    return is_shared && count_subscribers() > 0;
}

static CUptiResult subscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                             void *data, bool allows_others)
{
    if (gs_sim_setting("CUDA_SIM_CUPTI_TAKEN") ||
        (count_subscribers() > 0 && !(is_shared && allows_others)))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    FOR_EACH_SUBSCRIBER (subscriber) {
        if (atomic_exchange(&subscriber->is_taken, true))
            continue;
        is_shared = allows_others;
        subscriber->data = data;
        subscriber->callback = callback;
        *handle = subscriber;
        gs_sim_attach_to_driver();
        return CUPTI_SUCCESS;
    }
    return CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    GS_SIM_ADMIT();
    return subscribe(subscriber, callback, userdata, false);
}

/* 13.3's CUpti_SubscriberParams has 40 bytes: its size first, allowMultipleSubscribers at 32. */
GS_SIM_V2(cuptiSubscribe_v2, (CUpti_SubscriberHandle * subscriber, CUpti_CallbackFunc callback,
                              void *userdata, const size_t *params))
{
    GS_SIM_ADMIT();
    bool allows_others = params && *params >= 40 && ((const uint8_t *)params)[32];
    if (allows_others &&
        (gs_sim_cupti_version() < 130300 || gs_sim_setting("CUDA_SIM_DRIVER_VERSION") < 13030))
        gs_sim_misuse("several subscribers need CUPTI 13.3 and its driver");
    return subscribe(subscriber, callback, userdata, allows_others);
}

size_t gs_sim_subscriber_index(CUpti_SubscriberHandle subscriber)
{
    FOR_EACH_SUBSCRIBER (known)
        if (known == subscriber && known->is_taken)
            return (size_t)(known - subscribers);
    gs_sim_misuse("a subscriber is used that is not subscribed");
}

static void unsubscribe(CUpti_SubscriberHandle subscriber)
{
    gs_sim_end_records(gs_sim_subscriber_index(subscriber));
    for (size_t domain = 0; domain < CUPTI_CB_DOMAIN_SIZE; domain++) {
        for (size_t id = 0; id < id_counts[domain]; id++)
            subscriber->is_enabled[domain][id] = false;
    }
    subscriber->is_taken = false;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    GS_SIM_ADMIT();
    unsubscribe(subscriber);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    GS_SIM_ADMIT();
    gs_sim_subscriber_index(subscriber);
    if (domain >= CUPTI_CB_DOMAIN_SIZE || cbid == 0 || cbid >= id_counts[domain])
        return CUPTI_ERROR_INVALID_PARAMETER;
    subscriber->is_enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

uint32_t gs_sim_cupti_version(void)
{
    uint32_t version = (uint32_t)gs_sim_setting("CUDA_SIM_CUPTI_VERSION");
    return version ? version : CUPTI_API_VERSION;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    GS_SIM_ADMIT();
    *version = gs_sim_cupti_version();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
#define NAME(code)    \
    case code:        \
        *str = #code; \
        return CUPTI_SUCCESS
    switch (result) {
        NAME(CUPTI_SUCCESS);
        NAME(CUPTI_ERROR_INVALID_PARAMETER);
        NAME(CUPTI_ERROR_INVALID_OPERATION);
        NAME(CUPTI_ERROR_OUT_OF_MEMORY);
        NAME(CUPTI_ERROR_MAX_LIMIT_REACHED);
        NAME(CUPTI_ERROR_NOT_COMPATIBLE);
        NAME(CUPTI_ERROR_NOT_INITIALIZED);
        NAME(CUPTI_ERROR_INVALID_KIND);
        NAME(CUPTI_ERROR_NOT_SUPPORTED);
        NAME(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
        NAME(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
        NAME(CUPTI_ERROR_UNKNOWN);
    default:
        *str = NULL;
        return CUPTI_ERROR_INVALID_PARAMETER;
    }
}

/* It ends a last subscriber too, whoever that is. */
CUptiResult cuptiFinalize(void)
{
    GS_SIM_ADMIT();
    if (count_subscribers() > 1)
        return CUPTI_SUCCESS;
    FOR_EACH_SUBSCRIBER (subscriber)
        if (subscriber->is_taken)
            unsubscribe(subscriber);
    gs_sim_end_records(GS_SIM_MAX_SUBSCRIBERS);
    return CUPTI_SUCCESS;
}
