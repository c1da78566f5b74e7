/* The CUPTI that we hold the subscription of. We never finalise or unload it. */
#ifndef GPUSPAN_CUDA_CUPTI_LIBRARY_H
#define GPUSPAN_CUDA_CUPTI_LIBRARY_H

#include <stdatomic.h>
#include <stdbool.h>

#include "cuda/cupti/multi_subscriber.h"

#define GS_CUPTI_FUNCTIONS(X)                 \
    X(cuptiActivityDisable)                   \
    X(cuptiActivityEnable)                    \
    X(cuptiActivityFlushAll)                  \
    X(cuptiActivityGetNextRecord)             \
    X(cuptiActivityGetNumDroppedRecords)      \
    X(cuptiActivityRegisterCallbacks)         \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiActivitySetAttribute)              \
    X(cuptiEnableCallback)                    \
    X(cuptiFinalize)                          \
    X(cuptiGetResultString)                   \
    X(cuptiGetTimestamp)                      \
    X(cuptiGetVersion)                        \
    X(cuptiSubscribe)                         \
    X(cuptiUnsubscribe)

/* None needs a context. */
#define GS_CUPTI_DRIVER_FUNCTIONS(X) X(cuDriverGetVersion) X(cuDeviceGetName) X(cuGetErrorName)

struct gs_cupti {
#define GS_CUPTI_MEMBER(name) __typeof__(name) *(name);
    GS_CUPTI_FUNCTIONS(GS_CUPTI_MEMBER)
    GS_CUPTI_DRIVER_FUNCTIONS(GS_CUPTI_MEMBER)
#undef GS_CUPTI_MEMBER
#define GS_CUPTI_V2_MEMBER(name, parameters) CUptiResult(*name) parameters; // NOLINT
    GS_CUPTI_V2_FUNCTIONS(GS_CUPTI_V2_MEMBER)                               /* each may be NULL */
#undef GS_CUPTI_V2_MEMBER
    _Atomic(CUpti_SubscriberHandle) subscriber;
    atomic_bool is_shared; /* the subscription allows others, and needs the _v2 calls */
    uint32_t version;      /* 18 to 28 in CUDA 12; 130001 */
    int driver_version;    /* 13000 */
};

extern struct gs_cupti gs_cupti;

/* Finds CUPTI and subscribes. Returns NULL, or why it could not and what would help. */
const char *gs_cupti_open(CUpti_CallbackFunc callback);

/* In the way that allows no other subscriber, but allows the calls without _v2. */
CUptiResult gs_cupti_subscribe_alone(void);
void gs_cupti_unsubscribe(void);

const char *gs_cupti_result_name(CUptiResult result);

#endif
