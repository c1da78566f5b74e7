#include "tests/support/environment.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "tests/support/files.h"

#define SUPPRESSIONS(name) \
    "print_suppressions=0:suppressions='" GS_SOURCE_DIR "/tests/support/sanitizers/" name ".supp'"

static const char *display_variable;

static const char *stack_prefix(void)
{
    if (gs_test_stack() == GS_STACK_SYSTEM)
        return "/usr";
    if (!*GS_NEW_VULKAN_PREFIX)
        gs_test_skip("the Vulkan 1.4 stack (GPUSPAN_NEW_VULKAN_PREFIX)");
    return GS_NEW_VULKAN_PREFIX;
}

const char *gs_validation_manifest_folder(void)
{
    return gs_test_format("%s/share/vulkan/explicit_layer.d", stack_prefix());
}

static const char *lavapipe_manifest(void)
{
    struct utsname system;
    uname(&system);
    const char *stem = gs_test_format("%s/share/vulkan/icd.d/lvp_icd", stack_prefix());
    const char *for_machine = gs_test_format("%s.%s.json", stem, system.machine);
    return gs_file_exists(for_machine) ? for_machine : gs_test_format("%s.json", stem);
}

static const char *const *stack_variables(void)
{
    const char *const *variables = gs_list_join(
        GS_LIST(gs_test_format("XDG_RUNTIME_DIR=%s", gs_test_scratch()),
                /* No layer or setting of the user's own. */
                "XDG_DATA_DIRS", gs_test_format("XDG_DATA_HOME=%s/.data", gs_test_scratch()),
                gs_test_format("XDG_CONFIG_HOME=%s/.config", gs_test_scratch()),
                "MESA_SHADER_CACHE_DISABLE=true"),
        gs_test_is_on_hardware()
            ? NULL
            : GS_LIST(gs_test_format("VK_DRIVER_FILES=%s", lavapipe_manifest())));
    if (gs_test_stack() == GS_STACK_SYSTEM)
        return variables;
    return gs_list_join(variables,
                        GS_LIST(gs_test_format("XDG_DATA_DIRS=%s/share", stack_prefix())));
}

static const char *new_opencl_prefix(void)
{
    if (!*GS_NEW_OPENCL_PREFIX)
        gs_test_skip("PoCL 7 (GPUSPAN_NEW_OPENCL_PREFIX)");
    return GS_NEW_OPENCL_PREFIX;
}

static bool is_on_nvidia_loader(enum gs_opencl_way way)
{
    return way == GS_OPENCL_PLAIN_NVIDIA || way == GS_OPENCL_SHIM_NVIDIA;
}

const char *gs_opencl_loader_folder(enum gs_opencl_way way)
{
    if (is_on_nvidia_loader(way)) {
        const char *folder =
            gs_file_glob(gs_test_is_on_hardware() ? GS_BUILD_DIR "/nvidia-opencl"
                                                  : GS_NVIDIA_OPENCL_PREFIX "/targets/*/lib")[0];
        if (!folder)
            gs_test_skip("NVIDIA's OpenCL loader (GPUSPAN_NVIDIA_OPENCL_PREFIX)");
        return folder;
    }
    return gs_test_stack() == GS_STACK_NEW ? gs_test_format("%s/lib", new_opencl_prefix())
                                           : dirname(gs_test_format(GS_SYSTEM_OPENCL_LOADER));
}

static const char *const *opencl_variables(enum gs_opencl_way way)
{
    const char *vendors = "OCL_ICD_VENDORS=" GS_BUILD_DIR "/tests/opencl-vendors/";
    if (gs_test_stack() == GS_STACK_NEW)
        vendors =
            way ? gs_test_format("OCL_ICD_VENDORS=%s/etc/OpenCL/vendors/", new_opencl_prefix())
                : "OCL_ICD_VENDORS=/nonexistent/";
    if (gs_test_is_on_hardware())
        vendors = NULL;
    /* PoCL takes seconds to compile a kernel that it has not seen. */
    /* PoCL can't find a program's headers in a cache whose path has a space. */
    const char *cache = strchr(GS_BUILD_DIR, ' ') ? gs_test_format("%s/.pocl", gs_test_scratch())
                                                  : GS_BUILD_DIR "/tests/pocl-cache";
    return gs_list_join(GS_LIST(gs_test_format("POCL_CACHE_DIR=%s", cache), vendors),
                        way == GS_OPENCL_LAYER ? GS_LIST("OPENCL_LAYERS=" GS_OPENCL_LAYER_FILE)
                                               : NULL);
}

static const char *const *library_path_variables(enum gs_opencl_way way)
{
    bool is_new = gs_test_stack() == GS_STACK_NEW;
    const char *path = "";
    if (way == GS_OPENCL_SHIM || way == GS_OPENCL_SHIM_NVIDIA)
        path = ":" GS_OPENCL_SHIM_DIR;
    if (is_on_nvidia_loader(way) || (way && is_new))
        path = gs_test_format("%s:%s", path, gs_opencl_loader_folder(way));
    /* Beside the loader, this brings the libstdc++ without which validation fails to load. */
    if (is_new)
        path = gs_test_format("%s:%s/lib", path, stack_prefix());
    if (gs_test_is_on_hardware() && getenv("LD_LIBRARY_PATH"))
        path = gs_test_format("%s:%s", path, getenv("LD_LIBRARY_PATH"));
    return *path ? gs_list_join(GS_LIST(gs_test_format("LD_LIBRARY_PATH=%s", path + 1)), NULL)
                 : NULL;
}

static const char *const *validation_variables(void)
{
    const char *synchronization =
        gs_test_stack() == GS_STACK_NEW
            ? "VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true"
            : "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT";
    return gs_list_join(GS_LIST("VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation", synchronization),
                        NULL);
}

static void stop_display(void *server)
{
    /* On SIGTERM it removes its socket. */
    kill(gs_process_pid(server), SIGTERM);
    gs_process_wait(server);
    display_variable = NULL;
}

/* One X server per test, on a number that it picks itself, so that tests can run side by side. */
static const char *const *display_variables(void)
{
    if (!display_variable) {
        struct gs_process *server =
            GS_START(.argv = GS_LIST("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                                     "-screen", "0", "640x480x24"),
                     .env = GS_LIST("LD_LIBRARY_PATH", "LD_PRELOAD"), .timeout_s = 3600);
        const char *number = gs_process_await_line(server);
        gs_test_defer(stop_display, server);
        display_variable = gs_test_format("DISPLAY=:%s", number);
    }
    return gs_list_join(GS_LIST(display_variable), NULL);
}

/* LD_PRELOAD splits at spaces, so such a path goes by a descriptor that this process keeps open. */
static const char *preload_path(const char *path, int *descriptor)
{
    if (!strchr(path, ' '))
        return path;
    if (*descriptor < 0)
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return gs_test_format("/proc/%d/fd/%d", getpid(), *descriptor);
}

static const char *keep_loaded_path(void)
{
    static int descriptor = -1;
    return preload_path(GS_TEST_LIB_DIR "/libkeep_loaded.so", &descriptor);
}

const char *gs_test_clock_variable(void)
{
    static int descriptor = -1;
    const char *clock = preload_path(GS_TEST_LIB_DIR "/libjumping_clock.so", &descriptor);
    return *GS_SANITIZER_RUNTIME ? gs_test_format("LD_PRELOAD=%s:%s", keep_loaded_path(), clock)
                                 : gs_test_format("LD_PRELOAD=%s", clock);
}

static const char *const *sanitizer_variables(const struct gs_command *command)
{
    if (!*GS_SANITIZER_RUNTIME)
        return NULL;
    const char *preload = gs_test_format("LD_PRELOAD=%s", keep_loaded_path());
    const char *const *variables =
        GS_LIST(preload, "ASAN_OPTIONS=verify_asan_link_order=0:intercept_tls_get_addr=0",
                "LSAN_OPTIONS=" SUPPRESSIONS("leaks"),
                "TSAN_OPTIONS=atexit_sleep_ms=100:" SUPPRESSIONS("threads"),
                "UBSAN_OPTIONS=print_stacktrace=1");
    /* A suppression matches any frame, and the program's are above all of ours. With stacks cut to
     * malloc and its caller, naming the program hides its own leaks alone. */
    const char *const *for_foreign = GS_LIST(
        gs_test_format("%s:%s", preload, GS_SANITIZER_RUNTIME),
        "ASAN_OPTIONS=verify_asan_link_order=0:intercept_tls_get_addr=0:malloc_context_size=2");
    return gs_list_join(variables, command->foreign ? for_foreign : NULL);
}

static bool is_changed_later(const char *const *entry)
{
    size_t length = strcspn(*entry, "=");
    for (const char *const *later = entry + 1; *later; later++)
        if (strcspn(*later, "=") == length && strncmp(*later, *entry, length) == 0)
            return true;
    return false;
}

const char *const *gs_command_environment(const struct gs_command *command)
{
    const char *const *changes = gs_list_join((const char *const *)environ, stack_variables());
    changes = gs_list_join(changes, opencl_variables(command->opencl));
    changes = gs_list_join(changes, library_path_variables(command->opencl));
    if (command->validate && !gs_test_is_on_hardware())
        changes = gs_list_join(changes, validation_variables());
    if (command->display)
        changes = gs_list_join(changes, display_variables());
    changes = gs_list_join(changes, sanitizer_variables(command));
    changes = gs_list_join(changes, command->env);

    const char **environment = gs_test_alloc((gs_list_count(changes) + 1) * sizeof(*environment));
    size_t count = 0;
    for (const char *const *entry = changes; *entry; entry++)
        if (strchr(*entry, '=') && !is_changed_later(entry))
            environment[count++] = *entry;
    return environment;
}
