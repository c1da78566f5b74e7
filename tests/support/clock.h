/* Lets a traced test program move CLOCK_BOOTTIME, the clock of every event and time limit.
 *
 * The test preloads the clock by adding gs_test_clock_variable() (see environment.h) to the
 * command's `env`, and picks a limit that no run reaches by itself:
 *
 *     .env = GS_LIST("GPUSPAN_DURATION=1000s", gs_test_clock_variable())
 *
 * The program includes this header, links nothing more, and jumps over that limit:
 *
 *     submit_first_and_wait();
 *     gs_test_clock_jump_s(2000);
 *     submit_second_and_wait();
 *
 * What comes before the jump is then inside the limit and what comes after it is outside, however
 * slow the machine is. Between jumps the clock runs as usual. Other clocks, and so sleeps, timeouts
 * and a driver's timestamps, don't move: to the process a jump looks like a suspend. */
#ifndef GPUSPAN_TESTS_SUPPORT_CLOCK_H
#define GPUSPAN_TESTS_SUPPORT_CLOCK_H

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Moves the clock forward for every thread. It aborts if the clock was not preloaded. */
static inline void gs_test_clock_jump_s(unsigned seconds)
{
    atomic_uint *offset_s = dlsym(RTLD_DEFAULT, "gs_test_clock_offset_s");
    if (!offset_s) {
        (void)fputs("the command's environment lacks gs_test_clock_variable()\n", stderr);
        abort();
    }
    *offset_s += seconds;
}

#endif
