/* Programs that nobody here wrote. They are slow, so between them they cover each way in on each
 * PoCL once. */
#include <string.h>

#include "tests/opencl/runs.h"
#include "tests/support/report.h"

#define FFMPEG                                                                                   \
    GS_LIST("ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "opencl=d:0.0",              \
            "-filter_hw_device", "d", "-f", "lavfi", "-i", "testsrc2=s=64x48:r=30:d=1", "-vf",   \
            "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p", \
            "-f", "md5", "-")

static void assert_kernel_count(int64_t expected)
{
    yajl_val report = GS_REPORT(GS_TRACE_FILE);
    gs_assert_report_whole(report);
    assert_int_equal(gs_report_calls(report, "dispatch"), expected);
}

static void clpeak_has_20002_kernels(void **state)
{
    enum gs_opencl_way way =
        gs_test_stack() == GS_STACK_NEW ? GS_OPENCL_SHIM_NVIDIA : GS_OPENCL_LAYER;
    struct gs_result result =
        GS_CL_TRACE(.argv = GS_LIST("clpeak", "--kernel-latency"), .opencl = way, .foreign = true)
            .result;
    gs_assert_contains(result.out, "Kernel launch latency : ");
    gs_assert_lacks(result.err, "gpuspan");
    assert_kernel_count(20002);
}

static void ffmpeg_has_270_kernels_and_the_same_output(void **state)
{
    enum gs_opencl_way ways[] = {
        GS_OPENCL_SHIM, gs_test_stack() == GS_STACK_NEW ? GS_OPENCL_LAYER : GS_OPENCL_SHIM_NVIDIA};
    const char *untraced =
        GS_RUN_OK(.argv = FFMPEG, .opencl = GS_OPENCL_PLAIN, .foreign = true).out;
    gs_assert_contains(untraced, "MD5=");
    for (size_t i = 0; i < GS_COUNT_OF(ways); i++) {
        assert_string_equal(
            GS_CL_TRACE(.argv = FFMPEG, .opencl = ways[i], .foreign = true).result.out, untraced);
        assert_kernel_count(270);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(clpeak_has_20002_kernels),
        GS_TEST_BOTH_STACKS(ffmpeg_has_270_kernels_and_the_same_output),
    };
    return GS_RUN_TESTS(tests);
}
