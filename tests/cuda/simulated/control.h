/* A simulated CUDA driver, runtime and CUPTI, written from the public headers. Misuse aborts with a
 * line on stderr that starts with GS_SIM_MISUSE.
 *
 * There are two devices. Kernels run no code: a kernel lasts as many nanoseconds as its first
 * argument says, or GS_SIM_DEFAULT_KERNEL_NS if that is not 8 bytes or is above a day (a pointer).
 * Copies and memsets take effect at once and last gs_sim_copy_ns. Streams never compete.
 *
 * Variables, all optional:
 *
 *   CUDA_SIM_TRUTH=FILE         appends each operation to FILE; see truth.h
 *   CUDA_SIM_CLOCK=virtual      see below; the default is the real clock
 *   CUDA_SIM_DRIFT_PPM=N        device 0's clock gains N in a million, device 1's loses as much
 *   CUDA_SIM_LAUNCH_NS=N        from a launch call to the earliest start of its work
 *   CUDA_SIM_EVENT_NS=N         the same for an event
 *   CUDA_SIM_FIRST_EVENT_NS=N   is added for the first event on a non-blocking stream with no work
 *   CUDA_SIM_LOAD_NS=N          how long the call that loads a module takes
 *   CUDA_SIM_FAIL=NAME:CODE:N   gs_sim_fail(NAME, CODE, N, forever)
 *   CUDA_SIM_FAULT=CODE         the error that GS_SIM_FAULT gives
 *   CUDA_SIM_DRIVER_VERSION=N   what cuDriverGetVersion says
 *   CUDA_SIM_CUPTI_VERSION=N    what cuptiGetVersion says
 *   CUDA_SIM_CUPTI_TAKEN=1      another tool has subscribed
 *   CUDA_SIM_CUPTI_DROP=N       every Nth activity record is dropped, and counted
 *   CUDA_SIM_CUPTI_LOSE=N       every Nth is lost, and not counted
 *   CUDA_SIM_CUPTI_SHIFT_NS=N   is added to the times in records; it may be negative
 *   CUDA_SIM_CUPTI_STEP_NS=N    CUPTI's own clock is set forward by N at the first record
 *   CUDA_SIM_CUPTI_FATAL=N      after N records, CUPTI reports a fatal error and falls silent
 *
 * The virtual clock replaces CLOCK_BOOTTIME, and no other, in a program that links the driver. Load
 * on the machine does not move it. It gains 1 ns at each reading and 1 us when a thread that has
 * launched polls unfinished work, and it jumps when a thread waits for work or calls
 * gs_sim_pass_time. So that nothing hangs, it also follows real time once main has returned, and
 * while the program has enqueued nothing for half a second. One thread's jump can fall between
 * another's event and launch, and lengthen that pair, as preemption does on hardware.
 *
 * In a forked child the runtime gives cudaErrorInitializationError; any other call is misuse. */
#ifndef GPUSPAN_TESTS_CUDA_SIMULATED_CONTROL_H
#define GPUSPAN_TESTS_CUDA_SIMULATED_CONTROL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GS_SIM_MISUSE "simulated CUDA: misuse: "
#define GS_SIM_DEVICE_NAME "Simulated GPU"
#define GS_SIM_DEVICE_COUNT 2
#define GS_SIM_DEFAULT_KERNEL_NS 1000
/* As a kernel's duration: GS_SIM_FAULT_AFTER_NS into it, its context gets the sticky error
 * CUDA_ERROR_LAUNCH_FAILED, as from __trap(). */
#define GS_SIM_FAULT UINT64_MAX
#define GS_SIM_FAULT_AFTER_NS 100000

static inline uint64_t gs_sim_copy_ns(uint64_t bytes)
{
    return 2000 + bytes / 16;
}

#pragma GCC visibility push(default)

/* Moves CLOCK_BOOTTIME and the devices forward at once, with either clock. */
void gs_sim_pass_time(uint64_t duration_ns);

/* After `skipped` more calls, `count` calls of a driver or CUPTI function return `error`. The name
 * has no _ptsz or _v2. It replaces the failure that was set before. */
void gs_sim_fail(const char *function, int error, uint64_t skipped, uint64_t count);

struct gs_sim_counts {
    uint64_t contexts_created;
    uint64_t streams_created;
    uint64_t events_created;
    uint64_t events_recorded;
    uint64_t modules_loaded;
    uint64_t kernels;
    uint64_t waits; /* for a stream, an event or a context */
};
struct gs_sim_counts gs_sim_counts_so_far(void);
/* In the simulated CUPTI: calls of cuptiActivityFlushAll. */
uint64_t gs_sim_flush_count(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
