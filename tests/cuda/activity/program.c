/* Scenarios that are about CUPTI itself: cuda_activity_program SCENARIO [LIBRARY to load first] */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/cuda/scenarios/scene.h"

static int print_if_cupti(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    char *path = strstr(object->dlpi_name, "/libcupti") ? realpath(object->dlpi_name, NULL) : NULL;
    if (path)
        puts(path);
    free(path);
    return 0;
}

static void show_cupti(void)
{
    gs_scenario_basic();
    dl_iterate_phdr(print_if_cupti, NULL);
}

/* More launches than the ring holds, behind a kernel whose record comes after all of theirs. */
static void flood(void)
{
    cudaStream_t stream = gs_new_stream();
    gs_launch(GS_ENDLESS, gs_new_stream(), 1);
    for (unsigned i = 0; i < 80; i++) {
        gs_launch(GS_BRIEF, stream, 1000);
        GS_CHECK(cudaStreamSynchronize(stream));
        gs_sleep_ms(2);
    }
    gs_wait();
}

/* The first buffer is held back, with the first part of the other stream's work. */
static void late_buffer(void)
{
    cudaStream_t stream = gs_new_stream();
    gs_launch(GS_ENDLESS, gs_new_stream(), 1);
    gs_launch(GS_BRIEF, stream, 500);
    GS_CHECK(cudaStreamSynchronize(stream));
    gs_sleep_ms(100);
    gs_wait();
}

/* More unfinished work than the small buffers hold, as a loop of large graphs has. */
static void deep_queue(void)
{
    cudaStream_t stream = gs_new_stream();
    gs_launch(GS_ENDLESS, stream, 1);
    gs_launch(GS_INSTANT, stream, 320000);
    gs_wait();
}

static void long_name(void)
{
    static char name[5001];
    memset(name, 'k', sizeof name - 1);
    cudaStream_t stream = gs_new_stream();
    CUmodule module;
    CUfunction function;
    GS_CHECK(cuModuleLoad(&module, GS_LONG_NAME_CUBIN));
    GS_CHECK(cuModuleGetFunction(&function, module, name));
    gs_launch_from_cubin(function, stream, 1);

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    GS_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    gs_launch_from_cubin(function, stream, 1);
    GS_CHECK(cudaStreamEndCapture(stream, &graph));
    GS_CHECK(cudaGraphInstantiate(&executable, graph, 0));
    GS_CHECK(cudaGraphLaunch(executable, stream));
    gs_wait();
}

/* Work all the time, and no wait for the device. Prints the flushes and the milliseconds. */
static void steady(void)
{
    uint64_t (*count_flushes)(void);
    struct timespec start, end;
    clock_gettime(CLOCK_BOOTTIME, &start);
    for (unsigned i = 0; i < 200; i++) {
        gs_launch(GS_INSTANT, NULL, 1);
        gs_sleep_ms(2);
    }
    *(void **)&count_flushes =
        dlsym(dlopen("libcupti.so.13", RTLD_LAZY | RTLD_NOLOAD), "gs_sim_flush_count");
    uint64_t flushes = count_flushes();
    clock_gettime(CLOCK_BOOTTIME, &end);
    printf("%zu %ld\n", (size_t)flushes,
           (end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000);
}

static void release_context(void)
{
    (void)cuDevicePrimaryCtxRelease(0);
}

/* As the runtime does, in an exit handler that is older than CUPTI's. */
static void late_release(void)
{
    GS_CHECK(atexit(release_context));
    gs_launch(GS_BRIEF, gs_new_stream(), 3);
}

int main(int argc, char **argv)
{
    GS_CHECK(argc < 2 || (argc > 2 && !dlopen(argv[2], RTLD_LAZY)));
    if (strcmp(argv[1], "flood") == 0)
        flood();
    else if (strcmp(argv[1], "late_buffer") == 0)
        late_buffer();
    else if (strcmp(argv[1], "deep_queue") == 0)
        deep_queue();
    else if (strcmp(argv[1], "long_name") == 0)
        long_name();
    else if (strcmp(argv[1], "steady") == 0)
        steady();
    else if (strcmp(argv[1], "late_release") == 0)
        late_release();
    else
        show_cupti();
    return 0;
}
