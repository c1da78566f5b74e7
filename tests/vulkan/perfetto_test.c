/* Perfetto's own trace processor sees in the layer's traces what our reader sees. */
#include <inttypes.h>
#include <string.h>

#include "tests/support/perfetto.h"
#include "tests/vulkan/workload.h"

static int by_time_and_category(const void *first, const void *second)
{
    const struct gs_event *a = first;
    const struct gs_event *b = second;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns < b->end_ns ? -1 : 1;
    return strcmp(gs_event_category_name(a), gs_event_category_name(b));
}

static const char *describe_slice(const struct gs_event *span)
{
    const char *hash = span->shader ? gs_test_format("%016" PRIx64, span->shader->hash) : "NULL";
    return gs_test_format("%" PRIu64 "|%" PRIu64 "|%s|%s|%s", span->start_ns,
                          span->end_ns - span->start_ns, gs_event_category_name(span), span->name,
                          hash);
}

/* Its draws overlap their passes and batches, and its batches the calls that submit the next. */
static void check_format(const char *path, const char *hash_argument)
{
    const struct gs_scenario *scenario = gs_workload_scenario("simultaneous_use");
    GS_RUN_OK(.argv = GS_LIST(GS_WORKLOAD, scenario->name),
              .env = gs_layer_enabled(GS_LIST(gs_test_format("GPUSPAN_OUTPUT=%s", path))));
    struct gs_trace trace = gs_trace_read(path);
    struct gs_counts counts = gs_workload_counts(scenario);
    gs_assert_counts(trace, counts);

    const char *const *answers = GS_PERFETTO(
        path,
        gs_test_format("select ts, dur, category, name, extract_arg(arg_set_id, '%s') from slice "
                       "where category != 'gpuspan' order by ts, dur, category",
                       hash_argument),
        "select a.category, b.category, count(*) from flow join slice a on a.id = slice_out "
        "join slice b on b.id = slice_in group by 1, 2");

    struct gs_events spans = gs_trace_select(trace, ~GS_ONLY(OTHER));
    qsort((void *)spans.items, spans.count, sizeof *spans.items, by_time_and_category);
    assert_string_equal(gs_test_format("%s\n", answers[0]),
                        gs_events_describe(spans, describe_slice));
    assert_string_equal(answers[1], gs_test_format("cpu.submit|gpu.submit|%u", counts.submits));
}

static void finds_the_same_spans_and_flows_in_protobuf(void **state)
{
    check_format("trace.pftrace", "debug.hash");
}

static void finds_the_same_spans_and_flows_in_json(void **state)
{
    check_format("trace.json", "args.hash");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(finds_the_same_spans_and_flows_in_protobuf),
        GS_TEST(finds_the_same_spans_and_flows_in_json),
    };
    return GS_RUN_TESTS(tests);
}
