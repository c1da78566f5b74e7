/* What a first call spent compiling is set apart, and nothing else is. */
#include "tests/report/batches.h"

#define FIRST .is_first_call = true

static void assert_row(yajl_val report, const char *name, int64_t self_us, int64_t compile_us)
{
    yajl_val row = gs_report_row(report, "name", name);
    assert_int_equal(gs_json_integer(row, "self_ns"), self_us * GS_US);
    assert_int_equal(gs_json_integer(row, "compile_ns"), compile_us * GS_US);
}

static const struct gs_timed cold[] = {
    GS_DISPATCH("norm", 0, 50010, 1, FIRST),
    GS_DISPATCH("gemm", 50010, 50510, 2, FIRST),
    GS_DISPATCH("norm", 51000, 51010, 1),
    GS_DISPATCH("gemm", 51010, 51510, 2),
    GS_DISPATCH("norm", 52000, 52010, 1),
    GS_DISPATCH("gemm", 52010, 52510, 2),
    {0},
};

static void a_compilation_does_not_decide_the_ranking(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", cold, .frame_us = 60000, .architecture = "software");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_string_equal(gs_json_string(report, "rows.0.name"), "gemm");
    assert_row(report, "gemm", 1500, 0);
    assert_row(report, "norm", 30, 50000);
    assert_int_equal(gs_json_integer(report, "rows.1.calls"), 3);
    assert_int_equal(gs_json_integer(report, "rows.1.max_ns"), 10 * GS_US);
    assert_int_equal(gs_json_count(report, "warnings"), 0);
    const char *text = GS_REPORT_TEXT("a.pftrace");
    gs_assert_contains(text, "10.0 µs  50.0 ms  dispatch  00000000  norm\n");
    gs_assert_contains(text, "First calls spent about 50.0 ms compiling.");

    yajl_val frames = GS_REPORT("--by=frame", "a.pftrace");
    assert_int_equal(gs_json_integer(frames, "by_frame.0.gpu_busy.total_ns"), 51530 * GS_US);
    gs_assert_contains(GS_REPORT_TEXT("--tree", "a.pftrace"),
                       "50.0 ms  compile     (in first calls)\n");
}

static void an_export_for_u_trace_keeps_the_compilation_apart(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", cold, .frame_us = 60000, .architecture = "software");
    GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "convert", "a.pftrace", "-o", "a.utrace.csv"));
    assert_row(GS_REPORT("a.utrace.csv"), "norm", 30, 50000);
}

static void a_gpus_own_clock_holds_no_compilation(void **state)
{
    GS_WRITE_BATCHES("a.pftrace", cold, .frame_us = 60000);
    assert_row(GS_REPORT("a.pftrace"), "norm", 50030, 0);
}

static void a_later_call_is_never_blamed(void **state)
{
    GS_WRITE_BATCHES(
        "a.pftrace",
        GS_SPANS(GS_DISPATCH("norm", 0, 10, 1, FIRST), GS_DISPATCH("norm", 10, 50010, 1),
                 GS_DISPATCH("norm", 50010, 50020, 1),
                 /* Its first call was before the window. */
                 GS_DISPATCH("gemm", 51000, 91000, 2), GS_DISPATCH("gemm", 91000, 91010, 2)),
        .frame_us = 100000, .architecture = "software");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_row(report, "norm", 50020, 0);
    assert_row(report, "gemm", 40010, 0);
    gs_assert_lacks(GS_REPORT_TEXT("a.pftrace"), "compil");
}

static void a_larger_first_call_is_work(void **state)
{
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_DISPATCH("prompt", 0, 50000, 1, .size = 100, FIRST),
                              GS_DISPATCH("prompt", 50000, 50500, 1, .size = 1),
                              GS_DISPATCH("cold", 60000, 90000, 2, .size = 10, FIRST),
                              GS_DISPATCH("cold", 90000, 90500, 2, .size = 1)),
                     .frame_us = 100000, .architecture = "software");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_row(report, "prompt", 50500, 0);
    assert_row(report, "cold", 5500, 25000);
}

static void an_only_call_is_set_apart_where_others_compiled_as_long(void **state)
{
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_DISPATCH("norm", 0, 30010, 1, FIRST),
                              GS_DISPATCH("norm", 30010, 30020, 1),
                              GS_DISPATCH("init", 40000, 80000, 2, FIRST),
                              GS_DISPATCH("solve", 100000, 900000, 3, FIRST)),
                     .frame_us = 1000000, .architecture = "software");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_row(report, "init", 0, 40000);
    assert_row(report, "solve", 800000, 0);
    gs_assert_contains(
        GS_REPORT_TEXT("a.pftrace"),
        "     -        -      1        -        -        -        -  40.0 ms  dispatch");
    gs_assert_contains(GS_REPORT_TEXT("--top=2", "a.pftrace"), "     -        -  in 1 more row\n");

    GS_WRITE_BATCHES("warm.pftrace", GS_SPANS(GS_DISPATCH("init", 0, 40000, 2, FIRST)),
                     .architecture = "software");
    assert_row(GS_REPORT("warm.pftrace"), "init", 40000, 0);
}

static void a_pass_and_a_run_of_calls_compile_too(void **state)
{
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_PASS("main", 0, 30100, 1), GS_DRAW("sky", 0, 10, 2, FIRST),
                              GS_PASS("main", 31000, 31100, 1), GS_DRAW("sky", 31000, 31010, 2),
                              GS_DISPATCH("blur", 40000, 60010, 3, FIRST),
                              GS_DISPATCH("blur", 60010, 60020, 3), GS_COPY(60020, 60030),
                              GS_DISPATCH("blur", 60030, 60040, 3)),
                     .frame_us = 100000, .architecture = "software", .detail = "shader");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(gs_json_integer(report, "passes.0.self_ns"), 200 * GS_US);
    assert_int_equal(gs_json_integer(report, "passes.0.compile_ns"), 30000 * GS_US);
    assert_row(report, "main (outside its draws)", 180, 30000);
    assert_row(report, "blur", 30, 20000);
}

static void an_only_run_keeps_the_time_of_its_later_calls(void **state)
{
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_DISPATCH("norm", 0, 30010, 1, FIRST),
                              GS_DISPATCH("solve", 40000, 130000, 2, FIRST),
                              GS_DISPATCH("solve", 130000, 190000, 2),
                              GS_DISPATCH("solve", 190000, 250000, 2),
                              GS_DISPATCH("norm", 250000, 250010, 1)),
                     .frame_us = 1000000, .architecture = "software", .detail = "shader");
    assert_row(GS_REPORT("a.pftrace"), "solve", 180000, 30000);
}

/* A run, like an indirect call, has no size. */
static void a_first_call_is_held_against_calls_of_known_size(void **state)
{
    GS_WRITE_BATCHES("a.pftrace",
                     GS_SPANS(GS_DISPATCH("prompt", 0, 50000, 1, .size = 100, FIRST),
                              GS_COPY(50000, 50010), GS_DISPATCH("prompt", 51000, 51500, 1),
                              GS_DISPATCH("prompt", 51500, 52000, 1), GS_COPY(52000, 52010),
                              GS_DISPATCH("prompt", 53000, 53500, 1, .size = 1)),
                     .frame_us = 100000, .architecture = "software", .detail = "shader");
    assert_row(GS_REPORT("a.pftrace"), "prompt", 51500, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_compilation_does_not_decide_the_ranking),
        GS_TEST(an_export_for_u_trace_keeps_the_compilation_apart),
        GS_TEST(a_gpus_own_clock_holds_no_compilation),
        GS_TEST(a_later_call_is_never_blamed),
        GS_TEST(a_larger_first_call_is_work),
        GS_TEST(an_only_call_is_set_apart_where_others_compiled_as_long),
        GS_TEST(a_pass_and_a_run_of_calls_compile_too),
        GS_TEST(an_only_run_keeps_the_time_of_its_later_calls),
        GS_TEST(a_first_call_is_held_against_calls_of_known_size),
    };
    return GS_RUN_TESTS(tests);
}
