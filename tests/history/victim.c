/* Draws frames until another thread ends the process. It takes a seed, a gs_victim_ending, the
 * frame at which a countdown starts, and its length in microseconds. At random it flushes, has a
 * hitch or touches the trigger. The file "flushed" has the number of frames before its last flush.
 */
#include "tests/history/victim.h"

#include <fcntl.h>
#include <gpuspan.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/random.h"

static enum gs_victim_ending ending;
static useconds_t countdown_us;

static void *end_process(void *unused)
{
    static const int signals[] = {
        [GS_BY_KILL] = SIGKILL, [GS_BY_TERM] = SIGTERM, [GS_BY_CRASH] = SIGSEGV};
    usleep(countdown_us);
    if (ending == GS_BY_EXIT)
        _exit(0);
    if (ending == GS_BY_EXEC)
        execlp("true", "true", NULL);
    else if (ending == GS_BY_CTRL_C)
        kill(0, SIGINT);
    else
        kill(getpid(), signals[ending]);
    return unused;
}

static void draw(uint64_t frame)
{
    static gpuspan_zone level;
    gpuspan_name job = gpuspan_intern("job", NULL);
    if (frame % GS_VICTIM_LEVEL_FRAMES == 0) {
        gpuspan_end(level);
        level = gpuspan_begin(GPUSPAN_MAIN, gpuspan_intern("level", NULL));
    }
    if (frame % GS_VICTIM_JOB_FRAMES == 0) {
        if (frame)
            gpuspan_async_end(GPUSPAN_MAIN, job, frame - GS_VICTIM_JOB_FRAMES + 1, NULL, 0);
        gpuspan_async_begin(GPUSPAN_MAIN, job, frame + 1, NULL, 0);
    }
    gpuspan_name step = gpuspan_intern("step", NULL);
    for (uint64_t i = 0; i < GS_VICTIM_STEPS; i++) {
        /* An end says whose it is. */
        const gpuspan_arg serial = gpuspan_uint("serial", frame * GS_VICTIM_STEPS + i);
        gpuspan_end_with(gpuspan_begin_with(GPUSPAN_MAIN, step, &serial, 1), &serial, 1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    struct gs_random random = {strtoull(argv[1], NULL, 10)};
    ending = (enum gs_victim_ending)strtoul(argv[2], NULL, 10);
    uint64_t last_safe_frame = strtoull(argv[3], NULL, 10);
    countdown_us = (useconds_t)strtoul(argv[4], NULL, 10);
    /* A crash leaves no core, and is not a sanitizer's to report. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(SIGSEGV, SIG_DFL);
    int flushed = open("flushed", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int trigger = open("now", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    for (uint64_t frame = 0;;) {
        draw(frame);
        uint64_t chance = gs_random_below(&random, 400);
        if (chance == 0)
            usleep(6000);
        else if (chance == 1)
            futimens(trigger, NULL);
        gpuspan_mark_frame(GPUSPAN_MAIN);
        bool is_last_safe = ++frame == last_safe_frame;
        if (is_last_safe || chance >= 380) {
            if (gpuspan_flush(GPUSPAN_MAIN) != GPUSPAN_OK ||
                pwrite(flushed, &frame, sizeof frame, 0) != sizeof frame)
                return 2;
        }
        pthread_t thread;
        if (is_last_safe &&
            (pthread_create(&thread, NULL, end_process, NULL) || pthread_detach(thread)))
            return 2;
        if (is_last_safe && chance % 2)
            futimens(trigger, NULL);
    }
}
