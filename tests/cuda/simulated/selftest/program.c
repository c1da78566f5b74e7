/* Runs the case that its argument names on the simulated stack, without gpuspan. */
#include <cupti.h>
#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/cuda/simulated/control.h"

#define CHECK(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))
#define OK(call) CHECK((call) == 0)
#define NS_PER_S UINT64_C(1000000000)

void launch(uint64_t duration_ns, cudaStream_t stream);
void launch_with_an_int(void);

static CUpti_SubscriberHandle subscriber;

static _Noreturn void give_up(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s\n", line, condition);
    _exit(1);
}

static uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static cudaEvent_t new_record(cudaStream_t stream)
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, stream));
    return event;
}

static void event_on_another_context(void)
{
    cudaEvent_t event = new_record(NULL);
    OK(cudaSetDevice(1));
    cuEventRecord(event, NULL);
}

static void event_after_destroy(void)
{
    cudaEvent_t event = new_record(NULL);
    OK(cudaEventDestroy(event));
    cuEventQuery(event);
}

static void event_after_reset(void)
{
    cudaEvent_t event = new_record(NULL);
    OK(cudaDeviceReset());
    new_record(NULL);
    cuEventQuery(event);
}

static void stream_after_destroy(void)
{
    cudaStream_t stream = new_stream(0);
    OK(cudaStreamDestroy(stream));
    cuStreamQuery(stream);
}

static void *query(void *event)
{
    OK(cuEventQuery(event));
    return NULL;
}

static void *query_relaxed(void *event)
{
    OK(cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED}));
    return query(event);
}

static void capture_beside(void *(*other_thread)(void *))
{
    cudaEvent_t event = new_record(NULL);
    cudaStream_t stream = new_stream(0);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(300, stream);
    launch(400, stream);
    pthread_t thread;
    OK(pthread_create(&thread, NULL, other_thread, event));
    OK(pthread_join(thread, NULL));
    CHECK(cuStreamIsCapturing(NULL, &(CUstreamCaptureStatus){0}) ==
          CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
}

static void query_during_capture(void)
{
    capture_beside(query);
}

static void graph(void)
{
    capture_beside(query_relaxed);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(*size = 1024);
    *most_records = 0;
}

static void print_records(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                          size_t used)
{
    for (CUpti_Activity *record = NULL; cuptiActivityGetNextRecord(buffer, used, &record) == 0;) {
        const CUpti_ActivityKernel10 *kernel = (const void *)record;
        printf("%s %u %llu\n", kernel->name, kernel->correlationId,
               (unsigned long long)(kernel->end - kernel->start));
    }
    free(buffer);
}

static void on_callback(void *action, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    if (action && strcmp(action, "call") == 0)
        cuCtxGetCurrent(&(CUcontext){0});
    if (action && strcmp(action, "flush") == 0)
        cuptiActivityFlushAll(0);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        const CUpti_ModuleResourceData *module =
            ((const CUpti_ResourceData *)data)->resourceDescriptor;
        CHECK(module->cubinSize > SELFMAG && memcmp(module->pCubin, ELFMAG, SELFMAG) == 0);
        puts("module");
    } else {
        const CUpti_CallbackData *call = data;
        if (call->callbackSite == CUPTI_API_EXIT)
            printf("%s %u\n", call->symbolName, call->correlationId);
    }
}

static void launch_with_subscriber(const char *action)
{
    OK(cuptiSubscribe(&subscriber, on_callback, (void *)action));
    OK(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                           CUPTI_CBID_RESOURCE_MODULE_LOADED));
    OK(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                           CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
    OK(cuptiActivityRegisterCallbacks(give_buffer, print_records));
    OK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    launch(NS_PER_S * 600, NULL);
}

static void call_in_callback(void)
{
    launch_with_subscriber("call");
}

static void flush_in_callback(void)
{
    launch_with_subscriber("flush");
}

static void finalize(void)
{
    cuptiSubscribe(&subscriber, NULL, NULL);
    cuptiFinalize();
    cuptiUnsubscribe(subscriber);
}

static void activity(void)
{
    launch_with_subscriber(NULL);
    CHECK(cuptiSubscribe(&subscriber, on_callback, NULL) ==
          CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
    OK(cuptiActivityFlushAll(0));
    puts("waits");
    OK(cudaDeviceSynchronize());
    OK(cuptiActivityFlushAll(0));
    launch(NS_PER_S * 600, NULL);
    OK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

static void call_in_child(void)
{
    OK(cuInit(0));
    if (fork() == 0) {
        cuCtxGetCurrent(&(CUcontext){0});
        _exit(0);
    }
    int status;
    wait(&status);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
}

static void streams(void)
{
    cudaStream_t blocking = new_stream(0), apart = new_stream(cudaStreamNonBlocking);
    char *memory, text[] = "copied", copy[sizeof text];
    OK(cudaMalloc((void **)&memory, sizeof text));
    launch(NS_PER_S * 600, blocking);
    launch(5000, apart);
    launch_with_an_int();
    OK(cudaMemcpyAsync(memory, text, sizeof text, cudaMemcpyHostToDevice, cudaStreamPerThread));
    OK(cudaMemcpy(copy, memory, sizeof text, cudaMemcpyDeviceToHost));
    OK(strcmp(copy, text));
}

/* With a drift of 100 in a million. */
static void an_hour(void)
{
    cudaEvent_t start = new_record(NULL);
    uint64_t start_ns = now_ns();
    gs_sim_pass_time(3600 * NS_PER_S + 100000);
    cudaEvent_t end = new_record(NULL);
    CHECK((now_ns() - start_ns) / NS_PER_S / 60 == 60);
    float ms;
    OK(cudaEventElapsedTime(&ms, start, end));
    CHECK(ms == 3600360.0F); /* the odd 0.1 ms is below a float's step */
}

static void fault(void)
{
    launch(NS_PER_S * 600, NULL);
    launch(GS_SIM_FAULT, NULL);
    cudaEvent_t event = new_record(NULL);
    CHECK(cuEventQuery(event) == CUDA_ERROR_NOT_READY);
    CHECK(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
    CHECK(cuEventQuery(event) == CUDA_ERROR_LAUNCH_FAILED);
    OK(cudaDeviceReset());
    CHECK(cudaGetLastError() == cudaErrorLaunchFailure);
    launch(1, NULL);
    OK(cudaGetLastError());
}

static void expect_no_driver(void)
{
    CHECK(cuCtxGetCurrent(&(CUcontext){0}) == CUDA_ERROR_DEINITIALIZED);
}

static void planned_errors(void)
{
    atexit(expect_no_driver);
    gs_sim_fail("cuEventCreate", CUDA_ERROR_OUT_OF_MEMORY, 1, 1);
    new_record(NULL);
    CHECK(cudaEventCreate(&(cudaEvent_t){0}) == cudaErrorMemoryAllocation);
    new_record(NULL);
}

#define THREADS 4
#define LAUNCHES 2000

static void *launch_many(void *unused)
{
    for (int i = 0; i < LAUNCHES; i++) {
        launch(100, cudaStreamPerThread);
        cudaEvent_t event = new_record(cudaStreamPerThread);
        OK(cudaEventSynchronize(event));
        OK(cudaEventDestroy(event));
    }
    return unused;
}

static void threads(void)
{
    launch_with_subscriber(NULL);
    pthread_t ids[THREADS];
    for (int i = 0; i < THREADS; i++)
        OK(pthread_create(&ids[i], NULL, launch_many, NULL));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(ids[i], NULL));
    OK(cuptiActivityFlushAll(0));
    CHECK(gs_sim_counts_so_far().kernels == THREADS * LAUNCHES + 1);
}

int main(int argc, char **argv)
{
#define CASE(name)                                \
    if (argc == 2 && strcmp(argv[1], #name) == 0) \
    return name(), 0
    CASE(event_on_another_context);
    CASE(event_after_destroy);
    CASE(event_after_reset);
    CASE(stream_after_destroy);
    CASE(query_during_capture);
    CASE(call_in_callback);
    CASE(flush_in_callback);
    CASE(finalize);
    CASE(call_in_child);
    CASE(graph);
    CASE(activity);
    CASE(streams);
    CASE(an_hour);
    CASE(fault);
    CASE(planned_errors);
    CASE(threads);
    return 2;
}
