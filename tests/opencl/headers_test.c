/* Holds the hooks and the shim to the OpenCL headers: those that we build with, and newer ones. */
#include <string.h>

#include "opencl/hooks.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define NAME(name) " cl" #name
#define ROW_NAME(name, ...) NAME(name)

static const char hooked[] =
    GS_CL_HOOKS(NAME) GS_CL_EXTENSIONS(ROW_NAME) GS_CL_EXTENSION_TRANSFERS(ROW_NAME) " ";
static const char unrecorded[] = GS_CL_UNRECORDED(NAME) " ";

/* A hook with other parameters than the driver's function would crash the program. */
#define SAME_TYPE(name) \
    _Static_assert(     \
        __builtin_types_compatible_p(__typeof__(cl##name), __typeof__(gs_cl_hook_##name)), #name)
SAME_TYPE(EnqueueAcquireExternalMemObjectsKHR);
SAME_TYPE(EnqueueAcquireGrallocObjectsIMG);
SAME_TYPE(EnqueueGenerateMipmapIMG);
SAME_TYPE(EnqueueMemcpyINTEL);
SAME_TYPE(EnqueueMemFillINTEL);
SAME_TYPE(EnqueueMemsetINTEL);
SAME_TYPE(EnqueueMigrateMemINTEL);
SAME_TYPE(EnqueueMigrateMemObjectEXT);
SAME_TYPE(EnqueueSVMMapARM);
SAME_TYPE(EnqueueSVMMemcpyARM);
SAME_TYPE(EnqueueSVMMemFillARM);
SAME_TYPE(EnqueueSVMUnmapARM);
#ifdef cl_intel_program_scope_host_pipe
SAME_TYPE(EnqueueReadHostPipeINTEL);
SAME_TYPE(EnqueueWriteHostPipeINTEL);
#endif

static const char *header_folder(void)
{
    if (gs_test_stack() != GS_STACK_NEW)
        return BUILD_HEADERS "/CL";
    if (!*NEW_PREFIX)
        gs_test_skip("PoCL 7 (GPUSPAN_NEW_OPENCL_PREFIX)");
    return NEW_PREFIX "/include/CL";
}

/* Each function that the files declare, or name a type for, whose name matches. */
static char *functions_in(const char *files, const char *pattern)
{
    const char *script = "cat \"$0\"/$1 | grep -oE \"\\b$2\\w*\" | sed -E 's/_(fn|t)$//' | sort -u";
    return (char *)GS_RUN_OK(.argv = GS_LIST("sh", "-c", script, header_folder(), files, pattern))
        .out;
}

static void each_command_is_hooked_or_listed_with_its_reason(void **state)
{
    char *commands = functions_in("*.h", "cl(Enqueue|Command)");
    gs_assert_contains(commands, "\nclEnqueueAcquireVA_APIMediaSurfacesINTEL\n");
    assert_true(gs_count_occurrences(commands, "\n") > 60);
    for (const char *name; (name = strsep(&commands, "\n")) && *name;) {
        const char *word = gs_test_format(" %s ", name);
        if (!strstr(hooked, word) == !strstr(unrecorded, word))
            gs_test_fail("%s needs either a hook or a line in GS_CL_UNRECORDED", name);
    }
}

static void the_shim_exports_each_core_function(void **state)
{
    const char *symbols = GS_RUN_OK(.argv = GS_LIST("nm", "-D", "--defined-only",
                                                    GS_OPENCL_SHIM_DIR "/libOpenCL.so.1"))
                              .out;
    char *functions = functions_in("cl.h", "cl[A-Z]");
    assert_true(gs_count_occurrences(functions, "\n") > 100);
    for (const char *name; (name = strsep(&functions, "\n")) && *name;)
        gs_assert_contains(symbols, gs_test_format(" %s@@OPENCL_", name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(each_command_is_hooked_or_listed_with_its_reason),
        GS_TEST_BOTH_STACKS(the_shim_exports_each_core_function),
    };
    return GS_RUN_TESTS(tests);
}
