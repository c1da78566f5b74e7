#include "cuda/cupti/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/os/system.h"
#include "cuda/cupti/library.h"
#include "model/device_clock.h"

#define READINGS 4
/* An offset that changed with every reading would make neighbours overlap. */
#define TOLERANCE_NS 1000

static _Atomic uint64_t offset_ns; /* modulo 2^64 */

CUptiResult gs_cupti_clock_read(uint64_t *cupti_ns)
{
    return gs_cupti.is_shared ? gs_cupti.cuptiGetTimestamp_v2(gs_cupti.subscriber, cupti_ns)
                              : gs_cupti.cuptiGetTimestamp(cupti_ns);
}

CUptiResult gs_cupti_clock_update(void)
{
    static struct gs_device_clock clock;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before_ns = gs_now_ns();
        uint64_t cupti_ns = 0;
        CUptiResult result = gs_cupti_clock_read(&cupti_ns);
        if (result != CUPTI_SUCCESS)
            return result;
        gs_device_clock_sample(&clock, before_ns, before_ns - cupti_ns, gs_now_ns() - cupti_ns);
    }
    uint64_t error_ns = gs_device_clock_error_ns(&clock, clock.sample_ns);
    if ((uint64_t)llabs((int64_t)(clock.offset - offset_ns)) > error_ns + TOLERANCE_NS)
        offset_ns = clock.offset;
    return CUPTI_SUCCESS;
}

uint64_t gs_cupti_host_ns(uint64_t record_ns)
{
    return record_ns ? record_ns + offset_ns : 0;
}
