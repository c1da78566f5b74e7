/* Trimming by frames and by time. samples.h has the game's timetable. */
#include <inttypes.h>
#include <string.h>

#include "tests/convert/samples.h"

static bool outline_event(void *context, const struct gs_event *event)
{
    static const char *const marks[] = {"", "(", ")", "<", "*", ">", "!", "="};
    const char **text = context;
    if (event->kind >= GS_EVENT_TRACK_NAME)
        return true;
    const char *name = event->kind == GS_EVENT_COUNTER ? gs_test_format("%g", event->value)
                       : event->name                   ? event->name
                                                       : "";
    *text = gs_test_format("%s%s%s@%" PRIu64 " ", *text, marks[event->kind], name,
                           event->start_ns / MS - 1000);
    return true;
}

/* Each event's mark, name and start in ms. */
static const char *outline(const char *path)
{
    const char *text = "";
    struct gs_reader *reader = gs_reader_create(outline_event, &text);
    assert_true(gs_read_succeeded(gs_reader_read(reader, path)));
    gs_reader_destroy(reader);
    return text;
}

static void frames_keep_their_work_and_the_zones_that_reach_them(void **state)
{
    gs_save_plain_game("a", 6);
    CONVERT("a", "--frames", "2", "-o", "b");
    assert_string_equal(outline("b"), "<load@15 >load@27 (main@0 (update@20 =1@20 =2@21 submit@21 "
                                      ")@24 <load@25 frame@20 sky@29 water@31 >load@37 )@70 ");
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", "b")).out,
                       "trimmed to the frames from 2 to 2");
}

static void a_trimmed_trace_reports_as_those_frames_did(void **state)
{
    gs_save_plain_game("a", 6);
    CONVERT("a", "--frames", "2-4", "-o", "b");
    yajl_val before = GS_REPORT("--frames", "2-4", "a");
    yajl_val after = GS_REPORT("b");
    assert_true(gs_json_bool(after, "complete"));
    assert_int_equal(gs_json_integer(after, "dropped"), 3);
    assert_int_equal(gs_json_integer(after, "rows.1.self_ns"), 9 * MS);
    for (const char *const *path = GS_LIST("frames", "rows.0.calls", "rows.0.self_ns",
                                           "rows.1.calls", "rows.1.self_ns", "rows.1.total_ns");
         *path; path++)
        assert_int_equal(gs_json_integer(after, *path), gs_json_integer(before, *path));
}

/* Frame 2 is inside, and keeps its work after the window; frames 1 and 3 lose their spans. */
static void time_keeps_what_starts_in_it_and_whole_frames(void **state)
{
    gs_save_plain_game("a", 6);
    CONVERT("a", "--from", "19.5ms", "--to", "0.0305", "-o", "b.json");
    assert_string_equal(outline("b.json"),
                        "water@21 <load@15 >load@27 (main@0 (update@20 =1@19 =2@21 submit@21 )@24 "
                        "<load@25 frame@20 sky@29 water@31 >load@37 (update@30 )@34 )@70 ");
    gs_assert_contains(gs_whole_lines("b.json"), "the time from 0.0195 s to 0.0305 s");
}

static void a_zone_that_never_ended_is_kept_open(void **state)
{
    gs_game_save((struct gs_game){1, 100, .start_ns = 1000 * MS, .frames = 2, .has_crashed = true},
                 "a");
    CONVERT("a", "--from", "25ms", "-o", "b");
    assert_string_equal(outline("b"), "<load@15 >load@27 =1@25 (main@0 ");
}

/* The encoder drops an end with no begin, and says so. */
static void random_windows_stay_paired_and_invent_nothing(void **state)
{
    for (uint64_t seed = 0; seed < 5; seed++) {
        struct gs_trace *trace = gs_random_trace(GS_FORMAT_PERFETTO, seed, 600);
        gs_trace_save(trace, "a");
        /* Its records are at 1 ns, and its events from 2^60 ns on. */
        uint64_t from_ns = (UINT64_C(1) << 60) + 50000 * (seed + 1);
        struct gs_result result =
            CONVERT("a", "--from", gs_test_format("%" PRIu64 "ns", from_ns), "--to",
                    gs_test_format("%" PRIu64 "ns", from_ns + 100000), "--force", "-o", "b");
        gs_assert_lacks(result.err, "dropped");
        const char *all = gs_trace_lines(trace);
        char *kept = gs_test_format("%s", gs_whole_lines("b"));
        assert_in_range(gs_count_occurrences(kept, "\nspan"), 5, 200);
        for (const char *const *kind = GS_LIST("", "async-"); *kind; kind++) {
            const char *begin = gs_test_format("\n%sbegin", *kind);
            const char *end = gs_test_format("\n%send", *kind);
            assert_in_range(gs_count_occurrences(kept, begin) - gs_count_occurrences(kept, end), 0,
                            gs_count_occurrences(all, begin) - gs_count_occurrences(all, end));
        }
        for (const char *line; (line = strsep(&kept, "\n")) && *line;)
            if (!strstr(line, "trimmed") && !strstr(line, "--from") && !strstr(line, "counter=") &&
                !strstr(line, "rename"))
                gs_assert_contains(all, line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(frames_keep_their_work_and_the_zones_that_reach_them),
        GS_TEST(a_trimmed_trace_reports_as_those_frames_did),
        GS_TEST(time_keeps_what_starts_in_it_and_whole_frames),
        GS_TEST(a_zone_that_never_ended_is_kept_open),
        GS_TEST(random_windows_stay_paired_and_invent_nothing),
    };
    return GS_RUN_TESTS(tests);
}
