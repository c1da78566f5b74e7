/* CUDA code that nobody here wrote, under `gpuspan run`. What is not installed is skipped. */
#include <string.h>

#include "tests/cuda/runs.h"

#define PYTHON(script) GS_LIST("python3", GS_SOURCE_DIR "/tests/hardware/programs/" script)

static struct gs_trace trace_python(const char *const *argv)
{
    struct gs_result alone = GS_RUN(.argv = argv, .foreign = true);
    if (alone.status == GS_EXIT_NO_HARDWARE || alone.status == 127)
        skip();
    gs_assert_status(alone, 0);
    struct gs_result traced =
        GS_RUN_OK(.argv = gs_list_join(GS_LIST(GS_GPUSPAN, "run", "-o", GS_TRACE_FILE, "--"), argv),
                  .foreign = true);
    assert_string_equal(traced.out, alone.out);
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    gs_assert_trace_whole(trace);
    return trace;
}

static void assert_kernels(struct gs_trace trace, const char *part, size_t count, size_t hashes)
{
    struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
    size_t found = 0;
    size_t distinct = 0;
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        assert_true(kernel->end_ns > kernel->start_ns);
        assert_non_null(kernel->shader);
        if (!strstr(kernel->name, part))
            continue;
        assert_string_equal(kernel->shader->hash_of, "machine-code");
        const struct gs_event *first = kernels.items;
        while (first->shader->hash != kernel->shader->hash)
            first++;
        found++;
        distinct += first == kernel;
    }
    assert_int_equal(found, count);
    assert_int_equal(distinct, hashes);
}

static void pytorch(void **state)
{
    assert_kernels(trace_python(PYTHON("with_pytorch.py")), "spin_kernel", 37, 1);
}

static void triton(void **state)
{
    assert_kernels(trace_python(PYTHON("with_triton.py")), "add_constant", 20, 2);
}

static void cupy(void **state)
{
    assert_kernels(trace_python(PYTHON("with_cupy.py")), "add_one", 15, 1);
}

static struct gs_trace trace_cublas(enum gs_cuda_way way)
{
    struct gs_result result =
        gs_process_wait_ok(gs_cuda_start((struct gs_cuda_run){.scenario = "cublas", .way = way}));
    assert_string_equal(result.out, "512\n");
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    gs_assert_trace_whole(trace);
    assert_int_equal(gs_events_named(trace.events, "multiply").count, 5);
    return trace;
}

static void cublas(void **state)
{
    struct gs_cuda_run alone = {.scenario = "cublas", .way = GS_CUDA_UNLINKED};
    if (gs_process_wait(gs_cuda_start(alone)).status == GS_EXIT_NO_HARDWARE)
        skip();
    assert_int_equal(GS_TRACE_COUNT(trace_cublas(GS_CUDA_LINKED), GPU_DISPATCH), 0);

    struct gs_events kernels =
        gs_trace_select(trace_cublas(GS_CUDA_LINKED_AND_LAUNCHED), GS_ONLY(GPU_DISPATCH));
    assert_true(kernels.count >= 5);
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        assert_non_null(kernel->work.labels);
        assert_string_equal(kernel->work.labels, "multiply");
        assert_string_equal(kernel->shader->hash_of, "machine-code");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {GS_TEST(cublas), GS_TEST(pytorch), GS_TEST(triton),
                                       GS_TEST(cupy)};
    return GS_RUN_TESTS(tests);
}
