/* Every report says when its trace was made, and with which window. */
#include "tests/report/batches.h"

#define MADE_S 1700000000
#define MADE "2023-11-14 23:13:20 CET"

/* Both its outputs. */
static const char *said_by(const char *const *argv)
{
    struct gs_result result = GS_RUN_OK(.argv = argv, .env = GS_LIST("TZ=CET-1"));
    return gs_test_format("%s%s", result.out, result.err);
}

#define SAID_BY(...) said_by(GS_LIST(GS_GPUSPAN, __VA_ARGS__))

static void write_made(const char *path, const char *window, uint64_t realtime_s)
{
    GS_WRITE_BATCHES(path, gs_busy_frame, .rank = "0", .window = window, .realtime_s = realtime_s);
}

static void every_view_and_format_says_both(void **state)
{
    static const char said[] = MADE "; window: --duration 2s";
    write_made("a.pftrace", "--duration 2s", MADE_S);
    const char *const *views =
        GS_LIST("--by=shader", "--by=frame", "--by=rank", "--events=draw", "--tree");
    for (const char *const *view = views; *view; view++) {
        gs_assert_contains(SAID_BY("report", *view, "a.pftrace"), said);
        if (view[1]) /* The tree has no CSV. */
            gs_assert_contains(SAID_BY("report", *view, "--format=csv", "a.pftrace"), said);
        yajl_val report = GS_REPORT(*view, "a.pftrace");
        assert_string_equal(gs_json_string(report, "recorded"), "2023-11-14T22:13:20Z");
        assert_string_equal(gs_json_string(report, "window"), "--duration 2s");
    }
    gs_assert_contains(SAID_BY("report", "--format=html", "a.pftrace"), said);
    for (const char *const *format = GS_LIST("text", "markdown", "csv", "html"); *format; format++)
        assert_int_equal(gs_count_occurrences(
                             SAID_BY("diff", "--format", *format, "a.pftrace", "a.pftrace"), said),
                         2);
}

static void no_window_differs_from_an_unknown_one(void **state)
{
    write_made("whole.pftrace", "", MADE_S);
    gs_assert_contains(SAID_BY("report", "whole.pftrace"), "window: the whole run\n");
    assert_string_equal(gs_json_string(GS_REPORT("whole.pftrace"), "window"), "");
    write_made("unknown.pftrace", NULL, MADE_S);
    gs_assert_contains(SAID_BY("report", "unknown.pftrace"), "window: unknown\n");
    assert_true(YAJL_IS_NULL(gs_json_get(GS_REPORT("unknown.pftrace"), "window")));
    gs_assert_lacks(SAID_BY("diff", "unknown.pftrace", "whole.pftrace"), "windows differ");
}

static void several_traces_name_each_window_once(void **state)
{
    write_made("a.pftrace", "--frames 1-9", MADE_S);
    write_made("b.pftrace", "--frames 1-90", MADE_S + 3600);
    write_made("c.pftrace", "--frames 1-9", MADE_S);
    gs_assert_contains(SAID_BY("report", "b.pftrace", "a.pftrace", "c.pftrace"),
                       MADE " to 2023-11-15 00:13:20 CET; window: --frames 1-90; --frames 1-9\n");
    gs_assert_contains(SAID_BY("diff", "a.pftrace", "b.pftrace"), "windows differ");
}

static void a_window_stays_text(void **state)
{
    write_made("a.pftrace", "--trigger \x1b[2J", MADE_S);
    gs_assert_contains(SAID_BY("report", "a.pftrace"), "window: --trigger \\x1b[2J\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(every_view_and_format_says_both),
        GS_TEST(no_window_differs_from_an_unknown_one),
        GS_TEST(several_traces_name_each_window_once),
        GS_TEST(a_window_stays_text),
    };
    return GS_RUN_TESTS(tests);
}
