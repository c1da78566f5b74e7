/* The functions of libOpenCL.so.1, each of which passes its call on. */
#include "opencl/shim/binding.h"

/* Parameters are numbered from the end, so that p1 is where an error code goes. */
#define PARAMETERS_0() void
#define PARAMETERS_1(type) __typeof__(type) p1
#define PARAMETERS_2(type, ...) __typeof__(type) p2, PARAMETERS_1(__VA_ARGS__)
#define PARAMETERS_3(type, ...) __typeof__(type) p3, PARAMETERS_2(__VA_ARGS__)
#define PARAMETERS_4(type, ...) __typeof__(type) p4, PARAMETERS_3(__VA_ARGS__)
#define PARAMETERS_5(type, ...) __typeof__(type) p5, PARAMETERS_4(__VA_ARGS__)
#define PARAMETERS_6(type, ...) __typeof__(type) p6, PARAMETERS_5(__VA_ARGS__)
#define PARAMETERS_7(type, ...) __typeof__(type) p7, PARAMETERS_6(__VA_ARGS__)
#define PARAMETERS_8(type, ...) __typeof__(type) p8, PARAMETERS_7(__VA_ARGS__)
#define PARAMETERS_9(type, ...) __typeof__(type) p9, PARAMETERS_8(__VA_ARGS__)
#define PARAMETERS_10(type, ...) __typeof__(type) p10, PARAMETERS_9(__VA_ARGS__)
#define PARAMETERS_11(type, ...) __typeof__(type) p11, PARAMETERS_10(__VA_ARGS__)
#define PARAMETERS_12(type, ...) __typeof__(type) p12, PARAMETERS_11(__VA_ARGS__)
#define PARAMETERS_13(type, ...) __typeof__(type) p13, PARAMETERS_12(__VA_ARGS__)
#define PARAMETERS_14(type, ...) __typeof__(type) p14, PARAMETERS_13(__VA_ARGS__)

#define ARGUMENTS_0
#define ARGUMENTS_1 p1
#define ARGUMENTS_2 p2, ARGUMENTS_1
#define ARGUMENTS_3 p3, ARGUMENTS_2
#define ARGUMENTS_4 p4, ARGUMENTS_3
#define ARGUMENTS_5 p5, ARGUMENTS_4
#define ARGUMENTS_6 p6, ARGUMENTS_5
#define ARGUMENTS_7 p7, ARGUMENTS_6
#define ARGUMENTS_8 p8, ARGUMENTS_7
#define ARGUMENTS_9 p9, ARGUMENTS_8
#define ARGUMENTS_10 p10, ARGUMENTS_9
#define ARGUMENTS_11 p11, ARGUMENTS_10
#define ARGUMENTS_12 p12, ARGUMENTS_11
#define ARGUMENTS_13 p13, ARGUMENTS_12
#define ARGUMENTS_14 p14, ARGUMENTS_13

/* For a function that the loader lacks, or where there is no loader. */
static void *fail_to_create(cl_int *status)
{
    if (status)
        *status = CL_INVALID_OPERATION;
    return NULL;
}

static cl_int find_no_platform(cl_uint *count)
{
    if (count)
        *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

#define FAIL_STATUS CL_INVALID_OPERATION
#define FAIL_OBJECT fail_to_create(p1)
#define FAIL_PLATFORMS find_no_platform(p1)
#define FAIL_ADDRESS NULL
#define FAIL_NOTHING (void)0

/* The headers declare some of these only under a macro, and their parameters under other names.
 * Hence the C name of our own, and the assertion that the types agree. */
#define DEFINE_EXPORT(name, entry, failure, result, count, types)                          \
    __attribute__((visibility("default")))                                                 \
    result gs_##name(PARAMETERS_##count types) __asm__(#name);                             \
    result gs_##name(PARAMETERS_##count types)                                             \
    {                                                                                      \
        __typeof__(&gs_##name) next =                                                      \
            (__typeof__(&gs_##name))gs_shim_functions(__builtin_return_address(0))->entry; \
        return next ? next(ARGUMENTS_##count) : FAIL_##failure;                            \
    }
#define FUNCTION(name, version, ...)                                                       \
    DEFINE_EXPORT(name, dispatch.name, __VA_ARGS__)                                        \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&gs_##name),                    \
                                                __typeof__(((cl_icd_dispatch *)0)->name)), \
                   #name);
#define NEWER_FUNCTION(name, version, ...) DEFINE_EXPORT(name, name, __VA_ARGS__)
#include "opencl/shim/function_list.h"
