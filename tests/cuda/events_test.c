/* What the spans of a linked program say. These run on hardware too. */
#include <inttypes.h>
#include <string.h>

#include "tests/cuda/runs.h"
#include "tests/support/files.h"

static const char *describe_launch(const struct gs_event *kernel)
{
    const char *text = gs_test_format("%s: %s", kernel->work.command, kernel->name);
    for (const char *const *name =
             GS_LIST("grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z", "shared_bytes");
         *name; name++)
        text = gs_test_format("%s %" PRIu64, text, gs_event_number(kernel, *name));
    return text;
}

static void each_way_to_launch_has_its_call_name_and_shape(void **state)
{
    for (enum gs_cuda_way way = GS_CUDA_LINKED; way <= GS_CUDA_LINKED_TO_SHARED_RUNTIME; way++) {
        struct gs_trace trace = GS_CUDA_TRACE(.scenario = "launches", .way = way).trace;
        gs_assert_trace_whole(trace);
        struct gs_events kernels = gs_trace_select(trace, GS_ACTIONS);
        assert_string_equal(
            gs_events_describe(kernels, describe_launch),
            "cudaLaunchKernel: lengthy(unsigned long) 1 1 1 1 1 1 0\n"
            "cudaLaunchKernel: void demo::tiled<16>(unsigned long) 2 3 4 8 4 2 256\n"
            "cudaLaunchKernel: void demo::tiled<32>(unsigned long) 5 1 1 32 2 1 64\n"
            "cudaLaunchKernelExC: void demo::tiled<32>(unsigned long) 6 2 1 32 2 1 128\n"
            "cudaLaunchCooperativeKernel: void demo::tiled<32>(unsigned long) 7 1 1 32 2 1 0\n"
            "cuLaunchKernel: void demo::tiled<32>(unsigned long) 8 1 1 32 2 1 0\n"
            "cuLaunchKernel: from_cubin 1 2 3 4 5 6 512\n"
            "cuLaunchKernelEx: from_cubin 3 2 1 6 5 4 1024\n"
            "cuLaunchCooperativeKernel: from_cubin 2 1 1 64 1 1 0\n"
            "cuLaunchKernel: from_cubin 1 1 1 1 1 1 0\n");
        GS_ARRAY_FOR_EACH (kernel, &kernels) {
            assert_string_equal(kernel->track->timing, "event-pair");
            assert_string_equal(gs_cl_call_of(trace, kernel)->name, kernel->work.command);
        }
    }
}

static void a_kernel_has_the_hash_of_its_code_however_it_is_launched(void **state)
{
    struct gs_events kernels =
        gs_trace_select(GS_CUDA_TRACE(.scenario = "launches").trace, GS_ACTIONS);
    assert_int_equal(kernels.count, 10);
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        assert_string_equal(kernel->shader->hash_of, "machine-code");
        GS_ARRAY_FOR_EACH (other, &kernels)
            assert_int_equal(kernel->shader->hash == other->shader->hash,
                             strcmp(kernel->name, other->name) == 0);
    }
    assert_int_not_equal(kernels.items[1].shader->stage_hashes[GS_STAGE_COMPUTE],
                         kernels.items[2].shader->stage_hashes[GS_STAGE_COMPUTE]);
}

static const char *describe_copy(const struct gs_event *copy)
{
    return gs_test_format("%s %" PRIu64, copy->work.command, gs_event_number(copy, "bytes"));
}

static int by_start(const void *a, const void *b)
{
    uint64_t first_ns = ((const struct gs_event *)a)->start_ns;
    uint64_t second_ns = ((const struct gs_event *)b)->start_ns;
    return (first_ns > second_ns) - (first_ns < second_ns);
}

static void each_copy_has_its_bytes_and_a_blocking_one_is_a_wait(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "copies").trace;
    gs_assert_trace_whole(trace);
    /* Streams are read in any order. */
    struct gs_events copies = gs_trace_select(trace, GS_ONLY(GPU_COPY));
    qsort((void *)copies.items, copies.count, sizeof *copies.items, by_start);
    assert_string_equal(
        gs_events_describe(copies, describe_copy),
        "cudaMemsetAsync 65536\ncudaMemcpyAsync 1000\ncudaMemcpyAsync 2000\ncudaMemcpyAsync 3000\n"
        "cudaMemcpy2DAsync 4000\ncuMemcpyHtoDAsync 5000\ncuMemcpyDtoHAsync 6000\n"
        "cuMemsetD32Async 8000\ncudaMemcpy 9000\n");
    assert_string_equal(
        gs_events_describe(gs_trace_select(trace, GS_ONLY(CPU_WAIT)), gs_describe_name),
        "cudaStreamSynchronize\ncudaMemcpy\n");
}

static void calls_that_name_no_stream_are_timed(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "default_stream_copies").trace;
    gs_assert_trace_whole(trace);
    assert_string_equal(
        gs_events_describe(gs_trace_select(trace, GS_ONLY(GPU_COPY)), describe_copy),
        "cudaMemset 1000\ncuMemsetD8 2000\ncuMemcpyDtoH 3000\n");
}

static void graphs_are_numbered_by_first_launch_and_ranked(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "graphs").trace;
    assert_string_equal(gs_cuda_tally(trace), "graphs 5, lengthy 1, copies 0");
    struct gs_events graphs = gs_trace_select(trace, GS_ONLY(GPU_SUBMIT));
    assert_string_equal(gs_events_describe(graphs, gs_describe_name),
                        "graph 0\ngraph 1\ngraph 0\ngraph 0\ngraph 1\n");
    assert_in_range(graphs.items[1].work.self_ns, 3990000, 5000000);
}

static void a_graph_does_not_inherit_the_name_of_a_destroyed_one(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "replaced_graph").trace;
    assert_string_equal(
        gs_events_describe(gs_trace_select(trace, GS_ONLY(GPU_SUBMIT)), gs_describe_name),
        "graph 0\ngraph 1\n");
}

static const char *describe_flags(const struct gs_event *kernel)
{
    return gs_test_format("%s%s%s", gs_cuda_short_name(kernel->name),
                          gs_event_find_arg(kernel, "first_launch") ? " first" : "",
                          gs_event_find_arg(kernel, "includes_launch") ? " idle" : "");
}

static void upper_bounds_are_flagged(void **state)
{
    struct gs_trace trace =
        GS_CUDA_TRACE(.scenario = "idle_and_busy", .env = GS_LIST("CUDA_SIM_LOAD_NS=3000")).trace;
    struct gs_events kernels = gs_trace_select(trace, GS_ACTIONS);
    /* On a GPU, an idle stream's start event may still be on its way when the call returns. */
    const char *flags = gs_events_describe(kernels, describe_flags);
    gs_assert_contains(flags, "brief first");
    gs_assert_contains(flags, "\nlengthy first");
    gs_assert_contains(flags, "\nbrief\nbrief\n");
    if (!gs_test_is_on_hardware())
        gs_assert_contains(flags, "brief first idle\n");
}

static const char *describe_labels(const struct gs_event *span)
{
    return gs_test_format("%s in %s", gs_cuda_short_name(span->name),
                          span->work.labels ? span->work.labels : "none");
}

static void ranges_nest_and_label_their_own_stream(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "ranges").trace;
    assert_string_equal(gs_cuda_tally(trace), "ranges 2, brief 3, demo::tiled<16> 1, "
                                              "demo::tiled<32> 1, lengthy 1, slow 1, copies 0");
    assert_string_equal(gs_events_describe(gs_cuda_kernels(trace, "brief"), describe_labels),
                        "brief in step/fwd\\/\"bwd\"\nbrief in step/fwd\\/\"bwd\"\n"
                        "brief in none\n");
    assert_null(gs_cuda_kernels(trace, "demo::tiled<16>").items->work.labels);

    const struct gs_event *outer = gs_events_find(trace.events, "step");
    const struct gs_event *inner = gs_events_find(trace.events, "fwd/\"bwd\"");
    const struct gs_event *slow = gs_cuda_kernels(trace, "slow").items;
    const struct gs_event *last = gs_cuda_kernels(trace, "demo::tiled<32>").items;
    assert_string_equal(last->work.labels, "step");
    assert_ptr_equal(outer->track, slow->track);
    gs_assert_within(inner, outer);
    gs_assert_within(slow, outer);
    gs_assert_within(last, outer);
    gs_assert_within(&gs_cuda_kernels(trace, "brief").items[1], inner);
    if (!gs_test_is_on_hardware()) {
        assert_in_range(outer->end_ns - outer->start_ns, 2239900, 2240100);
        assert_in_range(inner->end_ns - inner->start_ns, 39900, 40100);
    }
}

static void unbalanced_ranges_are_counted(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "unbalanced_ranges").trace;
    assert_string_equal(gs_cuda_tally(trace),
                        "ranges 1, brief 1, slow 1, copies 0, dropped_invalid 3, dropped_range 1");
    assert_string_equal(gs_events_describe(gs_trace_select(trace, GS_ACTIONS), describe_labels),
                        "brief in closed\nslow in left open\n");
}

static void spans_are_in_place_after_an_hour_of_drift(void **state)
{
    for (const char *const *drift = GS_LIST("CUDA_SIM_DRIFT_PPM=50", "CUDA_SIM_DRIFT_PPM=-50");
         *drift; drift++) {
        struct gs_trace trace = GS_CUDA_TRACE(.scenario = "hour", .env = GS_LIST(*drift)).trace;
        assert_string_equal(gs_cuda_tally(trace), "brief 122, lengthy 5, slow 60, copies 0");
        if (gs_test_is_on_hardware())
            return;
        struct gs_events kernels = gs_trace_select(trace, GS_ACTIONS);
        assert_true(kernels.items[kernels.count - 1].start_ns - kernels.items->start_ns >
                    UINT64_C(7200000000000));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_way_to_launch_has_its_call_name_and_shape),
        GS_TEST(a_kernel_has_the_hash_of_its_code_however_it_is_launched),
        GS_TEST(each_copy_has_its_bytes_and_a_blocking_one_is_a_wait),
        GS_TEST(calls_that_name_no_stream_are_timed),
        GS_TEST(graphs_are_numbered_by_first_launch_and_ranked),
        GS_TEST(a_graph_does_not_inherit_the_name_of_a_destroyed_one),
        GS_TEST(upper_bounds_are_flagged),
        GS_TEST(ranges_nest_and_label_their_own_stream),
        GS_TEST(unbalanced_ranges_are_counted),
        GS_TEST(spans_are_in_place_after_an_hour_of_drift),
    };
    return GS_RUN_TESTS(tests);
}
