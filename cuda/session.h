/* What event pairs and activity records share: the one session, and which of the two times work. */
#ifndef GPUSPAN_CUDA_SESSION_H
#define GPUSPAN_CUDA_SESSION_H

#include "writer/front_end/front_end.h"

/* Set by the injection once CUPTI records every kernel. The linked wrappers then stand down. */
extern atomic_bool gs_cuda_has_activity_records;

#endif
