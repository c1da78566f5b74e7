/* Programs that know only NVTX, under `gpuspan run`. */
#include "tests/nvtx/listing.h"
#include "tests/support/perfetto.h"

static struct gs_result run(const char *scenario)
{
    return GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, scenario));
}

static int64_t dropped(void)
{
    return gs_json_integer(GS_REPORT(TRACE), "dropped");
}

static void each_domain_has_its_own_stack_across_binaries(void **state)
{
    assert_string_equal(run("levels").out, "0 0 1 1 0 0 ");
    assert_string_equal(gs_list_zones(TRACE), "begin outer frame=0\n"
                                              "begin* decode frame=0\n"
                                              "begin inner frame=0\n"
                                              "end\nend\nend*\n");
    gs_assert_report_whole(GS_REPORT(TRACE));
}

static void every_kind_of_text_is_read(void **state)
{
    run("texts");
    const char *zones = gs_list_zones(TRACE);
    gs_assert_contains(zones, "mark ascii frame=0\n"
                              "mark aé€😀\uFFFD frame=0\n"
                              "mark registered frame=0 domain=dömain\n"
                              "mark wide frame=0\n"
                              "mark no size frame=0\n"
                              "mark (unnamed) frame=0\n"
                              "mark (unnamed) frame=0\n"
                              "begin pushed frame=0\nend\n"
                              "mark €€");
    gs_assert_contains(zones, "start started on NVTX frame=0\nstop started on NVTX\n");
    assert_int_equal(gs_count_occurrences(zones, "€"), 1 + 4096 / 3);
}

static void attributes_become_arguments(void **state)
{
    run("arguments");
    assert_string_equal(gs_list_zones(TRACE),
                        "mark a frame=0 payload=-5 category=load\n"
                        "mark b frame=0 payload=-6 category=save\n"
                        "mark c frame=0 payload=1.5 category=3\n"
                        "mark d frame=0 payload=18446744073709551615\n"
                        "mark e frame=0 payload=0.25 category=read color=#0a1b2c domain=io\n"
                        "begin* f frame=0 payload=7 category=write\nend*\n");
}

static void a_cpp_program_is_received(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(GS_TEST_BIN_DIR "/nvtx_cpp_program"));
    assert_string_equal(gs_list_zones(TRACE),
                        "begin main frame=0\n"
                        "begin* solve frame=0\n"
                        "begin* pass frame=0 payload=42 category=contacts color=#ff0010\n"
                        "end*\nend*\n"
                        "mark solved frame=0\n"
                        "end\n"
                        "start loading on NVTX frame=0\n"
                        "stop loading on NVTX\n");
}

static void perfetto_shows_overlapping_ranges_and_thread_names(void **state)
{
    run("overlap");
    gs_assert_report_whole(GS_REPORT(TRACE));
    const char *const *answers = GS_PERFETTO(
        TRACE, "select name from slice where category = 'cpu.zone' and dur >= 0 order by ts + dur",
        "select s.name, thread.name from slice s join thread_track t on s.track_id = t.id "
        "join thread using (utid) where category = 'cpu.zone' order by ts");
    assert_string_equal(answers[0], "first\nleft open\nsecond\nfetch\nall");
    assert_string_equal(answers[1], "all|starter\nleft open|finisher");
    gs_assert_contains(gs_list_zones(TRACE), "stop first on NVTX\n");
    gs_assert_contains(gs_list_zones(TRACE), "stop fetch on net\n");
}

static void ends_without_a_begin_are_counted(void **state)
{
    assert_string_equal(run("unbalanced").out, "-1 -1 0 1 ");
    assert_string_equal(gs_list_zones(TRACE), "begin kept frame=0\nend\n"
                                              "start once on NVTX frame=0\nstop once on NVTX\n");
    assert_int_equal(dropped(), 4);
}

static void ranges_that_are_too_deep_are_counted(void **state)
{
    assert_string_equal(run("deep").out, "1999 0 ");
    const char *zones = gs_list_zones(TRACE);
    size_t kept = gs_count_lines(zones, "begin deep");
    assert_in_range(kept, 64, 1024);
    assert_int_equal(dropped(), 2000 - kept);
    assert_int_equal(gs_count_lines(zones, "end\n"), kept + 1);
    gs_assert_contains(zones, "end\nbegin after frame=0\nend\n");
}

static void ranges_and_domains_can_be_many(void **state)
{
    gs_assert_contains(run("many").err, "no room for another NVTX domain");
    const char *zones = gs_list_zones(TRACE);
    assert_int_equal(gs_count_lines(zones, "stop name "), 40000);
    gs_assert_contains(zones, "stop name 39999 on NVTX\nstop lasting on NVTX\n");
    assert_int_equal(gs_count_lines(zones, "mark in frame=0 domain=name "), 256);
    assert_int_equal(gs_count_lines(zones, "mark in frame=0 domain=(other domains)"), 300 - 256);
    assert_int_equal(dropped(), 0);
}

static void too_many_open_ranges_are_counted(void **state)
{
    run("flood");
    const char *zones = gs_list_zones(TRACE);
    size_t kept = gs_count_lines(zones, "start flood");
    assert_int_equal(gs_count_lines(zones, "stop flood"), kept);
    assert_in_range(kept, 1, 16384);
    assert_true(dropped() >= (int64_t)(40000 - kept));
    gs_assert_contains(zones, "stop after on NVTX\n");
}

static void setting_up_and_our_own_domain_open_no_trace(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST(PROGRAM, "idle"), .env = GS_LIST(INJECTION "=" OWN_LIBRARY));
    assert_string_equal(result.out, "0 0 ");
    assert_string_equal(result.err, "");
    assert_null(gs_file_glob("*")[0]);
}

static void switched_off_it_is_as_if_no_tool_listened(void **state)
{
    for (const char *const *off = GS_LIST("GPUSPAN_DISABLE=1", "GPUSPAN_API=vulkan"); *off; off++) {
        struct gs_result result = GS_RUN_OK(.argv = GS_LIST(PROGRAM, "levels"),
                                            .env = GS_LIST(INJECTION "=" OWN_LIBRARY, *off));
        assert_string_equal(result.out, "-2 -2 -2 -2 -2 -2 ");
        assert_null(gs_file_glob("*")[0]);
    }
}

static void a_forked_child_records_only_its_own_ranges(void **state)
{
    assert_string_equal(run("forked").out, "1 0 0 ");
    const char *zones = gs_list_zones(TRACE);
    gs_assert_contains(zones, "begin parent frame=0\nend\n");
    gs_assert_contains(zones, "start parent's on NVTX frame=0\nstop parent's on NVTX\n");
    gs_assert_contains(zones, "begin child frame=0\nend\n");
    gs_assert_contains(zones, "start child's on NVTX frame=0\nstop child's on NVTX\n");
    assert_int_equal(gs_count_occurrences(zones, "\n"), 8);
    gs_assert_report_whole(GS_REPORT(TRACE));
}

static void assert_frames_are(const char *range, const char *other)
{
    GS_RUN_OK(.argv = RUN_ARGV("--frame-zone", range, PROGRAM, "steps"));
    const char *zones = gs_list_zones(TRACE);
    for (int frame = 0; frame < 3; frame++)
        gs_assert_contains(zones, gs_test_format("begin in %s frame=%d\n", range, frame));
    assert_int_equal(gs_count_lines(zones, gs_test_format("begin in %s\n", other)), 3);
    assert_int_equal(gs_json_integer(GS_REPORT(TRACE), "frames"), 3);
}

static void a_pushed_range_can_be_a_frame(void **state)
{
    assert_frames_are("pushed", "started");
}

static void a_started_range_can_be_a_frame(void **state)
{
    assert_frames_are("started", "pushed");
}

static void a_window_keeps_whole_ranges(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV("--frame-zone", "started", "--frames", "1", PROGRAM, "steps"));
    assert_string_equal(gs_list_zones(TRACE),
                        "begin in started frame=1\nend\n"
                        "start started on NVTX frame=1\nstop started on NVTX\n");
    assert_int_equal(dropped(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_domain_has_its_own_stack_across_binaries),
        GS_TEST(every_kind_of_text_is_read),
        GS_TEST(attributes_become_arguments),
        GS_TEST(a_cpp_program_is_received),
        GS_TEST(perfetto_shows_overlapping_ranges_and_thread_names),
        GS_TEST(ends_without_a_begin_are_counted),
        GS_TEST(ranges_that_are_too_deep_are_counted),
        GS_TEST(ranges_and_domains_can_be_many),
        GS_TEST(too_many_open_ranges_are_counted),
        GS_TEST(setting_up_and_our_own_domain_open_no_trace),
        GS_TEST(switched_off_it_is_as_if_no_tool_listened),
        GS_TEST(a_forked_child_records_only_its_own_ranges),
        GS_TEST(a_pushed_range_can_be_a_frame),
        GS_TEST(a_started_range_can_be_a_frame),
        GS_TEST(a_window_keeps_whole_ranges),
    };
    return GS_RUN_TESTS(tests);
}
