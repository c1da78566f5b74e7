/* cuda_sudden_end WORK WAIT END: gives the GPU some work, waits for it in one of several ways,
 * launches two kernels that can't finish, and ends with no exit handler. */
#include <cuda_profiler_api.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/cuda/scenarios/scene.h"

static bool is(const char *argument, const char *word)
{
    return strcmp(argument, word) == 0;
}

static void launch_graph(cudaStream_t stream, unsigned kernels)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    GS_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    gs_launch(GS_BRIEF, stream, kernels);
    GS_CHECK(cudaStreamEndCapture(stream, &graph));
    GS_CHECK(cudaGraphInstantiate(&executable, graph, 0));
    GS_CHECK(cudaGraphLaunch(executable, stream));
}

static void give_work(const char *work, cudaStream_t stream)
{
    if (is(work, "graphs")) {
        launch_graph(stream, 3);
        launch_graph(stream, 0);
    }
    if (is(work, "refusal")) {
        gs_launch_shaped(GS_SLOW, stream, (unsigned[]){1, 1, 1}, (unsigned[]){4096, 1, 1}, 0);
        GS_CHECK(cudaGetLastError() == cudaSuccess);
    }
    if (is(work, "range")) {
        gs_launch(GS_SLOW, stream, 1);
        GS_CHECK(cudaProfilerStart());
    }
    gs_launch(GS_BRIEF, stream, 10);
    if (is(work, "range"))
        GS_CHECK(cudaProfilerStop());
}

static void wait_by(const char *wait, cudaStream_t stream)
{
    cudaEvent_t event;
    GS_CHECK(cudaEventCreate(&event));
    GS_CHECK(cudaEventRecord(event, stream));
    if (is(wait, "stream"))
        GS_CHECK(cudaStreamSynchronize(stream));
    if (is(wait, "event"))
        GS_CHECK(cudaEventSynchronize(event));
    if (is(wait, "device"))
        GS_CHECK(cudaDeviceSynchronize());
    if (is(wait, "context"))
        GS_CHECK(cuCtxSynchronize());
    if (is(wait, "copy")) {
        void *memory;
        GS_CHECK(cudaMalloc(&memory, sizeof(int)));
        GS_CHECK(cudaMemcpy(&(int){0}, memory, sizeof(int), cudaMemcpyDeviceToHost));
    }
    while (is(wait, "stream_query") && cudaStreamQuery(stream) == cudaErrorNotReady)
        continue;
    while (is(wait, "event_query") && cudaEventQuery(event) == cudaErrorNotReady)
        continue;
}

static void end_by(const char *end)
{
    if (is(end, "_exit"))
        _exit(0);
    if (is(end, "exec"))
        execl("/bin/true", "true", NULL);
    /* A sanitizer would handle the crash. */
    signal(SIGSEGV, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise(is(end, "term") ? SIGTERM : is(end, "crash") ? SIGSEGV : SIGKILL);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: cuda_sudden_end WORK WAIT END");
    /* A blocking copy waits for a stream like this one. */
    cudaStream_t stream;
    GS_CHECK(cudaStreamCreate(&stream));
    give_work(argv[1], stream);
    wait_by(argv[2], stream);
    gs_launch(GS_ENDLESS, stream, 2);
    if (is(argv[1], "graphs"))
        launch_graph(stream, 3);
    end_by(argv[3]);
    return 1;
}
