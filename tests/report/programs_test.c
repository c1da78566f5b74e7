/* Reports on vkcube, against the spans of its own trace. */
#include "reader/reader.h"
#include "tests/support/command.h"
#include "tests/support/report.h"

struct busy {
    uint64_t ns;
    uint64_t until_ns;
};

static bool add_batch(void *context, const struct gs_event *event)
{
    struct busy *busy = context;
    if (gs_event_has_work(event) && event->category == GS_CATEGORY_GPU_SUBMIT) {
        busy->ns += gs_self_ns(event->start_ns, event->end_ns, busy->until_ns);
        busy->until_ns = event->end_ns;
    }
    return true;
}

static uint64_t time_in_batches(const char *path)
{
    struct busy busy = {0};
    struct gs_reader *reader = gs_reader_create(add_batch, &busy);
    assert_non_null(reader);
    enum gs_read_status status = gs_reader_read(reader, path);
    gs_reader_destroy(reader);
    assert_int_equal(status, GS_READ_COMPLETE);
    return busy.ns;
}

static const char *trace_cube(const char *path, const char *flag)
{
    return GS_RUN_OK(.argv =
                         GS_LIST(GS_GPUSPAN, "run", "-o", path, flag, "--", "vkcube", "--c", "20"),
                     .display = true, .foreign = true)
        .err;
}

static void each_detail_accounts_for_all_of_the_batches(void **state)
{
    for (const char *const *detail = GS_LIST("draw", "shader", "pass", "submit"); *detail;
         detail++) {
        const char *path = gs_test_format("%s.pftrace", *detail);
        gs_assert_lacks(trace_cube(path, gs_test_format("--detail=%s", *detail)), "Warning");
        yajl_val report = GS_REPORT(path);
        assert_int_equal(gs_json_integer(report, "self_ns") + gs_json_integer(report, "compile_ns"),
                         time_in_batches(path));
    }
}

static void the_pass_is_ranked_in_each_timed_frame(void **state)
{
    gs_assert_contains(trace_cube("a.pftrace", "--every=5"), "window: --every 5\n");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(gs_json_integer(report, "frames"), 4);
    assert_int_equal(gs_json_count(report, "passes"), 1);
    assert_int_equal(gs_json_integer(report, "passes.0.calls"), 4);
    assert_int_equal(gs_json_integer(report, "passes.0.shaders.0.calls"), 4);
    assert_int_equal(gs_report_calls(report, "draw"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(each_detail_accounts_for_all_of_the_batches),
        GS_TEST(the_pass_is_ranked_in_each_timed_frame),
    };
    return GS_RUN_TESTS(tests);
}
