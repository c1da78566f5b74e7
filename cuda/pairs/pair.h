/* Two events and what lies between them, from the program's call until they have been read. */
#ifndef GPUSPAN_CUDA_PAIRS_PAIR_H
#define GPUSPAN_CUDA_PAIRS_PAIR_H

#include <cuda.h>

#include "cuda/describe.h"
#include "cuda/session.h"
#include "model/named_shader.h"

/* A range takes two pairs, since its start must be placed while anchors near it are still kept. */
enum gs_cuda_role {
    GS_CUDA_WORK,
    GS_CUDA_OPENER, /* only `start` is used. The range owns it, and then its closer */
    GS_CUDA_CLOSER, /* only `end` is used */
};

struct gs_cuda_pair {
    struct gs_cuda_pair *next;
    CUevent start;
    CUevent end;
    uint64_t life; /* of the context in which the events were made */

    enum gs_cuda_role role;
    enum gs_category category;
    bool lacks_end; /* the driver would not record it */
    bool is_first_launch;
    uint32_t ordinal;
    const char *name;
    const char *command;
    const char *labels;
    const char *zone;
    const struct gs_shader *shader;
    union {
        struct gs_cuda_shape shape;
        uint64_t bytes; /* or GS_NONE */
        struct gs_cuda_pair *opener;
        struct gs_cuda_pair *next_batch; /* in the pool */
    };
    uint64_t called_ns;
    uint64_t returned_ns;
    uint64_t frame;
    uint64_t submit;
    uint64_t flow;
    uint64_t start_ns; /* 0 until it is placed */
};

#endif
