/* Which launches are the process's first of their kernel, in a form that the driver compiles. */
#ifndef GPUSPAN_OPENCL_CODE_FIRST_CALL_H
#define GPUSPAN_OPENCL_CODE_FIRST_CALL_H

#include "model/named_shader.h"

#define GS_CL_MAX_DIMENSIONS 3
/* Once nearly this many have been launched, no further one is called a first call. */
#define GS_CL_MAX_FORMS (1 << 17)

/* As the program gave it: any of the three may be NULL. */
struct gs_cl_range {
    uint32_t dimensions;
    const size_t *offset;
    const size_t *global;
    const size_t *local;
};

struct gs_cl_compiler {
    uint32_t device_number;
    bool specialises; /* it compiles a kernel for each kind of range, as PoCL does for a CPU */
};

/* Remembers a launch that the driver has accepted. True if it is the first. Takes no lock. */
bool gs_cl_note_launch(const struct gs_named_shader *kernel, struct gs_cl_compiler compiler,
                       const struct gs_cl_range *range);

#endif
