/* Zones as an NVTX tool and a stand-in ROCTX see them. */
#include "tests/nvtx/listing.h"

#define WITH_TOOL INJECTION "=" TOOL
#define NEW_ROCTX_FOLDER GS_TEST_LIB_DIR "/roctx_sdk"
#define OLD_ROCTX_FOLDER GS_TEST_LIB_DIR "/roctx_64"
#define NEW_ROCTX NEW_ROCTX_FOLDER "/librocprofiler-sdk-roctx.so.1"
#define OLD_ROCTX OLD_ROCTX_FOLDER "/libroctx64.so.4"

#define NVTX_STORY              \
    "nvtx thread teller\n"      \
    "nvtx push gpuspan:outer\n" \
    "nvtx start gpuspan:load\n" \
    "nvtx start gpuspan:load\n" \
    "nvtx mark gpuspan:tick\n"  \
    "nvtx end gpuspan:102\n"    \
    "nvtx end gpuspan:101\n"    \
    "nvtx pop gpuspan\n"
#define OLD_ROCTX_STORY                                                       \
    "roctx push outer\nroctx start load\nroctx start load\nroctx mark tick\n" \
    "roctx stop 202\nroctx stop 201\nroctx pop\n"
#define ROCTX_STORY "roctx thread teller\n" OLD_ROCTX_STORY

#define STEPS(...) GS_LIST(ZONES_PROGRAM, __VA_ARGS__)

static void assert_heard(const char *const *argv, const char *const *env, const char *expected)
{
    struct gs_result result = GS_RUN_OK(.argv = argv, .env = env);
    assert_string_equal(result.out, expected);
    assert_string_equal(result.err, "");
    assert_null(gs_file_glob("*")[0]);
}

static void assert_story_is_recorded_once(const char *trace)
{
    const char *zones = gs_list_zones(trace);
    assert_int_equal(gs_count_lines(zones, "begin"), 1);
    assert_int_equal(gs_count_lines(zones, "start"), 2);
    assert_int_equal(gs_count_lines(zones, "mark"), 1);
    gs_assert_report_whole(GS_REPORT(trace));
}

static void a_tool_hears_zones_while_nothing_is_recorded(void **state)
{
    assert_heard(STEPS("story"), GS_LIST(WITH_TOOL), NVTX_STORY);
}

static void a_tool_that_is_linked_in_is_found(void **state)
{
    assert_heard(GS_LIST(GS_TEST_BIN_DIR "/nvtx_linked_tool_program", "story"), NULL, NVTX_STORY);
}

static void both_tools_hear_zones_that_are_recorded(void **state)
{
    const char *out = GS_RUN_OK(.argv = RUN_ARGV(ZONES_PROGRAM, "load", NEW_ROCTX, "story"),
                                .env = GS_LIST(WITH_TOOL))
                          .out;
    assert_int_equal(gs_count_lines(out, "nvtx"), 8);
    assert_int_equal(gs_count_lines(out, "roctx"), 8);
    gs_assert_contains(out, "nvtx end gpuspan:102\nroctx stop 202\n");
    assert_story_is_recorded_once(TRACE);
}

static void nothing_is_recorded_twice(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(ZONES_PROGRAM, "story"));
    assert_story_is_recorded_once(TRACE);

    /* Under another name we forward to ourselves, and only the domain tells. */
    GS_RUN_OK(.argv = GS_LIST("ln", "-s", OWN_LIBRARY, "renamed.so"));
    GS_RUN_OK(.argv = RUN_ARGV("-o", "b.pftrace", ZONES_PROGRAM, "story"),
              .env = GS_LIST(INJECTION "=./renamed.so"));
    assert_story_is_recorded_once("b.pftrace");
}

static void roctx_hears_zones_if_it_is_loaded(void **state)
{
    assert_heard(STEPS("load", NEW_ROCTX, "story"), NULL, ROCTX_STORY);
    assert_heard(STEPS("load", OLD_ROCTX, "story"), NULL, OLD_ROCTX_STORY);
    assert_heard(STEPS("story"), GS_LIST("LD_LIBRARY_PATH=" NEW_ROCTX_FOLDER), "");
}

static void roctx_is_loaded_if_asked_for(void **state)
{
    const char *on = "GPUSPAN_FORWARD_ROCTX=1";
    assert_heard(STEPS("story"),
                 GS_LIST(on, "LD_LIBRARY_PATH=" OLD_ROCTX_FOLDER ":" NEW_ROCTX_FOLDER),
                 ROCTX_STORY);
    assert_heard(STEPS("zone", "early", "on", "roctx", "story"),
                 GS_LIST("LD_LIBRARY_PATH=" NEW_ROCTX_FOLDER), ROCTX_STORY);
}

static void a_late_roctx_can_be_turned_on(void **state)
{
    assert_heard(STEPS("zone", "early", "load", OLD_ROCTX, "on", "roctx", "zone", "late"), NULL,
                 "roctx push late\nroctx pop\n");
}

static void each_tool_has_its_switch(void **state)
{
    const char *const *argv = STEPS("load", NEW_ROCTX, "story");
    assert_heard(argv, GS_LIST(WITH_TOOL, "GPUSPAN_FORWARD_NVTX=0"), ROCTX_STORY);
    assert_heard(argv, GS_LIST(WITH_TOOL, "GPUSPAN_FORWARD_ROCTX=0"), NVTX_STORY);
    assert_heard(argv, GS_LIST(WITH_TOOL, "GPUSPAN_DISABLE=1"), "");
    assert_heard(STEPS("off", "nvtx", "zone", "a", "on", "nvtx", "zone", "b"), GS_LIST(WITH_TOOL),
                 "nvtx push gpuspan:b\nnvtx pop gpuspan\n");
}

static void the_launcher_passes_the_switches_on(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV("--forward-nvtx=0", "--forward-roctx", ZONES_PROGRAM, "story"),
                  .env = GS_LIST(WITH_TOOL, "LD_LIBRARY_PATH=" NEW_ROCTX_FOLDER));
    assert_string_equal(result.out, ROCTX_STORY);
}

static void a_tool_that_was_asked_for_is_logged_if_missing(void **state)
{
    const char *const cases[][2] = {
        {INJECTION "=" OWN_LIBRARY, "names no other tool"},
        {INJECTION "=./absent.so", "can't be loaded"},
        {INJECTION "=libc.so.6", "is no NVTX tool"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct gs_result result = GS_RUN_OK(.argv = STEPS("story", "on", "nvtx"),
                                            .env = GS_LIST(cases[i][0], "GPUSPAN_FORWARD_NVTX=1"));
        gs_assert_contains(result.err, "zones are not forwarded to NVTX");
        gs_assert_contains(result.err, cases[i][1]);
        gs_assert_contains(result.out, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_tool_hears_zones_while_nothing_is_recorded),
        GS_TEST(a_tool_that_is_linked_in_is_found),
        GS_TEST(both_tools_hear_zones_that_are_recorded),
        GS_TEST(nothing_is_recorded_twice),
        GS_TEST(roctx_hears_zones_if_it_is_loaded),
        GS_TEST(roctx_is_loaded_if_asked_for),
        GS_TEST(a_late_roctx_can_be_turned_on),
        GS_TEST(each_tool_has_its_switch),
        GS_TEST(the_launcher_passes_the_switches_on),
        GS_TEST(a_tool_that_was_asked_for_is_logged_if_missing),
    };
    return GS_RUN_TESTS(tests);
}
