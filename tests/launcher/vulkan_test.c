/* The launcher with real loaders and programs. */
#include <signal.h>
#include <string.h>

#include "tests/launcher/launcher.h"

#define CUBE "vkcube", "--c", "3"

static void the_layer_is_loaded_whatever_else_steers_the_loader(void **state)
{
    const char *const *settings =
        GS_LIST("XDG_DATA_DIRS=/absent", "VK_LAYER_PATH=/absent", "VK_IMPLICIT_LAYER_PATH=/absent",
                "VK_LOADER_LAYERS_DISABLE=~implicit~", "GPUSPAN=0", "GPUSPAN_DISABLE=");
    for (; *settings; settings++) {
        struct gs_result result =
            GS_RUN_OK(.argv = RUN_ARGV("--force", "-o", "a.pftrace", CUBE),
                      .env = GS_LIST(*settings), .display = true, .foreign = true);
        if (strstr(result.err, "nothing was traced"))
            gs_test_fail("with %s: %s", *settings, result.err);
        assert_whole_with_draws("a.pftrace", 3);
    }
}

static void disabling_wins(void **state)
{
    struct gs_result result = GS_RUN_OK(.argv = RUN_ARGV(CUBE), .env = GS_LIST("GPUSPAN_DISABLE=1"),
                                        .display = true, .foreign = true);
    gs_assert_contains(result.err, "nothing was traced: GPUSPAN_DISABLE");
    assert_files("");
}

static void the_user_s_own_layer_stays_on(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV(CUBE), .env = GS_LIST("VK_LOADER_DEBUG=layer"), .display = true,
                  .validate = true, .foreign = true);
    gs_assert_contains(result.err, "Inserted device layer \"VK_LAYER_KHRONOS_validation\"");
    assert_whole_with_draws(DEFAULT_TRACE, 3);
}

static void a_moved_tree_traces_two_programs_through_env_and_run(void **state)
{
    const char *script = "mkdir -p \"it's moved\"; cp -r \"$0/bin\" \"$0/lib\" \"$0/share\" it*;"
                         "it*/bin/gpuspan run sh -c 'vkcube --c 2; vkcube --c 3';"
                         "eval \"$(it*/bin/gpuspan env -o %n.json)\"; vkcube --c 4";
    GS_RUN_OK(.argv = GS_LIST("sh", "-ec", script, GS_BUILD_DIR), .display = true, .foreign = true);
    assert_whole_with_draws(DEFAULT_TRACE, 5);
    assert_whole_with_draws("vkcube.json", 4);
}

static void ctrl_c_ends_an_endless_program_with_a_whole_trace(void **state)
{
    const char *script =
        "(until grep -qs gpu.draw a.json.parts/*; do sleep 0.1; done; echo drawn) &"
        "exec vkcube";
    struct gs_process *run = GS_START(.argv = RUN_ARGV("-o", "a.json", "sh", "-c", script),
                                      .display = true, .foreign = true);
    gs_process_await_output(run, "drawn");
    kill(-gs_process_pid(run), SIGINT);
    assert_int_equal(gs_process_wait(run).signal, SIGINT);
    yajl_val report = GS_REPORT("a.json");
    assert_true(gs_json_bool(report, "complete"));
    assert_int_equal(gs_json_integer(report, "dropped"), 0);
    /* vkcube has up to two frames in flight, with one draw each. */
    assert_in_range(gs_json_integer(report, "untimed"), 0, 2);
    assert_true(gs_report_calls(report, "draw") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(the_layer_is_loaded_whatever_else_steers_the_loader),
        GS_TEST_BOTH_STACKS(disabling_wins),
        GS_TEST_BOTH_STACKS(the_user_s_own_layer_stays_on),
        GS_TEST(a_moved_tree_traces_two_programs_through_env_and_run),
        GS_TEST(ctrl_c_ends_an_endless_program_with_a_whole_trace),
    };
    return GS_RUN_TESTS(tests);
}
