#include "cuda/cupti/library.h"

#include <stdio.h>

#include "base/os/library.h"
#include "cuda/cupti/search.h"

/* cuptiGetVersion counts up to 12.9, and gives 130000 for 13.0. 12.0 gives 18. The members
 * that we read have had the same place in every record since; a new major version may move them. */
#define OLDEST_VERSION 18
#define FIRST_UNKNOWN_VERSION ((GS_CUPTI_NEWEST_MAJOR + 1) * 10000)

struct gs_cupti gs_cupti;

static CUpti_CallbackFunc subscribed_callback;
static char failure[512];

#define LOOK_UP(name) \
    has_all &= (*(void **)&gs_cupti.name = gs_library_symbol(library, #name)) != NULL;
#define LOOK_UP_V2(name, parameters) LOOK_UP(name)

const char *gs_cupti_result_name(CUptiResult result)
{
    const char *name = NULL;
    return gs_cupti.cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name ? name
                                                                                 : "unknown error";
}

static bool open_driver(void)
{
    struct gs_library *library = gs_library_open("libcuda.so.1", 0);
    if (!library)
        return false;
    bool has_all = true;
    GS_CUPTI_DRIVER_FUNCTIONS(LOOK_UP)
    return has_all && gs_cupti.cuDriverGetVersion(&gs_cupti.driver_version) == CUDA_SUCCESS;
}

static int suitable_major(void)
{
    return gs_cupti.driver_version / 1000 > GS_CUPTI_OLDEST_MAJOR ? GS_CUPTI_NEWEST_MAJOR
                                                                  : GS_CUPTI_OLDEST_MAJOR;
}

/* The first reason stays, since it is about the best copy. */
static void note_failure(const char *what, const char *why)
{
    if (!*failure)
        (void)snprintf(failure, sizeof failure,
                       "%.250s %.80s. Set CUDA_HOME to a CUDA %d toolkit, or in Python run: pip "
                       "install %s",
                       what, why, suitable_major(),
                       suitable_major() == 12 ? "nvidia-cuda-cupti-cu12"
                                              : "'nvidia-cuda-cupti<14'");
}

CUptiResult gs_cupti_subscribe_alone(void)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = gs_cupti.cuptiSubscribe(&subscriber, subscribed_callback, NULL);
    if (result == CUPTI_SUCCESS)
        gs_cupti.subscriber = subscriber;
    return result;
}

static bool subscribe_shared(struct gs_library *library)
{
    bool has_all = true;
    GS_CUPTI_V2_FUNCTIONS(LOOK_UP_V2)
    struct gs_cupti_subscriber_params params = {sizeof params, "gpuspan", .allows_others = 1};
    CUpti_SubscriberHandle subscriber = NULL;
    gs_cupti.is_shared = has_all && gs_cupti.version >= GS_CUPTI_FIRST_SHARED_VERSION &&
                         gs_cupti.driver_version >= GS_CUPTI_FIRST_SHARED_DRIVER &&
                         gs_cupti.cuptiSubscribe_v2(&subscriber, subscribed_callback, NULL,
                                                    &params) == CUPTI_SUCCESS;
    if (gs_cupti.is_shared)
        gs_cupti.subscriber = subscriber;
    return gs_cupti.is_shared;
}

void gs_cupti_unsubscribe(void)
{
    gs_cupti.is_shared = false;
    (void)gs_cupti.cuptiUnsubscribe(atomic_exchange(&gs_cupti.subscriber, NULL));
}

/* True ends the search. */
static bool try_library(const char *name)
{
    struct gs_library *library = gs_library_open(name, GS_LIBRARY_NEVER_UNLOAD);
    if (!library)
        return false;
    bool has_all = true;
    GS_CUPTI_FUNCTIONS(LOOK_UP)
    uint32_t version = 0;
    if (!has_all || gs_cupti.cuptiGetVersion(&version) != CUPTI_SUCCESS ||
        version < OLDEST_VERSION || version >= FIRST_UNKNOWN_VERSION) {
        note_failure(name, "is not CUPTI 12 or 13, whose records gpuspan can read");
        return false;
    }

    gs_cupti.version = version;
    CUptiResult result = subscribe_shared(library) ? CUPTI_SUCCESS : gs_cupti_subscribe_alone();
    if (result == CUPTI_SUCCESS) {
        *failure = '\0';
        return true;
    }
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        (void)snprintf(failure, sizeof failure,
                       "CUPTI is taken by another tool, such as nsys, ncu or Proton. Run "
                       "without that tool, or leave cuda out of --api");
        return true;
    }
    char why[80];
    (void)snprintf(why, sizeof why, "would not start (%s)", gs_cupti_result_name(result));
    note_failure(name, why);
    return false;
}

static const char *open_both(void)
{
    if (!open_driver())
        return "there is no CUDA driver";
    if (gs_cupti.driver_version / 1000 < GS_CUPTI_OLDEST_MAJOR)
        return "the driver is older than CUDA 12. Update it";
    *failure = '\0';
    gs_cupti_search(gs_cupti.driver_version / 1000, try_library);
    if (gs_cupti.subscriber)
        return NULL;
    note_failure("CUPTI", "was not found");
    return failure;
}

const char *gs_cupti_open(CUpti_CallbackFunc callback)
{
    subscribed_callback = callback;
    const char *why_not = open_both();
    /* Our misses are not the program's. */
    gs_library_take_error();
    return why_not;
}
