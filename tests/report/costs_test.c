/* The GPU's time adds up to the same in every view, at every detail and on every kind of device. */
#include <string.h>

#include "tests/report/batches.h"

#define PASS_NAME "render pass 64x64: sky and more"
#define BATCH_REMAINDER "submit (outside timed commands)"

static int64_t self_of(yajl_val report, const char *name)
{
    return gs_json_integer(gs_report_row(report, "name", name), "self_ns");
}

static int64_t sum_of(yajl_val value, const char *list, const char *key)
{
    int64_t sum = 0;
    for (size_t i = 0; i < gs_json_count(value, list); i++)
        sum += gs_json_integer(gs_json_item(value, list, i), key);
    return sum;
}

static void every_view_has_the_whole_batch(void **state)
{
    static const char *const architectures[] = {"immediate", "tiling", "software"};
    static const char *const details[] = {"draw", "shader", "pass", "submit"};
    const int64_t busy_ns = 700 * GS_US * 3;
    for (size_t i = 0; i < GS_COUNT_OF(architectures) * GS_COUNT_OF(details); i++) {
        GS_WRITE_BATCHES("a.pftrace", gs_busy_frame, .frames = 3, .rank = "0",
                         .architecture = architectures[i / GS_COUNT_OF(details)],
                         .detail = details[i % GS_COUNT_OF(details)]);
        yajl_val table = GS_REPORT("a.pftrace");
        assert_int_equal(gs_json_integer(table, "self_ns"), busy_ns);
        assert_int_equal(sum_of(table, "rows", "self_ns"), busy_ns);
        assert_int_equal(gs_json_count(table, "warnings"), 0);

        yajl_val frames = gs_json_get(GS_REPORT("--by=frame", "a.pftrace"), "by_frame.0");
        assert_int_equal(gs_json_integer(frames, "gpu_busy.total_ns"), busy_ns);
        assert_int_equal(gs_json_integer(frames, "gpu_submitted.total_ns"), busy_ns);
        assert_int_equal(gs_json_integer(frames, "gpu_idle.max_ns"), 300 * GS_US);

        yajl_val queue = gs_json_get(GS_REPORT("--tree", "a.pftrace"), "tracks.0");
        assert_int_equal(gs_json_integer(queue, "total_ns"), busy_ns);
        assert_int_equal(sum_of(queue, "children", "total_ns"), busy_ns);

        assert_int_equal(gs_json_integer(GS_REPORT("--by=rank", "a.pftrace"), "ranks.0.self_ns"),
                         busy_ns);
    }
}

static void a_pass_and_a_batch_have_rows_for_what_they_spend_themselves(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", gs_busy_frame, .frames = 3);
    yajl_val report = GS_REPORT("--frames=1", "a.pftrace");
    assert_int_equal(self_of(report, BATCH_REMAINDER), 200 * GS_US);
    assert_int_equal(self_of(report, PASS_NAME " (outside its draws)"), 150 * GS_US);
    assert_int_equal(self_of(report, "sky"), 80 * GS_US);
    assert_int_equal(self_of(report, "blur"), 100 * GS_US);
    assert_int_equal(gs_json_integer(report, "calls"), 5);
    assert_int_equal(gs_json_count(report, "passes"), 0);
    gs_assert_contains(
        GS_REPORT_TEXT("--tree", "a.pftrace"),
        " 70.0%   700 µs          700 µs   700 µs  GPU       Queue 0 (Test GPU)\n"
        " 35.0%   350 µs      1   350 µs   350 µs  pass        " PASS_NAME "\n"
        " 15.0%   150 µs      1   150 µs   150 µs  pass          (outside its draws)\n"
        " 12.0%   120 µs      1   120 µs   120 µs  draw          terrain\n"
        "  8.0%  80.0 µs      2  80.0 µs  80.0 µs  draw          sky\n"
        " 20.0%   200 µs      1   200 µs   200 µs  submit      (outside timed commands)\n"
        " 10.0%   100 µs      1   100 µs   100 µs  dispatch    blur\n"
        "  5.0%  50.0 µs      1  50.0 µs  50.0 µs  copy        vkCmdCopyBuffer\n");
}

static void what_drains_from_a_pass_is_not_the_next_shaders(void **state)
{
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_BATCH(0, 500), GS_PASS("main", 0, 300, 1),
                              GS_DRAW("sky", 0, 100, 2), GS_DISPATCH("blur", 120, 400, 3),
                              GS_BATCH(450, 700), GS_COPY(600, 700)));
    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(self_of(report, "main (outside its draws)"), 200 * GS_US);
    assert_int_equal(self_of(report, "blur"), 100 * GS_US);
    assert_int_equal(self_of(report, BATCH_REMAINDER), 200 * GS_US);
    assert_int_equal(gs_json_integer(report, "self_ns"), 700 * GS_US);
}

static void a_tiling_device_ranks_passes_and_lists_their_shaders(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", gs_busy_frame, .architecture = "tiling");
    gs_assert_contains(
        GS_REPORT_TEXT("a.pftrace"),
        " 50.0%   350 µs      1   350 µs   350 µs   350 µs   350 µs  pass      a1a1a1a1  " PASS_NAME
        "\n"
        "                     2                                      draw      11111111    sky\n"
        "                     1                                      draw      22222222    "
        "terrain\n"
        " 28.6%   200 µs  ");
    gs_assert_contains(
        GS_REPORT_TEXT("--format=csv", "a.pftrace"),
        "\nvulkan,draw,sky,1111111100000000,,2,,,,,,,,,,,spirv,0,0,a1a1a1a100000000\n");
    gs_assert_contains(GS_REPORT_TEXT("--tree", "a.pftrace"),
                       "     -        -      2        -        -  draw          sky\n");

    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(gs_json_integer(report, "passes.0.self_ns"), 350 * GS_US);
    assert_string_equal(gs_json_string(report, "passes.0.shaders.1.name"), "terrain");
    assert_int_equal(self_of(report, "terrain"), 120 * GS_US);
    assert_false(gs_json_bool(gs_report_row(report, "name", "terrain"), "ranked"));
    assert_true(gs_json_bool(gs_report_row(report, "name", "blur"), "ranked"));
}

static void passes_of_one_size_and_name_have_a_row_for_each_hash(void **state)
{
    static const char name[] = "render pass 64x64: fragment";
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_BATCH(0, 160), GS_PASS(name, 0, 20, 1),
                              GS_DRAW("fragment", 0, 1, 11), GS_PASS(name, 20, 160, 2),
                              GS_DRAW("fragment", 20, 21, 12)),
                     .architecture = "software");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(gs_json_count(report, "passes"), 2);
    assert_int_equal(gs_json_integer(report, "passes.0.self_ns"), 140 * GS_US);
    assert_string_equal(gs_json_string(report, "passes.0.shaders.0.hash"), "000000000000000c");
    assert_int_equal(gs_json_integer(report, "passes.1.self_ns"), 20 * GS_US);
    assert_int_equal(gs_json_count(GS_REPORT("--tree", "a.pftrace"), "tracks.0.children"), 2);
}

static void a_run_of_calls_has_their_sum_and_no_median(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", gs_busy_frame, .detail = "shader");
    yajl_val report = GS_REPORT("a.pftrace");
    yajl_val sky = gs_report_row(report, "name", "sky");
    assert_int_equal(gs_json_integer(sky, "calls"), 2);
    assert_int_equal(gs_json_integer(sky, "self_ns"), 80 * GS_US);
    for (const char *const *key = GS_LIST("min_ns", "median_ns", "p95_ns", "max_ns"); *key; key++)
        assert_true(YAJL_IS_NULL(gs_json_get(sky, *key)));
    assert_int_equal(gs_json_integer(gs_report_row(report, "name", "terrain"), "median_ns"),
                     120 * GS_US);
    gs_assert_contains(
        GS_REPORT_TEXT("a.pftrace"),
        " 11.4%  80.0 µs      2        -        -        -        -  draw      11111111  sky\n");
    gs_assert_contains(GS_REPORT_TEXT("--format=csv", "a.pftrace"), ",2,80000,80000,,,,,0.114286,");
    gs_assert_contains(GS_REPORT_TEXT("--tree", "a.pftrace"),
                       "80.0 µs      2  80.0 µs  80.0 µs  draw          sky\n");
}

/* The GPU runs each frame's work during the next one, which is not in the trace. */
static void a_frame_in_four_stands_for_all(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", GS_SPANS(GS_BATCH(900, 1500), GS_DISPATCH("blur", 1000, 1500, 1)),
                     .frames = 12, .every = 4);
    gs_assert_contains(GS_REPORT_TEXT("a.pftrace"), "over 3 frames, 600 µs a frame\n");
    gs_assert_contains(GS_REPORT_TEXT("--by=frame", "a.pftrace"),
                       "3 (0 to 8, one in 4) in 3.00 ms, 1000.0 a second\n");
    yajl_val frames = gs_json_get(GS_REPORT("--by=frame", "a.pftrace"), "by_frame.0");
    assert_int_equal(gs_json_integer(frames, "gaps"), 0);
    assert_int_equal(gs_json_integer(frames, "gpu_busy.min_ns"), 600 * GS_US);
    assert_int_equal(gs_json_number(GS_REPORT("--tree", "a.pftrace"), "tracks.0.percent"), 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(every_view_has_the_whole_batch),
        GS_TEST(a_pass_and_a_batch_have_rows_for_what_they_spend_themselves),
        GS_TEST(what_drains_from_a_pass_is_not_the_next_shaders),
        GS_TEST(a_tiling_device_ranks_passes_and_lists_their_shaders),
        GS_TEST(passes_of_one_size_and_name_have_a_row_for_each_hash),
        GS_TEST(a_run_of_calls_has_their_sum_and_no_median),
        GS_TEST(a_frame_in_four_stands_for_all),
    };
    return GS_RUN_TESTS(tests);
}
