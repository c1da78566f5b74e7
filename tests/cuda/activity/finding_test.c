/* Finding CUPTI, going without it, and what the launcher sets. */
#include <dlfcn.h>
#include <string.h>

#include "cuda/cupti/library.h"
#include "tests/cuda/activity/activity.h"

#define CUDA_LIBRARY GS_LIB_DIR "/libgpuspan_cuda.so.0"
#define PACKAGES "lib/python3.12/site-packages"
#define REMEDY "pip install nvidia-cuda-cupti-cu12"

/* On a driver of CUDA 12, the machine's own toolkit of CUDA 13 is out of the way. */
static const char *const *without_cupti(const char *const *more)
{
    return gs_list_join(GS_LIST("LD_LIBRARY_PATH=" GS_SIM_DIR, "CUDA_SIM_DRIVER_VERSION=12080",
                                "CUDA_SIM_CUPTI_VERSION=26", "CUDA_HOME", "CUDA_PATH",
                                "CONDA_PREFIX", "VIRTUAL_ENV", "HOME=/nonexistent"),
                        more);
}

static const char *here(const char *path)
{
    return gs_test_format("%s/%s", gs_test_scratch(), path);
}

static const char *copy(const char *file, const char *path)
{
    GS_RUN_OK(.argv = GS_LIST("install", "-D", file, path));
    return here(path);
}

/* `variable` may be NULL, and is set to a folder whose name would be a pattern. */
static void assert_found(const char *variable, const char *place, const char *loaded)
{
    const char *path = copy(GS_SIM_CUPTI, gs_test_format("a [b]/%s", place));
    const char *setting = variable ? gs_test_format("%s=%s", variable, here("a [b]")) : NULL;
    if (loaded)
        loaded = *loaded ? copy(GS_BYSTANDER, gs_test_format("a [b]/%s", loaded)) : path;
    struct gs_result result = GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, "show", loaded),
                                        .env = without_cupti(GS_LIST(setting)));
    assert_string_equal(result.out, gs_test_format("%s\n", path));
    assert_tally(gs_trace_read(GS_TRACE_FILE), BASIC_TALLY);
    GS_RUN_OK(.argv = GS_LIST("rm", "-r", "a [b]"));
}

static void it_is_found_in_toolkits(void **state)
{
    assert_found("CUDA_HOME", "lib64/libcupti.so.12", NULL);
    assert_found("CUDA_PATH", "extras/CUPTI/lib64/libcupti.so.12", NULL);
    assert_found("CONDA_PREFIX", "targets/x86_64-linux/lib/libcupti.so.12", NULL);
    assert_found(NULL, "extras/CUPTI/lib64/libcupti.so.12", "lib64/libcudart.so.12");
}

static void it_is_found_in_wheels(void **state)
{
    const char *wheel = PACKAGES "/nvidia/cuda_cupti/lib/libcupti.so.12";
    assert_found("VIRTUAL_ENV", wheel, NULL);
    assert_found("CONDA_PREFIX", wheel, NULL);
    assert_found("HOME", ".local/" PACKAGES "/nvidia/cuda_cupti/lib/libcupti.so.12", NULL);
    assert_found(NULL, wheel, PACKAGES "/cupy/core.so");
    assert_found(NULL, "nvidia/cuda_cupti/lib/libcupti.so.12", "torch/lib/libtorch_cuda.so");
    assert_found(NULL, "cuda_cupti/lib/libcupti.so.12", "cuda_runtime/lib/libcudart.so.12");
}

static void a_loaded_copy_is_used_whatever_its_name(void **state)
{
    assert_found(NULL, "torch/lib/libcupti-1f2e3d.so.12", "");
}

static void a_program_that_has_loaded_proton_gets_protons_copy(void **state)
{
    const char *proton = PACKAGES "/triton/_C/libproton.so";
    copy(GS_SIM_CUPTI, "a [b]/" PACKAGES "/nvidia/cuda_cupti/lib/libcupti.so.12");
    assert_found(NULL, PACKAGES "/triton/backends/nvidia/lib/cupti/libcupti.so", proton);
    assert_found("TRITON_CUPTI_LIB_PATH", "libcupti.so", proton);
    assert_found(NULL, PACKAGES "/nvidia/cuda_cupti/lib/libcupti.so.12", proton);
}

static void a_venv_needs_no_activation_and_the_driver_picks_the_version(void **state)
{
    const char *older = copy(GS_SIM_CUPTI, "v/" PACKAGES "/nvidia/cuda_cupti/lib/libcupti.so.12");
    const char *newer = copy(GS_SIM_CUPTI, "v/" PACKAGES "/nvidia/cu13/lib/libcupti.so.13");
    GS_RUN_OK(.argv = GS_LIST("sh", "-c", "mkdir v/bin; ln -s \"$0\" v/bin/python", PROGRAM));
    const char *const *argv = RUN_ARGV("v/bin/python", "show");
    assert_string_equal(GS_RUN_OK(.argv = argv, .env = without_cupti(NULL)).out,
                        gs_test_format("%s\n", older));
    const char *const *env = without_cupti(GS_LIST("CUDA_SIM_DRIVER_VERSION=13010"));
    assert_string_equal(GS_RUN_OK(.argv = argv, .env = env).out, gs_test_format("%s\n", newer));
}

/* An unlinked program runs on, and a linked one is timed with event pairs. */
static void assert_goes_without(const char *const *env, const char *reason)
{
    struct gs_result result = gs_process_wait_ok(
        gs_cuda_start((struct gs_cuda_run){"basic", GS_CUDA_LAUNCHED, .env = env}));
    gs_assert_contains(strstr(result.err, "nothing was traced: "), reason);
    assert_int_equal(gs_count_occurrences(result.err, "gpuspan: CUDA is traced only in"), 1);
    assert_false(gs_file_exists(GS_TRACE_FILE));

    struct gs_trace trace =
        GS_CUDA_TRACE(.scenario = "basic", .way = GS_CUDA_LINKED_AND_LAUNCHED, .env = env).trace;
    assert_tally(trace, BASIC_TALLY);
    assert_string_equal(gs_cuda_kernels(trace, "slow").items->track->timing, "event-pair");
    gs_assert_contains(notice_of(trace), reason);
}

static void missing_is_said_with_the_remedy(void **state)
{
    assert_goes_without(without_cupti(NULL), REMEDY);
}

static void taken_is_said_with_the_remedy(void **state)
{
    assert_goes_without(GS_LIST("CUDA_SIM_CUPTI_TAKEN=1"), "is taken by another tool");
}

static void refused_records_are_said(void **state)
{
    assert_goes_without(GS_LIST("CUDA_SIM_FAIL=cuptiActivityEnable:35:0"), "no activity records");
}

static void only_versions_with_known_records_are_read(void **state)
{
    copy(GS_SIM_CUPTI, "lib/libcupti.so.12");
    const char *home = gs_test_format("CUDA_HOME=%s", gs_test_scratch());
    assert_goes_without(without_cupti(GS_LIST(home, "CUDA_SIM_CUPTI_VERSION=140000")),
                        "is not CUPTI 12 or 13");
    assert_goes_without(without_cupti(GS_LIST(home, "CUDA_SIM_CUPTI_VERSION=17")), REMEDY);
    assert_tally(LAUNCH("basic", .env = GS_LIST("CUDA_SIM_CUPTI_VERSION=130501")).trace,
                 BASIC_TALLY);
}

static void the_real_cupti_has_all_that_we_call(void **state)
{
    void *library = dlopen(GS_REAL_CUPTI, RTLD_NOW);
    assert_non_null(library);
#define ASSERT_HAS(name) assert_non_null(dlsym(library, #name));
    GS_CUPTI_FUNCTIONS(ASSERT_HAS)
}

/* It knows that the driver is none. */
static void the_real_cupti_refuses_and_the_program_runs_on(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, "show", GS_REAL_CUPTI), .env = without_cupti(NULL));
    gs_assert_contains(result.err, "would not start (CUPTI_ERROR_");
}

static void another_tool_keeps_its_injection(void **state)
{
    const char *const *argv = RUN_ARGV("printenv", "CUDA_INJECTION64_PATH");
    struct gs_result result =
        GS_RUN_OK(.argv = argv, .env = GS_LIST("CUDA_INJECTION64_PATH=/nsys/libTools.so"));
    assert_string_equal(result.out, "/nsys/libTools.so\n");
    gs_assert_contains(result.err, "names another tool, /nsys/libTools.so");
    gs_assert_contains(result.err, "kept gpuspan out");

    result =
        GS_RUN_OK(.argv = argv, .env = GS_LIST("CUDA_INJECTION64_PATH=/old/libgpuspan_cuda.so.0"));
    assert_string_equal(result.out, CUDA_LIBRARY "\n");
    gs_assert_contains(result.err, "created no Vulkan device, OpenCL queue or CUDA context");
}

static void env_injects_unless_api_leaves_cuda_out(void **state)
{
    const char *script = "eval \"$(\"$0\" env -o " GS_TRACE_FILE " --api $2)\"; \"$1\" show";
    const char *const *env = GS_LIST(GS_SIM_LIBRARY_PATH, "CUDA_INJECTION64_PATH");
    const char *const *shell = GS_LIST("sh", "-c", script, GS_GPUSPAN, PROGRAM);
    assert_string_equal(GS_RUN_OK(.argv = gs_list_join(shell, GS_LIST("opencl")), .env = env).out,
                        "");
    assert_false(gs_file_exists(GS_TRACE_FILE));
    GS_RUN_OK(.argv = gs_list_join(shell, GS_LIST("cuda")), .env = env);
    assert_tally(gs_trace_read(GS_TRACE_FILE), BASIC_TALLY);
}

static void an_injection_that_is_switched_off_loads_nothing(void **state)
{
    for (const char *const *off = GS_LIST("GPUSPAN_API=vulkan", "GPUSPAN_DISABLE=1"); *off; off++) {
        struct gs_result result =
            GS_RUN_OK(.argv = GS_LIST(PROGRAM, "show"),
                      .env = GS_LIST(GS_SIM_LIBRARY_PATH, "GPUSPAN=1",
                                     "CUDA_INJECTION64_PATH=" CUDA_LIBRARY, *off));
        assert_string_equal(result.out, "");
        assert_string_equal(result.err, "");
        assert_null(gs_file_glob("*")[0]);
    }
}

static void a_program_linked_with_another_copy_has_each_kernel_once(void **state)
{
    const char *other = copy(CUDA_LIBRARY, "other/libgpuspan_cuda.so.0");
    struct gs_trace trace =
        GS_CUDA_TRACE(.scenario = "basic",
                      .env = GS_LIST(gs_test_format("CUDA_INJECTION64_PATH=%s", other)))
            .trace;
    assert_tally(trace, BASIC_TALLY);
    assert_string_equal(gs_cuda_kernels(trace, "slow").items->track->timing, "cupti-activity");
}

static void a_build_without_cuda_says_so(void **state)
{
    GS_RUN_OK(.argv = GS_LIST("cp", "-r", GS_BUILD_DIR "/bin", GS_LIB_DIR, GS_SHARE_DIR, "."));
    GS_RUN_OK(.argv = GS_LIST("sh", "-c", "rm lib/libgpuspan_cuda.*"));
    const char *const *env = GS_LIST("CUDA_INJECTION64_PATH");
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST("bin/gpuspan", "run", "--api", "cuda", "env"), .env = env);
    gs_assert_contains(result.err, "nothing was traced: this gpuspan was built without CUDA");
    gs_assert_lacks(result.out, "CUDA_INJECTION64_PATH");
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST("bin/gpuspan", "run", "true")).err,
                       "if it uses CUDA: this gpuspan was built without CUDA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(it_is_found_in_toolkits),
        GS_TEST(it_is_found_in_wheels),
        GS_TEST(a_loaded_copy_is_used_whatever_its_name),
        GS_TEST(a_program_that_has_loaded_proton_gets_protons_copy),
        GS_TEST(a_venv_needs_no_activation_and_the_driver_picks_the_version),
        GS_TEST(missing_is_said_with_the_remedy),
        GS_TEST(taken_is_said_with_the_remedy),
        GS_TEST(refused_records_are_said),
        GS_TEST(only_versions_with_known_records_are_read),
        GS_TEST(the_real_cupti_has_all_that_we_call),
        GS_TEST(the_real_cupti_refuses_and_the_program_runs_on),
        GS_TEST(another_tool_keeps_its_injection),
        GS_TEST(env_injects_unless_api_leaves_cuda_out),
        GS_TEST(an_injection_that_is_switched_off_loads_nothing),
        GS_TEST(a_program_linked_with_another_copy_has_each_kernel_once),
        GS_TEST(a_build_without_cuda_says_so),
    };
    return GS_RUN_TESTS(tests);
}
