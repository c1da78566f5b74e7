/* One enqueued command, from the program's call until its event has finished. */
#ifndef GPUSPAN_OPENCL_ENQUEUE_COMMAND_H
#define GPUSPAN_OPENCL_ENQUEUE_COMMAND_H

#include "opencl/code/first_call.h"
#include "opencl/hooks.h"

struct gs_cl_command {
    cl_event event; /* we hold a reference */
    const char *call;
    /* May be NULL. For a command buffer, its name lists the kernels. */
    const struct gs_named_shader *shader;
    uint64_t called_ns;
    uint64_t returned_ns;
    const char *zone;
    uint64_t frame;
    uint64_t submit;
    uint64_t serial; /* on its queue */
    uint32_t ordinal;
    uint8_t category; /* gpu.dispatch, gpu.copy, or gpu.submit for a command buffer */
    uint8_t dimensions;
    bool is_blocking;
    bool is_first_call;
    union {
        uint64_t global[GS_CL_MAX_DIMENSIONS];
        uint64_t bytes; /* or GS_NONE */
        uint64_t kernel_count;
    };
    uint32_t local[GS_CL_MAX_DIMENSIONS]; /* zeros where the driver chooses */
};

/* How many dispatches and copies go missing with it. */
static inline uint64_t gs_cl_action_count(const struct gs_cl_command *command)
{
    return command->category == GS_CATEGORY_GPU_SUBMIT ? command->kernel_count : 1;
}

#endif
