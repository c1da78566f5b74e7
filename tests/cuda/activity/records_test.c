/* From records to spans. LAUNCH checks each span's place, length and flow. */
#include <inttypes.h>
#include <string.h>

#include "tests/cuda/activity/activity.h"
#include "tests/cuda/simulated/control.h"

static struct gs_trace trace_own(const char *scenario)
{
    GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, scenario),
              .env = GS_LIST(GS_SIM_LIBRARY_PATH, "CUDA_SIM_CLOCK=virtual"));
    return gs_trace_read(GS_TRACE_FILE);
}

static void assert_never_hidden(struct gs_trace trace)
{
    struct gs_events spans = gs_trace_select(trace, GS_ACTIONS);
    GS_ARRAY_FOR_EACH (span, &spans)
        assert_int_equal(span->work.self_ns, span->end_ns - span->start_ns);
}

static void each_launch_has_its_span_call_and_flow(void **state)
{
    struct gs_trace trace = LAUNCH("basic").trace;
    assert_tally(trace, BASIC_TALLY);
    assert_never_hidden(trace);
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 14);
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_WAIT), 1);
    struct gs_events spans = gs_trace_select(trace, GS_ACTIONS);
    GS_ARRAY_FOR_EACH (span, &spans) {
        assert_string_equal(gs_cl_call_of(trace, span)->name, span->work.command);
        assert_string_equal(span->track->timing, "cupti-activity");
        assert_true(span == spans.items || span->start_ns >= span[-1].end_ns);
    }
    assert_string_equal(spans.items->shader->hash_of, "machine-code");
    const struct gs_event *device = gs_events_named(trace.events, GS_RECORD_DEVICE).items;
    gs_assert_contains(gs_event_text(device, "name"), GS_SIM_DEVICE_NAME);
}

static void every_kind_of_launch_and_load_is_seen(void **state)
{
    struct gs_trace trace = LAUNCH("launches").trace;
    assert_tally(trace, "demo::tiled<16> 1, demo::tiled<32> 4, from_cubin 4, lengthy 1, copies 0");
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 10);
    const struct gs_event *tiled = gs_cuda_kernels(trace, "demo::tiled<16>").items;
    assert_int_equal(gs_event_number(tiled, "grid_z"), 4);
    assert_int_equal(gs_event_number(tiled, "block_y"), 4);
    assert_int_equal(gs_event_number(tiled, "shared_bytes"), 256);
    assert_int_equal(gs_events_find(trace.events, "cuModuleLoadData")->category,
                     GS_CATEGORY_CPU_COMPILE);
}

static const char *describe_copy(const struct gs_event *copy)
{
    assert_true(copy->flow_in != 0);
    return gs_test_format("%s %" PRIu64, copy->name, gs_event_number(copy, "bytes"));
}

static void copies_have_their_direction_and_size(void **state)
{
    struct gs_events copies = gs_trace_select(LAUNCH("copies").trace, GS_ONLY(GPU_COPY));
    assert_string_equal(gs_events_describe(copies, describe_copy),
                        "memset 65536\nmemcpy DtoH 1000\nmemcpy HtoD 2000\nmemcpy DtoD 3000\n"
                        "memcpy DtoD 4000\nmemcpy HtoD 5000\nmemcpy DtoH 6000\nmemset 8000\n"
                        "memcpy DtoH 9000\n");
}

static void a_graph_is_one_submit_with_its_kernels(void **state)
{
    struct gs_trace trace = LAUNCH("graphs").trace;
    assert_tally(trace, "brief 12, lengthy 1, slow 4, copies 0");
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 6);
    struct gs_events brief = gs_cuda_kernels(trace, "brief");
    for (size_t i = 0; i < brief.count; i++) {
        const struct gs_event *kernel = &brief.items[i];
        assert_string_equal(kernel->work.command, "cuGraphLaunch");
        assert_int_equal(kernel->work.ordinal, i % 4);
        assert_int_equal(kernel->work.submit, brief.items[i - i % 4].work.submit);
        assert_int_equal(kernel->flow_in != 0, i % 4 == 0);
        assert_int_equal(gs_event_number(kernel, "graph"), gs_event_number(brief.items, "graph"));
    }
    assert_int_equal(brief.items->shader->hash,
                     gs_cuda_kernels(LAUNCH("basic").trace, "brief").items->shader->hash);
}

static void captured_and_refused_launches_are_no_work(void **state)
{
    assert_tally(LAUNCH("capture_while_busy").trace, "brief 2, lengthy 1, slow 1, copies 0");
    assert_tally(LAUNCH("refusals").trace, "brief 3, copies 0");
}

static void ranges_label_the_kernels_of_a_linked_program(void **state)
{
    struct gs_trace trace =
        GS_CUDA_TRACE(.scenario = "per_thread_streams", .way = GS_CUDA_LINKED_AND_LAUNCHED).trace;
    assert_tally(trace, "ranges 4, brief 2, per_thread 20, slow 4, copies 0");
    struct gs_events inside = gs_cuda_kernels(trace, "per_thread");
    GS_ARRAY_FOR_EACH (kernel, &inside)
        assert_string_equal(kernel->work.labels ? kernel->work.labels : "", "own");
    assert_null(gs_cuda_kernels(trace, "slow").items->work.labels);
}

static void a_late_buffer_keeps_its_self_times(void **state)
{
    struct gs_trace trace = trace_own("late_buffer");
    assert_tally(trace, "brief 500, endless 1, copies 0");
    assert_never_hidden(trace);
}

static void a_kernel_that_outlasts_its_note_is_still_timed(void **state)
{
    struct gs_trace trace = trace_own("flood");
    gs_assert_trace_whole(trace);
    assert_int_equal(GS_TRACE_COUNT(trace, GPU_DISPATCH), 80001);
    assert_string_equal(gs_cuda_kernels(trace, "endless").items->shader->hash_of, "machine-code");
}

static void a_deep_queue_is_never_refused_a_buffer(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV("--min-duration", "1s", PROGRAM, "deep_queue"),
              .env = GS_LIST(GS_SIM_LIBRARY_PATH, "CUDA_SIM_CLOCK=virtual",
                             "CUDA_SIM_CUPTI_VERSION=26"));
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    assert_int_equal(gs_trace_total(trace, "untimed"), 0);
    /* Each has a call and a span. */
    assert_true(gs_trace_total(trace, "filtered") + gs_trace_total(trace, "dropped") >=
                2 * UINT64_C(320000));
}

static void a_name_too_long_to_show_has_one_hash_in_and_out_of_graphs(void **state)
{
    struct gs_events kernels = gs_trace_select(trace_own("long_name"), GS_ONLY(GPU_DISPATCH));
    assert_int_equal(kernels.count, 2);
    assert_string_equal(kernels.items[1].shader->hash_of, "machine-code");
    assert_int_equal(kernels.items[1].shader->hash, kernels.items[0].shader->hash);
}

/* CUPTI's clock may be set. */
static void every_version_gives_the_hosts_time(void **state)
{
    for (const char *const *version = GS_LIST("23", "24", "130001", "130100"); *version; version++)
        assert_tally(
            LAUNCH("basic", .env = GS_LIST(gs_test_format("CUDA_SIM_CUPTI_VERSION=%s", *version),
                                           "CUDA_SIM_CUPTI_STEP_NS=700000000"))
                .trace,
            BASIC_TALLY);
}

static struct gs_trace trace_unchecked(const char *scenario, const char *variable)
{
    gs_process_wait_ok(
        gs_cuda_start((struct gs_cuda_run){scenario, GS_CUDA_LAUNCHED, .env = GS_LIST(variable)}));
    return gs_trace_read(GS_TRACE_FILE);
}

static void nothing_starts_before_its_launch(void **state)
{
    struct gs_trace trace = trace_unchecked("basic", "CUDA_SIM_CUPTI_SHIFT_NS=-300000");
    assert_tally(trace, BASIC_TALLY);
    struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        assert_true(kernel->start_ns > gs_cl_call_of(trace, kernel)->start_ns);
        assert_true(kernel == kernels.items || kernel->start_ns >= kernel[-1].end_ns);
        assert_int_equal(kernel->end_ns - kernel->start_ns, gs_cuda_nominal_ns(kernel));
    }
    assert_in_range(gs_trace_clock_error_ns(trace), 250000, 400000);
}

static void times_on_another_clock_are_not_believed(void **state)
{
    assert_tally(trace_unchecked("basic", "CUDA_SIM_CUPTI_SHIFT_NS=1000000000000000"),
                 "copies 0, untimed_unavailable 14");
}

static void dropped_and_lost_records_are_counted_once(void **state)
{
    assert_tally(LAUNCH("basic", .env = GS_LIST("CUDA_SIM_CUPTI_DROP=4")).trace,
                 "brief 7, slow 3, copies 1, dropped_backlog 3");
    struct gs_trace trace = LAUNCH("basic", .env = GS_LIST("CUDA_SIM_CUPTI_LOSE=4")).trace;
    assert_tally(trace, "brief 7, slow 3, copies 1, untimed_unavailable 3");
    gs_assert_contains(notice_of(trace), "no record of some kernels");
}

static void a_failure_of_cupti_is_said(void **state)
{
    struct gs_trace trace = LAUNCH("basic", .env = GS_LIST("CUDA_SIM_CUPTI_FATAL=5")).trace;
    const struct gs_event *notice = gs_events_named(trace.events, GS_RECORD_NOTICE).items;
    gs_assert_contains(gs_event_text(notice, "text"), "CUPTI has failed");
    assert_true(gs_trace_total(trace, "untimed") > 0);
}

static void the_window_picks_launches(void **state)
{
    assert_tally(LAUNCH("two_moments", .env = GS_LIST("GPUSPAN_DELAY=50")).trace,
                 "brief 2, copies 0");
    assert_tally(LAUNCH("two_moments", .env = GS_LIST("GPUSPAN_DURATION=50")).trace,
                 "slow 1, copies 0");
    assert_tally(
        LAUNCH("two_moments", .env = GS_LIST("GPUSPAN_DURATION=50", "CUDA_SIM_CUPTI_VERSION=26"))
            .trace,
        "slow 1, copies 0");
    struct gs_trace trace =
        LAUNCH("toggles_trigger", .env = GS_LIST("GPUSPAN_TRIGGER=trigger")).trace;
    assert_tally(trace, "brief 10, copies 0");
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 10);
}

static void a_first_launch_does_not_hold_the_loading_of_its_module(void **state)
{
    struct gs_trace trace =
        LAUNCH("launch_first", .env = GS_LIST("CUDA_SIM_LOAD_NS=50000000")).trace;
    const struct gs_event *first = gs_cuda_kernels(trace, "brief").items;
    assert_int_equal(first->end_ns - first->start_ns, gs_cuda_nominal_ns(first));
    assert_true(first->start_ns - gs_cl_call_of(trace, first)->start_ns >= 50000000);
}

static void short_spans_can_be_left_out(void **state)
{
    struct gs_trace trace = trace_unchecked("basic", "GPUSPAN_MIN_DURATION=1ms");
    assert_int_equal(gs_trace_select(trace, GS_ACTIONS).count, 3);
    assert_true(gs_trace_total(trace, "filtered") >= 11);
    gs_assert_trace_whole(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_launch_has_its_span_call_and_flow),
        GS_TEST(every_kind_of_launch_and_load_is_seen),
        GS_TEST(copies_have_their_direction_and_size),
        GS_TEST(a_graph_is_one_submit_with_its_kernels),
        GS_TEST(captured_and_refused_launches_are_no_work),
        GS_TEST(ranges_label_the_kernels_of_a_linked_program),
        GS_TEST(a_late_buffer_keeps_its_self_times),
        GS_TEST(a_kernel_that_outlasts_its_note_is_still_timed),
        GS_TEST(a_deep_queue_is_never_refused_a_buffer),
        GS_TEST(a_name_too_long_to_show_has_one_hash_in_and_out_of_graphs),
        GS_TEST(every_version_gives_the_hosts_time),
        GS_TEST(nothing_starts_before_its_launch),
        GS_TEST(times_on_another_clock_are_not_believed),
        GS_TEST(dropped_and_lost_records_are_counted_once),
        GS_TEST(a_failure_of_cupti_is_said),
        GS_TEST(the_window_picks_launches),
        GS_TEST(a_first_launch_does_not_hold_the_loading_of_its_module),
        GS_TEST(short_spans_can_be_left_out),
    };
    return GS_RUN_TESTS(tests);
}
