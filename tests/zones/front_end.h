/* For scenarios that also play a front end. */
#ifndef GPUSPAN_TESTS_ZONES_FRONT_END_H
#define GPUSPAN_TESTS_ZONES_FRONT_END_H

#include "writer/front_end/api.h"

static inline const struct gs_writer_api *writer(void)
{
    return gpuspan_writer_api(GS_WRITER_API_VERSION);
}

static inline struct gs_trace *main_trace(void)
{
    return writer()->open(GS_API_NVTX);
}

#endif
