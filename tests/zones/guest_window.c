/* Scenarios about the window. They play a front end too, which is how they can see it. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tests/zones/front_end.h"
#include "tests/zones/guest.h"

static void await_window(enum gs_window_state wanted)
{
    for (int i = 0; writer()->window(main_trace(), 0) != wanted; i++) {
        CHECK(i < 20000);
        usleep(1000);
    }
}

/* With a zone inside, unless `zone` is NULL. */
static void pull_trigger(const char *path, const char *zone)
{
    empty_zone(GPUSPAN_MAIN, "outside");
    CHECK(close(creat(path, 0600)) == 0);
    await_window(GS_WINDOW_OPEN);
    if (zone)
        empty_zone(GPUSPAN_MAIN, zone);
    CHECK(unlink(path) == 0);
    await_window(GS_WINDOW_CLOSED);
}

static void idle_trigger(void)
{
    pull_trigger("go", NULL);
}

static void one_idle_trigger(void)
{
    pull_trigger("go", "during");
    pull_trigger("go", NULL);
    pull_trigger("go", "during");
}

static void linked_trigger(void)
{
    CHECK(mkdir("far", 0700) == 0 && symlink("far/away", "go") == 0);
    pull_trigger("far/away", "during");
}

static atomic_bool is_collector_held;
static atomic_bool is_collector_let_go;

static bool hold_collector(struct gs_work_source *source)
{
    (void)source;
    for (is_collector_held = true; !is_collector_let_go;)
        usleep(1000);
    return false;
}

static void start_holding_collector(void)
{
    static struct gs_work_source source = {.poll = hold_collector};
    empty_zone(GPUSPAN_MAIN, "outside");
    CHECK(writer()->add_source(main_trace(), &source));
    while (!is_collector_held)
        usleep(1000);
}

static void pull_trigger_in_new_folder(void)
{
    CHECK(mkdir("new", 0700) == 0 && mkdir("new/deep", 0700) == 0);
    pull_trigger("new/deep/go", "during");
    CHECK(rmdir("new/deep") == 0 && rmdir("new") == 0);
}

static void watched_trigger(void)
{
    start_holding_collector();
    pull_trigger_in_new_folder();
    pull_trigger_in_new_folder();
    is_collector_let_go = true;
}

static int find_watch(void)
{
    for (int descriptor = 0;; descriptor++) {
        char link[64];
        char target[64] = "";
        CHECK(descriptor < 1024);
        (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, "inotify"))
            return descriptor;
    }
}

/* The program's own watch takes the number of ours, and must get all of its events. */
static void watch_is_replaced(void)
{
    start_holding_collector();
    pull_trigger_in_new_folder();
    /* So that the thread is asleep, and not between its check of the descriptor and its use. */
    usleep(30000);
    int taken = find_watch();
    int own = inotify_init1(IN_NONBLOCK);
    CHECK(inotify_add_watch(own, ".", IN_CREATE) >= 0);
    /* ThreadSanitizer would report dup2 for the race that it is meant to be. */
    CHECK(syscall(SYS_dup3, own, taken, 0) == taken);
    pull_trigger_in_new_folder();
    char events[4096];
    CHECK(read(own, events, sizeof events) == 2 * sizeof(struct inotify_event));
    is_collector_let_go = true;
}

static void write_wait(uint64_t start_ns)
{
    writer()->write_nonblocking(main_trace(),
                                &(struct gs_event){.category = GS_CATEGORY_CPU_WAIT,
                                                   .track = writer()->thread_track(main_trace()),
                                                   .name = "wait",
                                                   .start_ns = start_ns,
                                                   .end_ns = gpuspan_now_ns()});
}

/* Each frame begins a zone and an async span, which the next one ends. */
static void across_frames(void)
{
    gpuspan_zone zone = 0;
    uint64_t wait_start_ns = 0;
    for (uint64_t frame = 0; frame < 7; frame++) {
        if (frame == 6)
            write_wait(wait_start_ns);
        if (frame > 0) {
            empty_zone(GPUSPAN_MAIN, "inner");
            gpuspan_end(zone);
            gpuspan_async_step(GPUSPAN_MAIN, NAME("job"), frame - 1, NAME("step"), NO_ARGS);
            gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), frame - 1, NO_ARGS);
            gpuspan_add_span(GPUSPAN_MAIN, gpuspan_cpu_track("own"), NAME("late"),
                             gpuspan_at_frame(GPUSPAN_MAIN, frame - 1, 1), NO_ARGS);
        }
        zone = frame < 6 ? begin("across") : 0;
        if (frame == 3)
            wait_start_ns = gpuspan_now_ns();
        if (frame < 6)
            gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), frame, NO_ARGS);
        gpuspan_instant(GPUSPAN_MAIN, NAME("tick"), GPUSPAN_SCOPE_PROCESS, NO_ARGS);
        gpuspan_counter(GPUSPAN_MAIN, NAME("count"), (double)frame);
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
}

static void profiler_ranges(void)
{
    for (int i = 0; i < 2; i++) {
        empty_zone(GPUSPAN_MAIN, "outside");
        writer()->set_profiler_range(main_trace(), true);
        GPUSPAN_ZONE("inside");
        writer()->set_profiler_range(main_trace(), false);
    }
}

static void short_run(void)
{
    const struct gs_track queue = {.kind = GS_TRACK_QUEUE, .name = "queue"};
    struct gs_event run = {.category = GS_CATEGORY_GPU_DRAW,
                           .track = writer()->track(main_trace(), &queue),
                           .name = "blur",
                           .start_ns = 1000,
                           .end_ns = 1040,
                           .work = GS_NO_WORK,
                           .args = &GS_UINT_ARG(GS_ARG_CALLS, 40),
                           .arg_count = 1};
    writer()->write_blocking(main_trace(), &run, 1);
}

const struct scenario window_scenarios[] = {
    SCENARIO(across_frames),   SCENARIO(profiler_ranges),   SCENARIO(short_run),
    SCENARIO(idle_trigger),    SCENARIO(one_idle_trigger),  SCENARIO(linked_trigger),
    SCENARIO(watched_trigger), SCENARIO(watch_is_replaced), {0},
};
