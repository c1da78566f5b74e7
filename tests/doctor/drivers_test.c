/* What doctor says of Vulkan and OpenCL drivers: sound, absent, crashing and hanging. */
#include "tests/doctor/doctor.h"
#include "tests/support/files.h"

static void assert_is_measured(yajl_val device, const char *method, const char *clock)
{
    assert_true(gs_json_bool(device, "cpu"));
    assert_int_equal(gs_json_count(device, "timings"), 1);
    assert_string_equal(gs_json_string(device, "timings.0.method"), method);
    assert_string_equal(gs_json_string(device, "timings.0.clock"), clock);
    assert_true(gs_json_number(device, "timings.0.resolution_ns") > 0);
    assert_true(gs_json_integer(device, "timings.0.empty_kernel_ns") > 0);
    int64_t p95_ns = gs_json_integer(device, "empty_pair_p95_ns");
    assert_in_range(gs_json_integer(device, "empty_pair_ns"), 1, p95_ns);
    assert_true(gs_json_integer(device, "floor_ns") >= p95_ns);
}

static void lavapipe_is_traced_every_way(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(.api = "vulkan", .env = GS_LIST(GS_MANIFESTS_ON_PATH));
    gs_assert_healthy(report, 3);
    gs_assert_contains(gs_json_string(report, GS_THE_API ".loader"), "/libvulkan.so.1");
    gs_assert_contains(gs_json_string(report, GS_THE_API ".loader_version"),
                       gs_test_stack() == GS_STACK_NEW ? "1.4." : "1.");
    gs_assert_contains(gs_json_string(report, GS_DEVICE(0) ".name"), "llvmpipe");
    gs_assert_contains(gs_json_string(report, GS_DEVICE(0) ".driver"), "Mesa");
    assert_is_measured(gs_json_get(report, GS_DEVICE(0)), "timestamp-query", "calibrated");
}

static void pocl_is_traced_every_way(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(.api = "opencl");
    gs_assert_healthy(report, 3);
    gs_assert_contains(gs_json_string(report, GS_THE_API ".loader"), "/libOpenCL.so.1");
    gs_assert_contains(gs_json_string(report, GS_DEVICE(0) ".driver"), "Portable Computing");
    assert_is_measured(gs_json_get(report, GS_DEVICE(0)), "event-profiling", "bounded");
}

static void the_jobs_of_vulkan_are_valid(void **state)
{
    gs_assert_valid(GS_RUN_OK(.argv = GS_LIST("sh", "-c", "exec \"$0\" measure 0 3>facts",
                                              GS_LIB_DIR "/gpuspan/probes/vulkan"),
                              .validate = true));
}

/* A dispatch of one group takes one tick there, and an empty pair none. */
static void a_coarse_timer_sets_the_smallest_time(void **state)
{
    const char *text =
        GS_DOCTOR_TEXT(.api = "vulkan",
                       .env = GS_LIST(GS_ON_SIMULATED_DRIVER, GS_MANIFESTS_ON_PATH,
                                      "GPUSPAN_SIM_PERIOD_NS=80", "GPUSPAN_SIM_CALIBRATION=0"));
    gs_assert_contains(text, "  device 0  gpuspan simulated device\n");
    gs_assert_contains(text, "timestamp-query: resolution 80 ns, clock bounded to within ");
    gs_assert_contains(text,
                       "an empty timestamp pair reads 0 ns (p95 0 ns): believe none below 80 ns\n");
    gs_assert_contains(text, "  ok        gpuspan run\n  ok        GPUSPAN=1\n");
    gs_assert_contains(text, "\n0 failed, 0 warnings. 'gpuspan run' traces Vulkan here.\n");
}

static void queues_without_timestamps_are_named(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(.api = "vulkan",
                                     .env = GS_LIST(GS_ON_SIMULATED_DRIVER, GS_MANIFESTS_ON_PATH,
                                                    "GPUSPAN_SIM_FAMILIES=ct:1:0,gct:1:36,t:1:0"));
    gs_assert_finding(report, GS_DEVICE(0), "warning", "queue family 0 has no timestamps, so",
                      "another family");
    assert_true(gs_json_bool(report, GS_WAY(0) ".works"));

    report = GS_DOCTOR_JSON(.api = "vulkan", .status = 1,
                            .env = GS_LIST(GS_ON_SIMULATED_DRIVER, GS_MANIFESTS_ON_PATH,
                                           "GPUSPAN_SIM_FAMILIES=gct:1:0"));
    gs_assert_finding(report, GS_DEVICE(0), "failed", "no timestamps", "another device");
}

static void a_lost_device_is_not_blamed_on_tracing(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(.api = "vulkan", .status = 1,
                                     .env = GS_LIST(GS_ON_SIMULATED_DRIVER, GS_MANIFESTS_ON_PATH,
                                                    "GPUSPAN_SIM_LOSE_AT=3"));
    gs_assert_finding(report, GS_DEVICE(0), "failed",
                      "even untraced, vkQueueSubmit gave VK_ERROR_DEVICE_LOST",
                      "Update the driver");
    assert_int_equal(gs_json_count(report, GS_THE_API ".ways"), 0);
}

static void a_machine_without_drivers_is_no_failure(void **state)
{
    const char *const *env =
        GS_LIST(gs_vulkan_drivers("libgone.so", false), "OCL_ICD_VENDORS=/nonexistent/");
    yajl_val report = GS_DOCTOR_JSON(.api = "opencl,vulkan", .env = env);
    gs_assert_finding(report, "apis.0", "absent", "libgone.so: cannot open", "VK_DRIVER_FILES");
    gs_assert_finding(report, "apis.1", "absent", "finds no driver", "OCL_ICD_VENDORS");
    gs_assert_contains(GS_DOCTOR_TEXT(.api = "opencl", .env = env), "No device was found");
}

static void a_damaged_loader_is_a_failure(void **state)
{
    gs_file_write_text("libvulkan.so.1", "cut short");
    const char *path = gs_test_format("LD_LIBRARY_PATH=%s", gs_test_scratch());
    gs_assert_finding(GS_DOCTOR_JSON(.api = "vulkan", .env = GS_LIST(path), .status = 1),
                      GS_THE_API, "failed", "libvulkan.so.1: file too short", "libvulkan1");
}

static void a_crash_is_a_finding_and_its_words_stay_text(void **state)
{
    gs_file_write_text("bad.icd", GS_BAD_DRIVER "\n");
    struct gs_doctor_run run = {
        .api = "vulkan,opencl",
        .env = GS_LIST("BAD_DRIVER=crash", gs_vulkan_drivers(GS_BAD_DRIVER, true),
                       gs_test_format("OCL_ICD_VENDORS=%s/", gs_test_scratch())),
        .status = 1};
    yajl_val report = gs_doctor_json(run);
    gs_assert_finding(report, "apis.0", "failed", "even untraced, the job crashed in vk",
                      "VK_DRIVER_FILES");
    gs_assert_finding(report, "apis.1", "failed",
                      "crashed in clGetPlatformIDs (Aborted). It printed: last \033[2J\"words\" %n",
                      "OCL_ICD_VENDORS");
    const char *text = gs_doctor_text(run);
    gs_assert_contains(text, "\\x1b[2J\"words\"");
    gs_assert_lacks(text, "\033");
    gs_assert_contains(text, "\n2 failed, 0 warnings.\n");
}

static void a_crash_under_one_way_leaves_the_others(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(.api = "vulkan", .status = 1,
                                     .env = GS_LIST("BAD_DRIVER=crash", "BAD_DRIVER_IF=GPUSPAN",
                                                    gs_vulkan_drivers(GS_BAD_DRIVER, true),
                                                    GS_MANIFESTS_ON_PATH));
    gs_assert_finding(report, GS_WAY(0), "failed", "only when traced, the job crashed",
                      "report a bug");
    assert_false(gs_json_bool(report, GS_WAY(1) ".works"));
    assert_true(gs_json_bool(report, GS_WAY(2) ".works"));
}

static void a_driver_may_print_any_amount(void **state)
{
    gs_assert_healthy(
        GS_DOCTOR_JSON(.api = "vulkan", .env = GS_LIST("BAD_DRIVER=chatter", GS_MANIFESTS_ON_PATH,
                                                       gs_vulkan_drivers(GS_BAD_DRIVER, true))),
        3);
}

static const char *const *hanging_driver(void)
{
    gs_file_write_text("pids", "");
    return gs_list_join(GS_LIST("BAD_DRIVER=hang", gs_vulkan_drivers(GS_BAD_DRIVER, true),
                                GS_MANIFESTS_ON_PATH,
                                gs_test_format("BAD_DRIVER_PIDS=%s/pids", gs_test_scratch())),
                        NULL);
}

/* On a busy machine, the time may be up before the job has reached the driver. */
static void a_hang_is_a_finding(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(.api = "vulkan", .flags = GS_LIST("--timeout", "500ms"),
                                     .env = hanging_driver(), .status = 1);
    gs_assert_finding(report, GS_THE_API, "failed", "the job was still ", "raise --timeout");
    gs_assert_contains(gs_json_string(report, GS_THE_API ".problem"), " after 500 ms");
    gs_assert_the_hung_are_gone();
}

static void ctrl_c_ends_a_job_under_the_launcher(void **state)
{
    const char *const *env = gs_list_join(hanging_driver(), GS_LIST("BAD_DRIVER_IF=GPUSPAN"));
    gs_doctor_interrupt((struct gs_doctor_run){.api = "vulkan", .env = env}, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(lavapipe_is_traced_every_way),
        GS_TEST_BOTH_STACKS(pocl_is_traced_every_way),
        GS_TEST(the_jobs_of_vulkan_are_valid),
        GS_TEST(a_coarse_timer_sets_the_smallest_time),
        GS_TEST(queues_without_timestamps_are_named),
        GS_TEST(a_lost_device_is_not_blamed_on_tracing),
        GS_TEST(a_machine_without_drivers_is_no_failure),
        GS_TEST(a_damaged_loader_is_a_failure),
        GS_TEST(a_crash_is_a_finding_and_its_words_stay_text),
        GS_TEST(a_crash_under_one_way_leaves_the_others),
        GS_TEST(a_driver_may_print_any_amount),
        GS_TEST(a_hang_is_a_finding),
        GS_TEST(ctrl_c_ends_a_job_under_the_launcher),
    };
    return GS_RUN_TESTS(tests);
}
