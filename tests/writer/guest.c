/* A program that writes through libgpuspan as a front end would: guest SCENARIO COUNT.
 * It prints "done" last, to show that it ran on. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/os/system.h"
#include "tests/support/clock.h"
#include "writer/front_end/api.h"

#define THREAD_COUNT 8
#define NOBODY 65534

static const struct gs_writer_api *writer;
static struct gs_trace *trace;
static uint64_t count;

static off_t disk_size = INT64_MAX;
static atomic_bool is_disk_stalled;
static atomic_bool is_write_held;
static atomic_uint disk_delay_us;
static atomic_uint write_count;

/* The disk, which a test can't fill or stall for real without privileges. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) ssize_t pwrite(int descriptor, const void *data, size_t size,
                                                      off_t offset)
{
    for (; is_disk_stalled; is_write_held = true)
        usleep(1000);
    if (disk_delay_us)
        usleep(disk_delay_us);
    write_count++;
    if (offset >= disk_size) {
        errno = ENOSPC;
        return -1;
    }
    size_t room = (size_t)(disk_size - offset);
    return syscall(SYS_pwrite64, descriptor, data, size < room ? size : room, offset);
}

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool keep_polling(struct gs_work_source *source)
{
    return source != NULL;
}

static void drain_nothing(struct gs_work_source *source, uint64_t deadline_ns)
{
    require(source && deadline_ns);
}

static void abandon_nothing(struct gs_work_source *source)
{
    require(source);
}

static struct gs_work_source source = {
    .poll = keep_polling, .drain = drain_nothing, .abandon = abandon_nothing};

static void start(void)
{
    errno = EDOM;
    trace = writer->open(GS_API_VULKAN);
    require(errno == EDOM && (!trace || writer->add_source(trace, &source)));
}

/* Each lasts 1,000 ns, and starts 600 ns after the one before. */
static void draw(const char *queue, const char *name, uint64_t draw_count)
{
    static _Thread_local uint64_t next_ns = 1000000;
    for (uint64_t i = 0; trace && i < draw_count; i++, next_ns += 600) {
        struct gs_event span = {
            .category = GS_CATEGORY_GPU_DRAW,
            .track =
                writer->track(trace, &(struct gs_track){.kind = GS_TRACK_QUEUE, .name = queue}),
            .name = name,
            .start_ns = next_ns,
            .end_ns = next_ns + 1000,
            .work = {.ordinal = i, .self_ns = GS_RANKED},
        };
        writer->write_blocking(trace, &span, 1);
    }
}

static void plain(void)
{
    start();
    draw("queue", "draw", count);
}

static void as_nobody(void)
{
    require(geteuid() != 0 || seteuid(NOBODY) == 0);
    start();
    require(seteuid(getuid()) == 0);
    draw("queue", "draw", count);
}

static void on_small_disk(void)
{
    disk_size = 100000;
    plain();
}

static void on_full_disk(void)
{
    disk_size = 0;
    plain();
}

static void under_size_limit(void)
{
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}) == 0);
    plain();
}

/* Hundreds of flushes during the stall: they would time the test out if each one waited. */
static void on_stalled_disk(void)
{
    start();
    writer->flush_blocking(trace);
    is_disk_stalled = true;
    for (uint64_t i = 0; i < count / 100; i++) {
        draw("queue", "draw", 100);
        writer->flush_blocking(trace);
    }
    is_disk_stalled = false;
    usleep(500000);
}

/* Each write is within the limit, and all of them together far past it. */
static void on_slow_disk(void)
{
    disk_delay_us = 700000;
    plain();
    writer->flush_blocking(trace);
    require(write_count < 10);
    disk_delay_us = 0;
    usleep(1000000);
}

/* The machine is suspended while a write is under way. */
static void across_a_suspend(void)
{
    start();
    is_disk_stalled = true;
    draw("queue", "draw", count);
    while (!is_write_held)
        usleep(1000);
    gs_test_clock_jump_s(2000);
    disk_delay_us = 50000;
    is_disk_stalled = false;
    writer->flush_blocking(trace);
}

static void killed_after_flush(void)
{
    plain();
    writer->flush_blocking(trace);
    (void)raise(SIGKILL);
}

static void with_sources_coming_and_going(void)
{
    for (int i = 0; i < 3; i++) {
        plain();
        writer->remove_source(trace, &source);
    }
    (void)puts("done");
    (void)fflush(stdout);
    _exit(0);
}

static void ending_its_main_thread(void)
{
    plain();
    writer->remove_source(trace, &source);
    (void)puts("done");
    pthread_exit(NULL);
}

static void forking(void)
{
    plain();
    pid_t child = fork();
    if (child == 0) {
        draw("queue", "inherited", count);
        start();
        draw("queue", "child", count);
        exit(0);
    }
    int status;
    require(waitpid(child, &status, 0) == child && status == 0);
    draw("queue", "draw", count);
}

static void closing_descriptors(void)
{
    plain();
    writer->flush_blocking(trace);
    closefrom(STDERR_FILENO + 1);
    for (int i = 0; i < 8; i++)
        require(open("own.txt", O_WRONLY | O_CREAT, 0600) >= 0);
    require(chdir("/") == 0);
    draw("queue", "draw", count);
}

/* The short one covers the first 300 ns of the long one. */
static void with_short_and_long_spans(void)
{
    start();
    const struct gs_track *queue = writer->track(trace, &(struct gs_track){.kind = GS_TRACK_QUEUE});
    struct gs_event spans[] = {
        {GS_EVENT_SPAN, GS_CATEGORY_GPU_DRAW, .track = queue, .name = "short", .start_ns = 1000,
         .end_ns = 1400, .work.self_ns = GS_RANKED},
        {GS_EVENT_SPAN, GS_CATEGORY_GPU_DRAW, .track = queue, .name = "long", .start_ns = 1100,
         .end_ns = 2100, .work.self_ns = GS_RANKED},
    };
    writer->write_blocking(trace, spans, GS_COUNT_OF(spans));
}

static void with_long_name(void)
{
    static char name[3 * 2000 + 1];
    for (size_t i = 0; i + 3 < sizeof name; i += 3)
        memcpy(name + i, (char[]){'\xe6', '\xb0', '\xb4'}, 3);
    start();
    draw("queue", name, 1);
    writer->write_nonblocking(
        trace, &(struct gs_event){.track = writer->thread_track(trace), .name = name});
}

static void *run_thread(void *queue)
{
    for (uint64_t i = 0; i < count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "zone %d", (int)(i % 7));
        struct gs_event zone = {
            .kind = GS_EVENT_BEGIN,
            .category = GS_CATEGORY_CPU_ZONE,
            .track = writer->thread_track(trace),
            .name = name,
            .start_ns = gs_now_ns(),
        };
        writer->write_nonblocking(trace, &zone);
        draw(queue, queue, 1);
        writer->write_nonblocking(
            trace, &(struct gs_event){GS_EVENT_END, .track = zone.track, .start_ns = gs_now_ns()});
        if (i % 500 == 0) {
            writer->end_frame(trace, GS_FRAME_MARK_PRESENT);
            writer->flush_blocking(trace);
        }
    }
    return NULL;
}

static void on_many_threads(void)
{
    static char names[THREAD_COUNT][2] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    pthread_t threads[THREAD_COUNT];
    start();
    for (size_t i = 0; i < THREAD_COUNT; i++)
        require(pthread_create(&threads[i], NULL, run_thread, names[i]) == 0);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
}

static void on_many_tracks(void)
{
    start();
    for (uint64_t i = 0; i < count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "queue %d", (int)i);
        draw(name, "draw", 1);
    }
}

int main(int argc, char **argv)
{
#define SCENARIO(function)  \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(plain),
        SCENARIO(as_nobody),
        SCENARIO(on_small_disk),
        SCENARIO(on_full_disk),
        SCENARIO(under_size_limit),
        SCENARIO(on_stalled_disk),
        SCENARIO(on_slow_disk),
        SCENARIO(across_a_suspend),
        SCENARIO(killed_after_flush),
        SCENARIO(with_sources_coming_and_going),
        SCENARIO(ending_its_main_thread),
        SCENARIO(forking),
        SCENARIO(closing_descriptors),
        SCENARIO(with_short_and_long_spans),
        SCENARIO(with_long_name),
        SCENARIO(on_many_threads),
        SCENARIO(on_many_tracks),
    };
    writer = gpuspan_writer_api(GS_WRITER_API_VERSION);
    require(argc == 3 && writer && !gpuspan_writer_api(GS_WRITER_API_VERSION + 1));
    count = strtoull(argv[2], NULL, 10);
    for (size_t i = 0; i < GS_COUNT_OF(scenarios); i++) {
        if (strcmp(scenarios[i].name, argv[1]) == 0) {
            scenarios[i].run();
            return puts("done") < 0;
        }
    }
    return 2;
}
