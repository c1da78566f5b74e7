#include "cuda/cupti/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/os/system.h"
#include "cuda/cupti/library.h"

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
    uint64_t measured_ns = 0;
    uint64_t error_ns = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before_ns = gs_now_ns();
        uint64_t cupti_ns = 0;
        CUptiResult result = gs_cupti_clock_read(&cupti_ns);
        uint64_t half_ns = (gs_now_ns() - before_ns) / 2;
        if (result != CUPTI_SUCCESS)
            return result;
        if (half_ns < error_ns) {
            error_ns = half_ns;
            measured_ns = before_ns + half_ns - cupti_ns;
        }
    }
    if ((uint64_t)llabs((int64_t)(measured_ns - offset_ns)) > error_ns + TOLERANCE_NS)
        offset_ns = measured_ns;
    return CUPTI_SUCCESS;
}

uint64_t gs_cupti_host_ns(uint64_t record_ns)
{
    return record_ns ? record_ns + offset_ns : 0;
}
