/* Scenarios in which threads and processes come, go and race. */
#include <stdatomic.h>
#include <sys/wait.h>

#include "tests/zones/guest.h"

static void *return_inside(void *unused)
{
    gpuspan_name_thread("worker");
    begin("outer");
    begin("inner");
    return unused;
}

static void thread_exits(void)
{
    run_thread(return_inside, NULL);
}

/* By then nothing is left to collect from. */
static void vanish_when_idle(void)
{
    thread_exits();
    usleep(50000);
    OK(gpuspan_flush(GPUSPAN_MAIN));
    _exit(0);
}

static void *exit_inside(void *unused)
{
    return_inside(unused);
    exit(0);
}

static void thread_calls_exit(void)
{
    begin("waiting");
    run_thread(exit_inside, NULL);
}

static void *outlive_main(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    return return_inside(NULL);
}

static void main_exits_first(void)
{
    static pthread_t main_thread;
    main_thread = pthread_self();
    begin("left");
    pthread_detach(start_thread(outlive_main, &main_thread));
    pthread_exit(NULL);
}

static void forks(void)
{
    gpuspan_zone zone = begin("across");
    /* Our threads have just been created. A fork while one is starting can leave the child with a
     * held lock of AddressSanitizer's, and then no thread of the child gets going. */
    usleep(100000);
    pid_t child = fork();
    if (child == 0) {
        empty_zone(GPUSPAN_MAIN, "child");
        gpuspan_end(zone);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    empty_zone(GPUSPAN_MAIN, "parent");
    gpuspan_end(zone);
}

static void add_a_round(uint64_t id)
{
    GPUSPAN_ZONE("outer");
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), id, NO_ARGS);
    gpuspan_end_with(begin("inner"), ARGS(gpuspan_text("text", "some")));
    gpuspan_instant(GPUSPAN_MAIN, NAME("tick"), GPUSPAN_SCOPE_PROCESS, NO_ARGS);
    gpuspan_counter(GPUSPAN_MAIN, NAME("count"), 1);
    gpuspan_add_span(GPUSPAN_MAIN, gpuspan_cpu_track("own"), NAME("span"),
                     gpuspan_at_frame(GPUSPAN_MAIN, gpuspan_frame(GPUSPAN_MAIN), 0), NO_ARGS);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), id, NO_ARGS);
    gpuspan_mark_frame(GPUSPAN_MAIN);
}

static void *add_rounds(void *number)
{
    char name[32];
    (void)snprintf(name, sizeof name, "worker %d", (int)(uintptr_t)number);
    gpuspan_name_thread(name);
    for (int i = 0; i < 500; i++)
        add_a_round((uintptr_t)number);
    return NULL;
}

static void eight_threads(void)
{
    pthread_t threads[8];
    for (uintptr_t i = 0; i < 8; i++)
        threads[i] = start_thread(add_rounds, (void *)i);
    for (size_t i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

static atomic_bool is_done;
static atomic_int round_count;

static void *add_until_done(void *number)
{
    while (!is_done) {
        add_a_round((uintptr_t)number);
        round_count++;
        usleep(100);
    }
    return NULL;
}

static void *control_until_done(void *unused)
{
    while (!is_done) {
        const gpuspan_tree *tree;
        gpuspan_read_tree(GPUSPAN_MAIN, &tree);
        gpuspan_free_tree(tree);
        gpuspan_pause(GPUSPAN_MAIN);
        gpuspan_resume(GPUSPAN_MAIN);
        gpuspan_keep_frames(GPUSPAN_MAIN, 50);
        gpuspan_write_history(GPUSPAN_MAIN);
        gpuspan_flush(GPUSPAN_MAIN);
        gpuspan_clear_frames(GPUSPAN_MAIN);
        usleep(100);
    }
    return unused;
}

static void racing_control(void)
{
    pthread_t threads[4];
    for (uintptr_t i = 0; i < 4; i++)
        threads[i] = start_thread(i ? add_until_done : control_until_done, (void *)i);
    for (unsigned i = 0; i < 40; i++) {
        char path[32];
        (void)snprintf(path, sizeof path, "%u.pftrace", i);
        OK(gpuspan_start(path, i % 4 ? 0 : GPUSPAN_FLIGHT_RECORDER, NULL));
        for (int until = round_count + 12; round_count < until;)
            usleep(100);
        OK(gpuspan_stop(GPUSPAN_MAIN));
    }
    is_done = true;
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

const struct scenario thread_scenarios[] = {
    SCENARIO(thread_exits),     SCENARIO(thread_calls_exit),
    SCENARIO(main_exits_first), SCENARIO(forks),
    SCENARIO(eight_threads),    SCENARIO(racing_control),
    SCENARIO(vanish_when_idle), {0},
};
