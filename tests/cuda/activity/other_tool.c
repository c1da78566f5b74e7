/* A program with a profiler of its own, which calls CUPTI in the order of the real one's source:
 *
 *     cuda_other_tool TOOL before|after
 *
 * The profiler starts before the program's first call of CUDA, or in the midst of its work. It
 * sees 20 kernels, and prints what it got. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cuda/cupti/library.h"
#include "tests/cuda/scenarios/scene.h"
#include "tests/cuda/simulated/control.h"

#define BUFFER_BYTES (4 << 20)
#define MAX_BUFFERS 64
#define KERNELS 20

/* JAX and Proton look each function up when they first need it. Kineto is linked with CUPTI. */
#define LOOKED_UP(name) ((__typeof__(name) *)look_up(#name))
#define V2_TYPE(name, parameters) typedef CUptiResult name##_type parameters; // NOLINT
GS_CUPTI_V2_FUNCTIONS(V2_TYPE)
#define V2(name) ((name##_type *)look_up(#name))

static const CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
static CUpti_SubscriberHandle subscriber;
static bool is_v2;

static uint8_t *buffers[MAX_BUFFERS];
static _Atomic size_t buffer_count;
static _Atomic unsigned timed_kernels, unknown_buffers;
static uint64_t started_ns;

static void (*look_up(const char *name))(void)
{
    void (*function)(void);
    *(void **)&function = dlsym(dlopen(GS_SIM_CUPTI, RTLD_LAZY), name);
    GS_CHECK(!function);
    return function;
}

static void request(uint8_t **buffer, size_t *size, size_t *most_records)
{
    GS_CHECK(buffer_count == MAX_BUFFERS);
    *buffer = buffers[buffer_count++] = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

/* Kineto drops a buffer that is not its own, and records from outside its window. */
static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    bool is_known = false;
    for (size_t i = 0; i < buffer_count; i++)
        is_known |= buffers[i] == buffer;
    unknown_buffers += !is_known;
    CUpti_Activity *record = NULL;
    while (is_known &&
           (is_v2 ? V2(cuptiActivityGetNextRecord_v2)(subscriber, buffer, used, &record)
                  : cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS) {
        const CUpti_ActivityKernel9 *kernel = (const void *)record;
        timed_kernels += record->kind == kind && kernel->end > kernel->start &&
                         kernel->start - started_ns < UINT64_C(60000000000);
    }
}

static void request_v2(uint8_t **buffer, size_t *size, size_t *most_records, void *info)
{
    request(buffer, size, most_records);
}

static void complete_v2(uint8_t *buffer, size_t size, size_t used, void *info)
{
    complete(NULL, 0, buffer, size, used);
}

static void on_callback(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *call)
{
}

/* The simulation aborts at calls that NVIDIA's release notes warn of in some versions. */
static bool is_at_least(uint32_t wanted)
{
    uint32_t version;
    GS_CHECK(cuptiGetVersion(&version));
    return version >= wanted;
}

static uint64_t read_own_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec + UINT64_C(123000000000000);
}

/* It starts the driver by counting devices, and does not subscribe. */
static void start_kineto(void)
{
    int count;
    GS_CHECK(cudaGetDeviceCount(&count));
    if (is_at_least(130100))
        GS_CHECK(cuptiActivityRegisterTimestampCallback(read_own_clock));
    GS_CHECK(cuptiActivityRegisterCallbacks(request, complete));
    GS_CHECK(cuptiActivityEnable(kind));
    GS_CHECK(cuptiGetTimestamp(&started_ns));
}

static void stop_kineto(void)
{
    if (is_at_least(130001))
        GS_CHECK(cuptiActivityDisable(kind));
    GS_CHECK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

static void start_jax(void)
{
    GS_CHECK(LOOKED_UP(cuptiGetTimestamp)(&started_ns));
    GS_CHECK(LOOKED_UP(cuptiSubscribe)(&subscriber, on_callback, NULL));
    GS_CHECK(LOOKED_UP(cuptiActivityRegisterCallbacks)(request, complete));
    GS_CHECK(LOOKED_UP(cuptiActivityEnable)(kind));
}

static void start_proton(void)
{
    GS_CHECK(LOOKED_UP(cuptiSubscribe)(&subscriber, on_callback, NULL));
    GS_CHECK(LOOKED_UP(cuptiActivityEnable)(kind));
    GS_CHECK(LOOKED_UP(cuptiActivityRegisterCallbacks)(request, complete));
    GS_CHECK(LOOKED_UP(cuptiGetTimestamp)(&started_ns));
}

static void finalize(void)
{
    GS_CHECK(LOOKED_UP(cuptiUnsubscribe)(subscriber));
    GS_CHECK(LOOKED_UP(cuptiFinalize)());
}

static void stop_subscriber(void)
{
    stop_kineto();
    finalize();
}

/* As JAX does where it is built with CUPTI 13.3. */
static void start_sharer(void)
{
    struct gs_cupti_subscriber_params params = {sizeof params, .allows_others = 1};
    is_v2 = true;
    GS_CHECK(LOOKED_UP(cuptiGetTimestamp)(&started_ns));
    GS_CHECK(V2(cuptiSubscribe_v2)(&subscriber, on_callback, NULL, &params));
    GS_CHECK(V2(cuptiActivityRegisterCallbacks_v2)(subscriber, request_v2, complete_v2));
    GS_CHECK(V2(cuptiActivityEnable_v2)(subscriber, kind, NULL));
}

static void stop_sharer(void)
{
    GS_CHECK(V2(cuptiActivityDisable_v2)(subscriber, kind, NULL));
    GS_CHECK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    finalize();
}

static const struct tool {
    const char *name;
    void (*start)(void);
    void (*stop)(void);
} tools[] = {
    {"kineto", start_kineto, stop_kineto},
    {"jax", start_jax, stop_subscriber},
    {"proton", start_proton, stop_subscriber},
    {"sharer", start_sharer, stop_sharer},
    {NULL, NULL, NULL},
};

int main(int argc, char **argv)
{
    GS_CHECK(argc != 3);
    const struct tool *tool = tools;
    while (tool->name && strcmp(tool->name, argv[1]) != 0)
        tool++;
    if (!tool->name)
        return 2;

    if (strcmp(argv[2], "after") == 0) {
        gs_launch(GS_SLOW, NULL, 3);
        GS_CHECK(cudaStreamSynchronize(NULL));
        gs_sim_pass_time(UINT64_C(100000000000));
        /* It keeps a buffer of ours out. */
        gs_launch(GS_ENDLESS, gs_new_stream(), 1);
    }
    tool->start();
    uint64_t earlier_flushes = gs_sim_flush_count();
    for (unsigned i = 0; i < KERNELS; i++) {
        gs_launch(GS_BRIEF, NULL, 1);
        GS_CHECK(cudaStreamSynchronize(NULL));
        /* Long enough for our flushes to be due. */
        gs_sim_pass_time(100000000);
        gs_sleep_ms(2);
    }
    gs_wait();
    uint64_t flushes = gs_sim_flush_count() - earlier_flushes;
    tool->stop();
    printf("%u kernels, %u unknown buffers\n", timed_kernels, unknown_buffers);
    if (!is_v2)
        printf("%zu buffers, %zu flushes\n", buffer_count, (size_t)flushes);
    gs_launch(GS_TILED_16, NULL, 2);
    gs_wait();
    return 0;
}
