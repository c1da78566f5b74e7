/* The frame that doctor measures. The simulated driver's clock makes its figures exact. */
#include "tests/doctor/doctor.h"
#include "tests/support/files.h"

#define FRAME GS_DEVICE(0) ".frame"
#define SOUND GS_ON_SIMULATED_DRIVER, GS_MANIFESTS_ON_PATH
/* The fewest rounds. */
#define BRIEFLY .api = "vulkan", .measure = "1ms"

static void assert_share(yajl_val level, size_t number, const char *name, double expected)
{
    yajl_val part = gs_json_item(level, "shares", number);
    assert_string_equal(gs_json_string(part, "name"), name);
    assert_float_equal(gs_json_number(part, "share.median"), expected, 0.003);
    assert_float_equal(gs_json_number(part, "saved.median"), expected, 0.003);
    assert_string_equal(gs_json_string(part, "verdict"), "right");
}

/* For each triangle of a draw, each of the 510 draws takes 3 ticks and each of 8 dispatches 16. */
#define OF_FRAME(ticks) ((ticks) / (510 * 3 + 8 * 16.0))

static void each_shader_has_the_share_that_it_saves(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(BRIEFLY, .env = GS_LIST(SOUND));
    gs_assert_healthy(report, 3);
    assert_true(gs_json_integer(report, FRAME ".rounds") >= 8);
    assert_in_range(gs_json_integer(report, FRAME ".untraced_ns"), 3900000, 4100000);
    const char *const details[] = {"draw", "shader", "pass", "submit"};
    for (size_t i = 0; i < 4; i++) {
        yajl_val level = gs_json_item(report, FRAME ".levels", i);
        assert_string_equal(gs_json_string(level, "detail"), details[i]);
        assert_float_equal(gs_json_number(level, "slowdown.median"), 0, 0.001);
        assert_true(gs_json_bool(level, "decided"));
        assert_int_equal(gs_json_count(level, "shares"), i < 2 ? 5 : 0);
        if (i >= 2)
            continue;
        assert_share(level, 0, "light fragment shader", OF_FRAME(250 * 3));
        assert_share(level, 1, "medium fragment shader", OF_FRAME(160 * 3));
        assert_share(level, 2, "heavy fragment shader", OF_FRAME(100 * 3));
        assert_share(level, 4, "heavy compute shader", OF_FRAME(4 * 16));
    }
}

/* There the dispatches outgrow one row of groups. */
static void the_frame_grows_to_fit_a_fast_gpu(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(BRIEFLY, .env = GS_LIST(SOUND, "GPUSPAN_SIM_PERIOD_NS=0.02"));
    assert_in_range(gs_json_integer(report, FRAME ".untraced_ns"), 3900000, 4100000);
}

static void on_a_tiling_gpu_passes_have_the_shares(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(BRIEFLY, .env = GS_LIST(SOUND, "GPUSPAN_SIM_VENDOR=0x13b5"));
    for (size_t i = 0; i < 3; i++) {
        yajl_val level = gs_json_item(report, FRAME ".levels", i);
        assert_share(level, 0, "first pass", OF_FRAME(160 * 3));
        assert_share(level, 1, "second pass", OF_FRAME(270 * 3));
        assert_share(level, 2, "third pass", OF_FRAME(80 * 3));
        assert_share(level, 3, "light compute shader", OF_FRAME(4 * 16));
    }
}

/* Where draws overlap wholly, the first of a pass gets all of its time, and any other would take
 * as long without it. */
static void a_wrong_share_is_found(void **state)
{
    const char *text =
        GS_DOCTOR_TEXT(BRIEFLY, .env = GS_LIST(SOUND, "GPUSPAN_SIM_OVERLAP_TICKS=100000000"));
    gs_assert_contains(text, "--detail shader  +0.0% (+0.0% to +0.0%)\n");
    gs_assert_contains(text,
                       "light fragment shader                0%     82% wrong       82% wrong\n");
    gs_assert_contains(
        text, "  warning   device 0: under --detail draw the light fragment shader reads 82% ");
    gs_assert_contains(text, "use --detail pass.\n");
    gs_assert_contains(text, "\n0 failed, 1 warning.");
}

static void a_device_that_cannot_draw_is_no_fault(void **state)
{
    yajl_val report =
        GS_DOCTOR_JSON(BRIEFLY, .env = GS_LIST(SOUND, "GPUSPAN_SIM_FAMILIES=ct:1:64"));
    gs_assert_healthy(report, 3);
    gs_assert_finding(report, FRAME, "absent", "no queue has graphics", "None is needed");
}

/* The other jobs submit 21 times, and the frame's calibration 24 times. */
static void a_failure_before_tracing_is_the_drivers(void **state)
{
    yajl_val report =
        GS_DOCTOR_JSON(BRIEFLY, .env = GS_LIST(SOUND, "GPUSPAN_SIM_LOSE_AT=23"), .status = 1);
    gs_assert_finding(report, FRAME, "failed",
                      "even untraced, vkQueueSubmit gave VK_ERROR_DEVICE_LOST",
                      "Update the driver");
}

static const char *const *bad_driver_under_a_level(const char *how)
{
    gs_file_write_text("pids", "");
    return gs_list_join(GS_LIST(gs_test_format("BAD_DRIVER=%s", how),
                                "BAD_DRIVER_IF=GPUSPAN_DETAIL",
                                gs_test_format("BAD_DRIVER_PIDS=%s/pids", gs_test_scratch()),
                                gs_vulkan_drivers(GS_BAD_DRIVER, true), GS_MANIFESTS_ON_PATH),
                        NULL);
}

static void a_crash_under_a_level_is_named(void **state)
{
    yajl_val report =
        GS_DOCTOR_JSON(BRIEFLY, .env = bad_driver_under_a_level("crash"), .status = 1);
    gs_assert_finding(report, FRAME, "failed",
                      "only when traced, the job crashed under --detail draw", "report a bug");
}

static void ctrl_c_ends_the_job_of_each_level(void **state)
{
    gs_doctor_interrupt((struct gs_doctor_run){BRIEFLY, .env = bad_driver_under_a_level("hang")},
                        8);
}

/* Its figures there depend on the machine, so this checks only which there are. */
static void lavapipe_is_measured_by_pass(void **state)
{
    yajl_val report = GS_DOCTOR_JSON(BRIEFLY, .env = GS_LIST(GS_MANIFESTS_ON_PATH));
    assert_true(gs_json_integer(report, FRAME ".rounds") >= 8);
    for (size_t i = 0; i < 3; i++) {
        yajl_val level = gs_json_item(report, FRAME ".levels", i);
        assert_string_equal(gs_json_string(level, "shares.1.name"), "second pass");
        assert_true(gs_json_number(level, "shares.1.share.median") > 0);
    }
}

static void lavapipe_is_left_out_beside_a_gpu(void **state)
{
    const char *text =
        GS_DOCTOR_TEXT(BRIEFLY, .env = GS_LIST(GS_MANIFESTS_ON_PATH),
                       .after = "VK_DRIVER_FILES=\"$VK_DRIVER_FILES:" GS_SIMULATED_MANIFEST "\"");
    gs_assert_contains(text, "llvmpipe");
    gs_assert_contains(text, "heavy fragment shader");
    assert_int_equal(gs_count_occurrences(text, "\n  frame "), 1);
}

/* A worker reads sizes of four bytes from a socket, and ends with it. */
static void the_frame_is_valid(void **state)
{
    const char *script = "import socket, struct, subprocess, sys\n"
                         "ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)\n"
                         "ours.send(struct.pack('Q', 1))\n"
                         "ours.shutdown(socket.SHUT_WR)\n"
                         "subprocess.run(['sh', '-c', 'exec \"$0\" 0 3>facts', sys.argv[1]], "
                         "stdin=theirs, check=True)\n"
                         "theirs.close()\n"
                         "assert len(ours.recv(8)) == 8\n";
    gs_assert_valid(GS_RUN_OK(.argv = GS_LIST("python3", "-c", script,
                                              GS_LIB_DIR "/gpuspan/probes/vulkan_frame"),
                              .validate = true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_shader_has_the_share_that_it_saves),
        GS_TEST(the_frame_grows_to_fit_a_fast_gpu),
        GS_TEST(on_a_tiling_gpu_passes_have_the_shares),
        GS_TEST(a_wrong_share_is_found),
        GS_TEST(a_device_that_cannot_draw_is_no_fault),
        GS_TEST(a_failure_before_tracing_is_the_drivers),
        GS_TEST(a_crash_under_a_level_is_named),
        GS_TEST(ctrl_c_ends_the_job_of_each_level),
        GS_TEST(lavapipe_is_measured_by_pass),
        GS_TEST(lavapipe_is_left_out_beside_a_gpu),
        GS_TEST_BOTH_STACKS(the_frame_is_valid),
    };
    return GS_RUN_TESTS(tests);
}
