/* The calls with which several tools share CUPTI, from 13.3 on. They are declared here so that a
 * build with older headers uses them too. */
#ifndef GPUSPAN_CUDA_CUPTI_MULTI_SUBSCRIBER_H
#define GPUSPAN_CUDA_CUPTI_MULTI_SUBSCRIBER_H

#include <cupti.h>
#include <stddef.h>

#define GS_CUPTI_FIRST_SHARED_VERSION 130300
#define GS_CUPTI_FIRST_SHARED_DRIVER 13030

/* CUpti_SubscriberParams. Earlier versions end before `allows_others`. */
struct gs_cupti_subscriber_params {
    size_t size;
    const char *name;
    char *other_name;
    size_t other_name_size;
    uint8_t allows_others;
    uint8_t padding[7];
};

#if CUPTI_API_VERSION >= GS_CUPTI_FIRST_SHARED_VERSION
_Static_assert(offsetof(struct gs_cupti_subscriber_params, allows_others) ==
                   offsetof(CUpti_SubscriberParams, allowMultipleSubscribers),
               "CUpti_SubscriberParams has another layout");
#endif

typedef void gs_cupti_request_v2(uint8_t **buffer, size_t *size, size_t *max_records, void *info);
typedef void gs_cupti_complete_v2(uint8_t *buffer, size_t size, size_t used, void *info);

/* X(name, parameters) */
#define GS_CUPTI_V2_FUNCTIONS(X)                                                     \
    X(cuptiActivityDisable_v2, (CUpti_SubscriberHandle, CUpti_ActivityKind, void *)) \
    X(cuptiActivityEnable_v2, (CUpti_SubscriberHandle, CUpti_ActivityKind, void *))  \
    X(cuptiActivityGetNextRecord_v2,                                                 \
      (CUpti_SubscriberHandle, uint8_t *, size_t, CUpti_Activity **))                \
    X(cuptiActivityGetNumDroppedRecords_v2,                                          \
      (CUpti_SubscriberHandle, CUcontext, uint32_t, size_t *))                       \
    X(cuptiActivityRegisterCallbacks_v2,                                             \
      (CUpti_SubscriberHandle, gs_cupti_request_v2 *, gs_cupti_complete_v2 *))       \
    X(cuptiActivitySetAttribute_v2,                                                  \
      (CUpti_SubscriberHandle, CUpti_ActivityAttribute, size_t *, void *))           \
    X(cuptiGetTimestamp_v2, (CUpti_SubscriberHandle, uint64_t *))                    \
    X(cuptiSubscribe_v2,                                                             \
      (CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *, struct gs_cupti_subscriber_params *))

#endif
