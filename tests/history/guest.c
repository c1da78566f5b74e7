/* A program for the flight recorder, which does as its arguments say:
 *   start      start a.json as a flight recorder     gpu      from now on, 2 dispatches a frame
 *   frames=N   N frames with a zone "update"         zones=N  N such zones, with no frames
 *   jump=S     move the clock forward                keep=N   gpuspan_keep_frames
 *   leave      _exit, once the device is destroyed
 *   wait       wait for the GPU                      flush    gpuspan_flush
 *   write      gpuspan_write_history                 clear    gpuspan_clear_frames
 *   idle       wait for the GPU, and flush           stop     gpuspan_stop
 *   begin      begin a zone "outer"                  end      end it
 *   await      say "ready", and wait for a file "go" kill     die of SIGKILL */
#include <gpuspan.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/clock.h"
#include "tests/vulkan/workloads/gpu/pipeline.h"

#define IN_FLIGHT 3

static struct gs_gpu gpu;
static VkCommandBuffer commands[IN_FLIGHT];
static VkFence fences[IN_FLIGHT];
static unsigned submit_count;
static gpuspan_zone outer;

static void check(gpuspan_status status)
{
    if (status != GPUSPAN_OK)
        gs_gpu_fail("gpuspan", gpuspan_error());
}

static void start_gpu(void)
{
    gs_gpu_init(&gpu, &(struct gs_gpu_request){0});
    VkPipeline pipeline = gs_gpu_compute(&gpu, "work.comp");
    for (int i = 0; i < IN_FLIGHT; i++) {
        fences[i] = gs_gpu_fence(&gpu);
        commands[i] = gs_commands_start(&gpu, 0);
        gs_commands_bind_compute(&gpu, commands[i], pipeline, (struct gs_work_size){1, 1});
        for (int j = 0; j < 2; j++) {
            vkCmdDispatch(commands[i], 1, 1, 1);
            gs_commands_barrier(commands[i]);
        }
        gs_commands_end(commands[i]);
    }
}

static void update(void)
{
    GPUSPAN_ZONE("update");
    if (!gpu.device)
        return;
    unsigned slot = submit_count % IN_FLIGHT;
    if (submit_count++ >= IN_FLIGHT) {
        /* As many programs do when their device is lost, it gives up with no clean-up. */
        if (vkWaitForFences(gpu.device, 1, &fences[slot], VK_TRUE, UINT64_MAX) != VK_SUCCESS)
            _exit(0);
        GS_VK_CHECK(vkResetFences(gpu.device, 1, &fences[slot]));
    }
    gs_gpu_submit(&gpu, &commands[slot], 1, fences[slot]);
}

static void await_go(void)
{
    puts("ready");
    (void)fflush(stdout);
    while (access("go", F_OK) != 0)
        usleep(2000);
}

static void do_step(const char *step, unsigned number)
{
    bool has_frames = strcmp(step, "frames") == 0;
    if (has_frames || strcmp(step, "zones") == 0) {
        for (unsigned i = 0; i < number; i++) {
            update();
            if (has_frames)
                gpuspan_mark_frame(GPUSPAN_MAIN);
        }
    } else if (strcmp(step, "start") == 0) {
        check(gpuspan_start("a.json", GPUSPAN_FLIGHT_RECORDER, NULL));
    } else if (strcmp(step, "gpu") == 0) {
        start_gpu();
    } else if (strcmp(step, "jump") == 0) {
        gs_test_clock_jump_s(number);
    } else if (strcmp(step, "keep") == 0) {
        check(gpuspan_keep_frames(GPUSPAN_MAIN, number));
    } else if (strcmp(step, "write") == 0) {
        check(gpuspan_write_history(GPUSPAN_MAIN));
    } else if (strcmp(step, "clear") == 0) {
        check(gpuspan_clear_frames(GPUSPAN_MAIN));
    } else if (strcmp(step, "idle") == 0) {
        GS_VK_CHECK(vkQueueWaitIdle(gpu.queue));
        check(gpuspan_flush(GPUSPAN_MAIN));
    } else if (strcmp(step, "wait") == 0) {
        GS_VK_CHECK(vkQueueWaitIdle(gpu.queue));
    } else if (strcmp(step, "flush") == 0) {
        check(gpuspan_flush(GPUSPAN_MAIN));
    } else if (strcmp(step, "stop") == 0) {
        check(gpuspan_stop(GPUSPAN_MAIN));
    } else if (strcmp(step, "begin") == 0) {
        outer = gpuspan_begin(GPUSPAN_MAIN, gpuspan_intern("outer", NULL));
    } else if (strcmp(step, "end") == 0) {
        gpuspan_end(outer);
    } else if (strcmp(step, "await") == 0) {
        await_go();
    } else if (strcmp(step, "leave") == 0) {
        gs_gpu_finish(&gpu);
        _exit(0);
    } else if (strcmp(step, "kill") == 0) {
        (void)raise(SIGKILL);
    } else {
        gs_gpu_fail("unknown step", step);
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *number = argv[i];
        const char *step = strsep(&number, "=");
        do_step(step, number ? (unsigned)strtoul(number, NULL, 10) : 0);
    }
    if (gpu.device)
        gs_gpu_finish(&gpu);
    return 0;
}
