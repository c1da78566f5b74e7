/* What the hooks call: the functions below us, in the loader or the driver.
 * Any thread may use all of this, and nothing here blocks for long or needs freeing. */
#ifndef GPUSPAN_OPENCL_DISPATCH_H
#define GPUSPAN_OPENCL_DISPATCH_H

#include "base/map.h"
#include "opencl/hooks.h"
#include "writer/front_end/front_end.h"

enum gs_cl_extension {
#define GS_CL_ENUMERATOR(name, ...) GS_CL_EXTENSION_##name,
    // clang-format off
    GS_CL_EXTENSIONS(GS_CL_ENUMERATOR)
    GS_CL_EXTENSION_TRANSFERS(GS_CL_ENUMERATOR)
    GS_CL_EXTENSION_COUNT,
    // clang-format on
};

/* It tells one platform's function from another's. At most one member is set. */
struct gs_cl_owner {
    cl_platform_id platform;
    cl_command_queue queue;
    cl_context context;
};

/* An entry is NULL where the loader offered none. */
extern cl_icd_dispatch gs_cl_next;

/* Gives the driver's extension function. There is one, since we gave out its hook. */
#define GS_CL_EXTENSION(name, ...)                                                \
    ((__typeof__(&gs_cl_hook_##name))gs_cl_find_extension(GS_CL_EXTENSION_##name, \
                                                          (struct gs_cl_owner){__VA_ARGS__}))
void *gs_cl_find_extension(enum gs_cl_extension extension, struct gs_cl_owner owner);
/* Returns GS_CL_EXTENSION_COUNT for a function that we don't hook. */
enum gs_cl_extension gs_cl_extension_named(const char *name);
/* Remembers an address that a driver has given for the function. */
void gs_cl_add_extension(enum gs_cl_extension extension, void *address);
cl_platform_id gs_cl_platform_of(struct gs_cl_owner owner);

/* Changes a map from the program's handles. A NULL value, or a lack of memory, leaves the handle
 * unknown and returns false. An entry stays until its handle is given out again: objects outlive
 * their last release in ways that we can't see, and drivers reuse few addresses. */
bool gs_cl_put(struct gs_map *map, uint64_t key, const void *value);

/* Answers a clGet*Info query with these bytes. */
cl_int gs_cl_answer(const void *answer, size_t answer_size, size_t size, void *value,
                    size_t *size_out);

#endif
