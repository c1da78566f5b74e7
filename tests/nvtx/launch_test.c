/* `gpuspan run` and `env`, for programs that have zones and no GPU work. */
#include <signal.h>

#include "tests/nvtx/listing.h"

/* Without them the other suites of this folder are not built, so this skip stands for them all. */
static void nvidia_s_headers_are_there(void **state)
{
#ifdef LACKS_NVTX_HEADERS
    gs_test_skip("NVTX's headers (GPUSPAN_NVTX_HEADERS)");
#else
    assert_true(gs_file_exists(PROGRAM));
#endif
}

static void the_variable_follows_the_api_list(void **state)
{
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "env")).out, OWN_LIBRARY);
    gs_assert_lacks(GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "env", "--api", "vulkan")).out,
                    INJECTION);
}

static void another_tool_keeps_its_place(void **state)
{
    const char *const *argv = RUN_ARGV("printenv", INJECTION);
    struct gs_result result =
        GS_RUN_OK(.argv = argv, .env = GS_LIST(INJECTION "=/nsys/libTools.so"));
    assert_string_equal(result.out, "/nsys/libTools.so\n");
    gs_assert_contains(result.err, INJECTION " names another tool, /nsys/libTools.so");

    result = GS_RUN_OK(.argv = argv, .env = GS_LIST(INJECTION "=/old/libgpuspan_nvtx.so"));
    assert_string_equal(result.out, OWN_LIBRARY "\n");
    gs_assert_lacks(result.err, "another tool");
}

static void zones_alone_make_a_trace(void **state)
{
    struct gs_result result = GS_RUN_OK(.argv = RUN_ARGV(ZONES_PROGRAM, "zone", "only"));
    gs_assert_contains(result.err, "The trace has 1 zone and no timed GPU work.\n"
                                   "For a tree of the zones: gpuspan report --tree '");
    assert_string_equal(gs_list_zones(TRACE), "begin only frame=0\nend\n");
}

static void a_counter_alone_makes_a_trace(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(ZONES_PROGRAM, "count"));
    gs_assert_report_whole(GS_REPORT(TRACE));
}

static void a_thread_s_name_alone_is_nothing(void **state)
{
    gs_assert_contains(GS_RUN_OK(.argv = RUN_ARGV(ZONES_PROGRAM, "name")).err,
                       "nothing was traced");
    assert_null(gs_file_glob("*")[0]);
}

static void the_program_s_own_file_is_left_alone(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(ZONES_PROGRAM, "own", "mine.json", "zone", "main"));
    assert_string_equal(gs_list_zones("mine.json"), "begin own frame=0\nend\n");
    assert_string_equal(gs_list_zones(TRACE), "begin main frame=0\nend\n");
}

static void the_flight_recorder_s_options_reach_the_program(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV("--frame-zone", "f", "--history", "1", "--hitch", "600s",
                               ZONES_PROGRAM, "zone", "f", "zone", "f", "zone", "f", "zone", "f"));
    gs_assert_contains(gs_list_zones(TRACE), "begin f frame=3\n");
    gs_assert_lacks(gs_list_zones(TRACE), "frame=0");
}

static void a_history_survives_a_kill(void **state)
{
    GS_RUN(.argv = RUN_ARGV("--hitch", "600s", ZONES_PROGRAM, "zone", "kept", "flush", "kill"));
    assert_string_equal(gs_list_zones(TRACE), "begin kept frame=0\nend\n");
}

static void a_history_survives_an_interruption(void **state)
{
    struct gs_process *run =
        GS_START(.argv = RUN_ARGV("--history", "9", ZONES_PROGRAM, "zone", "kept", "write", "zone",
                                  "later", "flush", "wait"));
    gs_process_await_output(run, "waiting");
    kill(-gs_process_pid(run), SIGINT);
    gs_assert_contains(gs_process_wait(run).err, "ended by a signal");
    assert_string_equal(gs_list_zones(TRACE),
                        "begin kept frame=0\nend\nbegin later frame=0\nend\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(nvidia_s_headers_are_there),
        GS_TEST(the_variable_follows_the_api_list),
        GS_TEST(another_tool_keeps_its_place),
        GS_TEST(zones_alone_make_a_trace),
        GS_TEST(a_counter_alone_makes_a_trace),
        GS_TEST(a_thread_s_name_alone_is_nothing),
        GS_TEST(the_program_s_own_file_is_left_alone),
        GS_TEST(the_flight_recorder_s_options_reach_the_program),
        GS_TEST(a_history_survives_a_kill),
        GS_TEST(a_history_survives_an_interruption),
    };
    return GS_RUN_TESTS(tests);
}
