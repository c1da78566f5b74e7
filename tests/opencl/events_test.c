/* What each call leaves in the trace. The ways in share one hook table, so they take turns. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "tests/opencl/runs.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"
#include "tests/support/report.h"

static enum gs_opencl_way way(void)
{
    return gs_test_stack() == GS_STACK_NEW ? GS_OPENCL_SHIM_NVIDIA : GS_OPENCL_LAYER;
}

static struct gs_trace trace_unchanged(const char *scenario)
{
    return GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO(scenario), .opencl = way()).trace;
}

static const char *describe_args(const struct gs_event *span)
{
    const char *text = span->name;
    for (const struct gs_arg *arg = span->args; arg < span->args + span->arg_count; arg++)
        if (strcmp(arg->name, "delay_ns") != 0 && strcmp(arg->name, GS_ARG_FIRST_CALL) != 0)
            text = gs_test_format("%s %s=%" PRIu64, text, arg->name, arg->as_uint);
    return text;
}

static const char *describe_work(const struct gs_event *span)
{
    return gs_test_format("%" PRIu64 ".%" PRIu64 " %s%s", span->work.submit, span->work.ordinal,
                          describe_args(span), span->shader ? " hashed" : "");
}

static const char *describe_call(const struct gs_event *call)
{
    return gs_test_format("%s %s", gs_event_category_name(call), call->name);
}

static void launches_have_their_sizes_submits_and_calls(void **state)
{
    struct gs_trace trace = trace_unchanged("calls");
    gs_assert_trace_whole(trace);
    assert_string_equal(
        gs_events_describe(gs_trace_select(trace, GS_GPU_WORK), describe_work),
        "0.0 one global_x=8 hashed\n"
        "0.1 one global_x=8 global_y=6 local_x=4 local_y=3 hashed\n"
        "1.0 one global_x=8 global_y=6 global_z=2 local_x=4 local_y=3 local_z=1 hashed\n"
        "2.0 clEnqueueReadBuffer bytes=4\n"
        "3.0 one global_x=1 local_x=1 hashed\n"
        "3.1 clEnqueueNativeKernel\n"
        "3.2 clEnqueueReadBuffer bytes=4\n");
    const unsigned host = GS_ONLY(CPU_SUBMIT) | GS_ONLY(CPU_WAIT) | GS_ONLY(CPU_COMPILE);
    assert_string_equal(gs_events_describe(gs_trace_select(trace, host), describe_call),
                        "cpu.compile clBuildProgram\n"
                        "cpu.submit clEnqueueNDRangeKernel\n"
                        "cpu.submit clEnqueueNDRangeKernel\n"
                        "cpu.submit clEnqueueNDRangeKernel\n"
                        "cpu.wait clFinish\n"
                        "cpu.wait clEnqueueReadBuffer\n"
                        "cpu.submit clEnqueueTask\n"
                        "cpu.submit clEnqueueNativeKernel\n"
                        "cpu.wait clWaitForEvents\n"
                        "cpu.wait clEnqueueReadBuffer\n");

    const struct gs_event *device = gs_events_named(trace.events, GS_RECORD_DEVICE).items;
    assert_string_equal(gs_event_text(device, "api"), "opencl");
    assert_string_equal(gs_event_text(device, "architecture"), "software");
    gs_assert_contains(gs_event_text(device, "driver"),
                       gs_test_stack() == GS_STACK_NEW ? "7." : "3.");
}

static void first_calls_are_those_that_pocl_compiles_for(void **state)
{
    struct gs_traced_run run = GS_CL_TRACE(.argv = GS_CL_SCENARIO("forms"), .opencl = way());
    assert_string_equal(gs_cl_first_calls(run.trace), "10001101010");
    gs_assert_contains(run.result.out, "10001101010\n");
}

static const char *describe_transfers(struct gs_trace trace)
{
    gs_assert_trace_whole(trace);
    struct gs_events copies = gs_trace_select(trace, GS_ONLY(GPU_COPY));
    const char *lines = "";
    GS_ARRAY_FOR_EACH (copy, &copies) {
        assert_non_null(gs_event_find_arg(copy, "delay_ns"));
        bool blocks = gs_cl_call_of(trace, copy)->category == GS_CATEGORY_CPU_WAIT;
        lines = gs_test_format("%s%s%s\n", lines, describe_args(copy), blocks ? " blocks" : "");
    }
    return lines;
}

static void each_transfer_has_its_bytes(void **state)
{
    assert_string_equal(describe_transfers(trace_unchanged("transfers")),
                        "clEnqueueWriteBuffer bytes=100\n"
                        "clEnqueueFillBuffer bytes=200\n"
                        "clEnqueueCopyBuffer bytes=300\n"
                        "clEnqueueReadBuffer bytes=400\n"
                        "clEnqueueWriteBufferRect bytes=30 blocks\n"
                        "clEnqueueCopyBufferRect bytes=105\n"
                        "clEnqueueReadBufferRect bytes=70 blocks\n"
                        "clEnqueueMapBuffer bytes=500 blocks\n"
                        "clEnqueueUnmapMemObject\n"
                        "clEnqueueMigrateMemObjects\n"
                        "clEnqueueWriteImage bytes=24\n"
                        "clEnqueueFillImage bytes=36\n"
                        "clEnqueueCopyImage bytes=48\n"
                        "clEnqueueCopyImageToBuffer bytes=60\n"
                        "clEnqueueCopyBufferToImage bytes=288\n"
                        "clEnqueueReadImage bytes=336 blocks\n"
                        "clEnqueueMapImage bytes=96 blocks\n"
                        "clEnqueueUnmapMemObject\n"
                        "clEnqueueSVMMemFill bytes=800\n"
                        "clEnqueueSVMMemcpy bytes=700 blocks\n"
                        "clEnqueueSVMMap bytes=600 blocks\n"
                        "clEnqueueSVMUnmap\n"
                        "clEnqueueSVMMigrateMem\n"
                        "clEnqueueReadBuffer bytes=4 blocks\n");

    yajl_val row = gs_report_row(GS_REPORT(GS_TRACE_FILE), "name", "clEnqueueCopyBuffer");
    assert_int_equal(gs_json_integer(row, "bytes"), 300);
    double expected = 300e9 / gs_json_number(row, "total_ns");
    assert_in_range(gs_json_integer(row, "bytes_per_second"), expected - 1, expected + 1);
}

static void intel_usm_transfers_have_their_bytes(void **state)
{
    assert_string_equal(describe_transfers(trace_unchanged("intel_usm")),
                        "clEnqueueMemFillINTEL bytes=900\n"
                        "clEnqueueMemcpyINTEL bytes=850 blocks\n"
                        "clEnqueueReadBuffer bytes=4 blocks\n");
}

static void pocls_own_copy_has_its_bytes(void **state)
{
    struct gs_traced_run run =
        GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO("pocl_rect"), .opencl = way());
    gs_assert_contains(run.result.out, "21 bytes written");
    assert_string_equal(describe_transfers(run.trace),
                        "clEnqueueSVMMemcpyRectPOCL bytes=21 blocks\n"
                        "clEnqueueReadBuffer bytes=4 blocks\n");
}

/* The simulated driver prints the arguments that it gets. */
static void the_extensions_that_pocl_lacks_are_timed_too(void **state)
{
    /* NVIDIA's loader takes only a folder. */
    gs_file_write_text("simulated.icd", GS_TEST_LIB_DIR "/libcl_simulated_driver.so\n");
    const char *vendors = gs_test_format("OCL_ICD_VENDORS=%s/", gs_test_scratch());
    for (enum gs_opencl_way each = GS_OPENCL_LAYER; each <= GS_OPENCL_SHIM_NVIDIA; each++) {
        struct gs_traced_run run =
            GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO("extension_commands"), .opencl = each,
                                  .env = GS_LIST(vendors));
        assert_string_equal(describe_transfers(run.trace),
                            "clEnqueueAcquireGLObjects\n"
                            "clEnqueueReleaseGLObjects\n"
                            "clEnqueueAcquireEGLObjectsKHR\n"
                            "clEnqueueReleaseEGLObjectsKHR\n"
                            "clEnqueueAcquireExternalMemObjectsKHR\n"
                            "clEnqueueReleaseExternalMemObjectsKHR\n"
                            "clEnqueueAcquireVA_APIMediaSurfacesINTEL\n"
                            "clEnqueueReleaseVA_APIMediaSurfacesINTEL\n"
                            "clEnqueueAcquireGrallocObjectsIMG\n"
                            "clEnqueueReleaseGrallocObjectsIMG\n"
                            "clEnqueueMigrateMemObjectEXT\n"
                            "clEnqueueCopyBufferP2PAMD bytes=100\n"
                            "clEnqueueSVMMemcpyARM bytes=200 blocks\n"
                            "clEnqueueSVMMemFillARM bytes=300\n"
                            "clEnqueueSVMMapARM bytes=400 blocks\n"
                            "clEnqueueSVMUnmapARM\n"
                            "clEnqueueGenerateMipmapIMG\n"
                            "clEnqueueMigrateMemINTEL\n"
                            "clEnqueueReadHostPipeINTEL bytes=500 blocks\n"
                            "clEnqueueWriteHostPipeINTEL bytes=600\n"
                            "clEnqueueAcquireGLObjects\n"
                            "clEnqueueReleaseGLObjects\n"
                            "clEnqueueReadBuffer bytes=4 blocks\n");
    }
}

static void durations_and_delays_are_those_that_the_program_reads(void **state)
{
    for (enum gs_opencl_way each = GS_OPENCL_LAYER; each <= GS_OPENCL_SHIM_NVIDIA; each++)
        gs_cl_assert_own_times(GS_CL_TRACE(.argv = GS_CL_SCENARIO("self_timed"), .opencl = each),
                               true);
}

static void each_queue_has_a_track_in_start_order(void **state)
{
    struct gs_trace trace =
        GS_CL_TRACE(.argv = GS_CL_SCENARIO("out_of_order"), .opencl = way()).trace;
    struct gs_events spans = gs_trace_select(trace, GS_ACTIONS);
    const struct gs_event *held = gs_events_find(spans, "hundred");
    assert_int_equal(held->work.ordinal, 0);
    GS_ARRAY_FOR_EACH (span, &spans) {
        bool is_kernel = span->category == GS_CATEGORY_GPU_DISPATCH;
        assert_int_equal(span->track == held->track, is_kernel);
    }
    struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
    assert_string_equal(kernels.items[kernels.count - 1].name, "hundred");
    GS_ARRAY_FOR_EACH (kernel, &kernels)
        assert_in_range(kernel->start_ns, 0, held->start_ns);
}

static void forced_profiling_is_invisible(void **state)
{
    struct gs_cl_runs runs = gs_cl_trace_every_way(GS_CL_SCENARIO("queries"));
    GS_ARRAY_FOR_EACH (run, &runs) {
        gs_assert_contains(run->result.out, "status -7, untouched");
        gs_assert_contains(run->result.out, "status 0, written");
        assert_string_equal(gs_cl_tally(run->trace), "one 8, copies 1");
    }
}

static void forced_profiling_is_invisible_through_the_khr_call(void **state)
{
    struct gs_cl_runs runs = gs_cl_trace_every_way(GS_CL_SCENARIO("khr_queries"));
    GS_ARRAY_FOR_EACH (run, &runs)
        assert_string_equal(gs_cl_tally(run->trace), "one 5, copies 1");
}

static void no_extension_function_is_made_up(void **state)
{
    GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO("extension_addresses"), .opencl = GS_OPENCL_LAYER);
}

static void a_failed_command_is_recorded_as_failed(void **state)
{
    struct gs_traced_run run =
        GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO("failed_command"), .opencl = way());
    assert_string_equal(gs_cl_tally(run.trace), "one 2, copies 1, untimed_failed 1");
    const struct gs_event *failure = gs_events_find(run.trace.events, "hundred");
    assert_int_equal(failure->kind, GS_EVENT_INSTANT);
    assert_string_equal(gs_event_category_name(failure), "gpu.failed");
    assert_non_null(failure->shader);
    gs_assert_contains(run.result.out, gs_test_format("status %" PRId64 "\n",
                                                      (int64_t)gs_event_number(failure, "status")));
}

static void assert_command_buffer(const char *argument)
{
    struct gs_trace trace =
        GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO("command_buffer", argument), .opencl = way())
            .trace;
    assert_string_equal(gs_cl_tally(trace), "copies 1, untimed_command_buffer 6");
    struct gs_events submits = gs_trace_select(trace, GS_ONLY(GPU_SUBMIT));
    assert_int_equal(submits.count, 2);
    GS_ARRAY_FOR_EACH (submit, &submits) {
        assert_string_equal(gs_event_text(submit, "kernels"), "one x2, hundred");
        assert_string_equal(gs_cl_call_of(trace, submit)->name, "clEnqueueCommandBufferKHR");
    }
}

static void a_command_buffer_lists_its_kernels_and_invents_no_durations(void **state)
{
    assert_command_buffer(NULL);
}

static void a_remapped_command_buffer_has_the_kernels_of_its_original(void **state)
{
    assert_command_buffer("remapped");
}

static void finished_work_arrives_without_a_blocking_call(void **state)
{
    const char *expected = "one 10, copies 0, cut short";
    struct gs_process *process = GS_START(.argv = GS_CL_SCENARIO("lingers"), .opencl = way(),
                                          .env = GS_LIST("GPUSPAN_OUTPUT=" GS_TRACE_FILE));
    gs_process_await_output(process, "done");
    for (int tries = 0; tries < 600; tries++) {
        if (strcmp(gs_cl_tally(gs_trace_read(GS_TRACE_FILE)), expected) == 0)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    kill(gs_process_pid(process), SIGKILL);
    assert_int_equal(gs_process_wait(process).signal, SIGKILL);
    assert_string_equal(gs_cl_tally(gs_trace_read(GS_TRACE_FILE)), expected);
}

static const char *describe_api(const struct gs_event *span)
{
    return span->track->api;
}

static int by_start(const void *first, const void *second)
{
    const struct gs_event *a = first;
    const struct gs_event *b = second;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void vulkan_and_opencl_share_one_file_and_clock(void **state)
{
    /* The LLVMs of the new lavapipe and the new PoCL crash in one process, even untraced. */
    const char *const *system_lavapipe =
        GS_LIST("VK_DRIVER_FILES=/usr/share/vulkan/icd.d", "VK_LOADER_DRIVERS_SELECT=lvp_icd*");
    const char *const *variables =
        gs_layer_enabled(gs_test_stack() == GS_STACK_NEW ? system_lavapipe : NULL);
    for (enum gs_opencl_way each = GS_OPENCL_LAYER; each <= GS_OPENCL_SHIM_NVIDIA; each++) {
        struct gs_trace trace =
            GS_CL_TRACE(.argv = GS_CL_SCENARIO("with_vulkan"), .opencl = each, .env = variables)
                .trace;
        gs_assert_trace_whole(trace);
        assert_int_equal(gs_list_count(gs_file_glob("*.pftrace")), 1);
        gs_events_find(trace.events, GS_RECORD_PROCESS);

        struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
        qsort((void *)kernels.items, kernels.count, sizeof *kernels.items, by_start);
        assert_string_equal(gs_events_describe(kernels, describe_api),
                            "opencl\nvulkan\nopencl\nvulkan\nopencl\nvulkan\n");
        for (size_t i = 1; i < kernels.count; i++) {
            assert_true(kernels.items[i].start_ns > kernels.items[i - 1].end_ns);
            assert_true(kernels.items[i].work.submit > kernels.items[i - 1].work.submit);
        }
    }
}

static const char *describe_slice(const struct gs_event *span)
{
    return gs_test_format("%" PRIu64 "|%" PRIu64 "|%s", span->start_ns,
                          span->end_ns - span->start_ns, span->name);
}

/* Spans overlap on this queue. */
static void perfetto_and_the_report_read_the_same_counts_and_times(void **state)
{
    const char *const *paths = GS_LIST("trace.pftrace", "trace.json");
    for (size_t i = 0; paths[i]; i++)
        GS_RUN_OK(.argv = GS_CL_SCENARIO("out_of_order"), .opencl = way(),
                  .env = GS_LIST(gs_test_format("GPUSPAN_OUTPUT=%s", paths[i])));
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        paths,
        GS_LIST(
            "select ts, dur, name from slice where category like 'gpu.%' order by ts, id",
            "select a.category, b.category, count(*) from flow join slice a on a.id = slice_out "
            "join slice b on b.id = slice_in group by 1, 2"));
    for (size_t i = 0; paths[i]; i++) {
        struct gs_events spans = gs_trace_select(gs_trace_read(paths[i]), GS_GPU_WORK);
        qsort((void *)spans.items, spans.count, sizeof *spans.items, by_start);
        assert_string_equal(results[i].problems, "");
        assert_string_equal(gs_test_format("%s\n", results[i].answers[0]),
                            gs_events_describe(spans, describe_slice));
        assert_string_equal(results[i].answers[1],
                            "cpu.submit|gpu.dispatch|51\ncpu.wait|gpu.copy|1");

        yajl_val row = gs_report_row(GS_REPORT(paths[i]), "name", "hundred");
        const struct gs_event *span = gs_events_find(spans, "hundred");
        assert_string_equal(gs_json_string(row, "api"), "opencl");
        assert_int_equal(gs_json_integer(row, "total_ns"), span->end_ns - span->start_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(launches_have_their_sizes_submits_and_calls),
        GS_TEST_BOTH_STACKS(first_calls_are_those_that_pocl_compiles_for),
        GS_TEST_BOTH_STACKS(each_transfer_has_its_bytes),
        GS_TEST_NEW_STACK(intel_usm_transfers_have_their_bytes),
        GS_TEST_NEW_STACK(pocls_own_copy_has_its_bytes),
        GS_TEST_BOTH_STACKS(the_extensions_that_pocl_lacks_are_timed_too),
        GS_TEST_BOTH_STACKS(durations_and_delays_are_those_that_the_program_reads),
        GS_TEST(each_queue_has_a_track_in_start_order),
        GS_TEST_BOTH_STACKS(forced_profiling_is_invisible),
        GS_TEST_NEW_STACK(forced_profiling_is_invisible_through_the_khr_call),
        GS_TEST(no_extension_function_is_made_up),
        GS_TEST_BOTH_STACKS(a_failed_command_is_recorded_as_failed),
        GS_TEST_BOTH_STACKS(a_command_buffer_lists_its_kernels_and_invents_no_durations),
        GS_TEST_NEW_STACK(a_remapped_command_buffer_has_the_kernels_of_its_original),
        GS_TEST(finished_work_arrives_without_a_blocking_call),
        GS_TEST_BOTH_STACKS(vulkan_and_opencl_share_one_file_and_clock),
        GS_TEST(perfetto_and_the_report_read_the_same_counts_and_times),
    };
    return GS_RUN_TESTS(tests);
}
