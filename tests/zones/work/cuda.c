#include <gpuspan.h>
#include <gpuspan_cuda.h>

#include "tests/cuda/scenarios/scene.h"
#include "tests/zones/work/program.h"

static cudaStream_t stream;

void gs_backend_start(void)
{
    stream = gs_new_stream();
}

void gs_backend_submit(void)
{
    gs_launch(GS_BRIEF, stream, 1);
}

void gs_backend_wait(void)
{
    gs_wait();
}

void gs_backend_fail(void)
{
    gs_launch(GS_FAULTY, stream, 1);
    GS_CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

void gs_backend_finish(void)
{
    gs_wait();
}

static cudaGraphExec_t capture(void)
{
    GPUSPAN_ZONE("capture");
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    GS_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    gs_launch(GS_BRIEF, stream, 2);
    GS_CHECK(cudaStreamEndCapture(stream, &graph));
    GS_CHECK(cudaGraphInstantiate(&executable, graph, 0));
    GS_CHECK(cudaGraphDestroy(graph));
    return executable;
}

static void every_kind(void)
{
    gs_backend_start();
    void *memory;
    GS_CHECK(cudaMalloc(&memory, 64));
    cudaGraphExec_t graph = capture();
    {
        GPUSPAN_ZONE("launch");
        gpuspan_cuda_begin(stream, "range");
        GS_CHECK(cudaGraphLaunch(graph, stream));
        GS_CHECK(cudaMemsetAsync(memory, 0, 64, stream));
    }
    gpuspan_cuda_end(stream);
    gs_backend_finish();
    GS_CHECK(cudaGraphExecDestroy(graph));
    GS_CHECK(cudaFree(memory));
}

const struct gs_zoned_scenario gs_backend_scenarios[] = {{"every_kind", every_kind}, {NULL, NULL}};
