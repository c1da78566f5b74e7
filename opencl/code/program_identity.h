/* What a program was made from, and the hashes of its kernels. Always the inputs: a driver's binary
 * changes with every fresh cache. docs/opencl.md gives the bytes.
 * All that these functions return is kept, and NULL if there was no room or an input was NULL. */
#ifndef GPUSPAN_OPENCL_CODE_PROGRAM_IDENTITY_H
#define GPUSPAN_OPENCL_CODE_PROGRAM_IDENTITY_H

#include "model/named_shader.h"

/* From the most telling to the least. */
enum gs_cl_code_kind {
    GS_CL_SOURCE,
    GS_CL_IL,
    GS_CL_BUILT_IN,
    GS_CL_BINARY,
};

struct gs_cl_constant {
    uint64_t id;
    uint64_t value_hash;
};

/* Its members are wide enough to leave no padding. */
struct gs_cl_program {
    uint64_t code_hash;
    uint64_t recipe;     /* over all else that its last build depended on */
    uint64_t kind;       /* enum gs_cl_code_kind */
    uint64_t is_settled; /* it came as the binary of a program that we know, whose recipe holds */
    uint64_t constant_count;
    struct gs_cl_constant constants[]; /* by id */
};

/* A header of a compilation, with its name, or an input of a link, without. */
struct gs_cl_input {
    const struct gs_cl_program *program;
    const char *name;
};

const struct gs_cl_program *gs_cl_program_of_code(enum gs_cl_code_kind kind, uint64_t code_hash);
const struct gs_cl_program *gs_cl_program_with_constant(const struct gs_cl_program *program,
                                                        uint32_t id, const void *value,
                                                        size_t size);
const struct gs_cl_program *gs_cl_program_built(const struct gs_cl_program *program,
                                                const char *options,
                                                const struct gs_cl_input *headers, size_t count);
const struct gs_cl_program *gs_cl_program_linked(const char *options,
                                                 const struct gs_cl_input *inputs, size_t count);
const struct gs_cl_program *gs_cl_program_settled(const struct gs_cl_program *program);

/* With no hash for a NULL program. A NULL name gives the hashes of the program as a whole. */
const struct gs_named_shader *gs_cl_kernel_identity(const struct gs_cl_program *program,
                                                    const char *name);

#endif
