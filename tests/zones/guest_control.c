/* Scenarios that start, share, pause and stop traces. */
#include <dirent.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/zones/guest.h"

static void pauses(void)
{
    gpuspan_zone before = begin("before");
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), 1, NO_ARGS);
    OK(gpuspan_pause(GPUSPAN_MAIN));
    OK(gpuspan_pause(GPUSPAN_MAIN));
    gpuspan_end(before);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), 1, NO_ARGS);
    gpuspan_instant(GPUSPAN_MAIN, NAME("unseen"), GPUSPAN_SCOPE_THREAD, NO_ARGS);
    gpuspan_counter(GPUSPAN_MAIN, NAME("count"), 1);
    gpuspan_mark_frame(GPUSPAN_MAIN);

    gpuspan_zone during = begin("during");
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), 2, NO_ARGS);
    OK(gpuspan_resume(GPUSPAN_MAIN));
    empty_zone(GPUSPAN_MAIN, "after");
    gpuspan_end(during);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), 2, NO_ARGS);
    gpuspan_counter(GPUSPAN_MAIN, NAME("count"), 2);
    gpuspan_mark_frame(GPUSPAN_MAIN);
}

static void flush_and_vanish(void)
{
    GPUSPAN_ZONE("open");
    empty_zone(GPUSPAN_MAIN, "closed");
    OK(gpuspan_flush(GPUSPAN_MAIN));
    _exit(0);
}

static void hang(void)
{
    GPUSPAN_ZONE("open");
    empty_zone(GPUSPAN_MAIN, "closed");
    puts("hanging");
    fflush(stdout);
    pause();
}

static void sharing(void)
{
    CHECK(mkdir("folder", 0777) == 0 && symlink("folder", "link") == 0);
    gpuspan_trace first = start("folder/a.json");
    CHECK(symlink("folder/a.json", "alias.json") == 0);
    CHECK(start("./link/../link//a.json") == first && start("alias.json") == first);
    CHECK(start(gpuspan_path(first)) == first && start(NULL) == first);
    CHECK(gpuspan_path(first)[0] == '/' && strstr(gpuspan_path(first), "/folder/a.json"));
    gpuspan_trace second = start("b.pftrace");
    CHECK(second != first);

    gpuspan_zone in_first = gpuspan_begin(first, NAME("first"));
    gpuspan_zone in_second = gpuspan_begin(second, NAME("second"));
    gpuspan_end(in_first);
    gpuspan_mark_frame(second);
    gpuspan_end(in_second);
    OK(gpuspan_pause(second));
    for (int i = 0; i < 4; i++)
        OK(gpuspan_stop(first));
    empty_zone(GPUSPAN_MAIN, "still open");
    OK(gpuspan_stop(first));
    empty_zone(GPUSPAN_MAIN, "no main trace");
    CHECK(gpuspan_is_on());
    OK(gpuspan_stop(second));
    CHECK(!gpuspan_is_on());
}

static void restarting(void)
{
    gpuspan_trace old = start("a.json");
    gpuspan_mark_frame(old);
    gpuspan_zone zone = begin("across");
    gpuspan_async_begin(old, NAME("job"), 1, NO_ARGS);
    OK(gpuspan_pause(old));
    OK(gpuspan_stop(old));

    gpuspan_trace trace = start("a.json");
    CHECK(trace != old && start("a.json") == trace);
    empty_zone(old, "stale");
    gpuspan_mark_frame(old);
    FAILS(gpuspan_stop(old), NOT_OPEN, "not open");
    CHECK(!gpuspan_path(old));
    gpuspan_end(zone);
    GPUSPAN_ZONE("new");
    gpuspan_async_begin(trace, NAME("job"), 1, NO_ARGS);
    gpuspan_async_end(trace, NAME("job"), 1, NO_ARGS);
}

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    CHECK(folder && closedir(folder) == 0);
    return count;
}

static void start_and_stop(int count)
{
    for (int i = 0; i < count; i++) {
        unlink("t.pftrace");
        gpuspan_trace trace = start("t.pftrace");
        empty_zone(trace, "zone");
        gpuspan_mark_frame(trace);
        OK(gpuspan_stop(trace));
    }
}

static void thousand_starts(void)
{
    size_t descriptors = count_descriptors();
    start_and_stop(50);
    struct mallinfo2 before = mallinfo2();
    start_and_stop(950);
    struct mallinfo2 after = mallinfo2();
    CHECK(after.uordblks + after.hblkhd <= before.uordblks + before.hblkhd + (64 << 10));
    CHECK(count_descriptors() == descriptors);
}

static void *see_no_error(void *unused)
{
    CHECK(!*gpuspan_error());
    return unused;
}

static void errors_without_a_trace(void)
{
    FAILS(gpuspan_stop(GPUSPAN_MAIN), NOT_OPEN, "not open");
    FAILS(gpuspan_pause(GPUSPAN_NO_TRACE), NOT_OPEN, "not open");
    FAILS(gpuspan_resume(12345), NOT_OPEN, "not open");
    FAILS(gpuspan_flush(GPUSPAN_MAIN), NOT_OPEN, "not open");
    FAILS(gpuspan_write_history(GPUSPAN_MAIN), NOT_OPEN, "not open");
    FAILS(gpuspan_keep_frames(GPUSPAN_MAIN, 1), NOT_OPEN, "not open");
    FAILS(gpuspan_clear_frames(GPUSPAN_MAIN), NOT_OPEN, "not open");
    const gpuspan_tree *tree = NULL;
    FAILS(gpuspan_read_tree(GPUSPAN_MAIN, &tree), NOT_OPEN, "not open");
    CHECK(tree && tree->count == 0);
    gpuspan_free_tree(tree);
}

static void errors(void)
{
    errno = EDOM;
    errors_without_a_trace();
    gpuspan_trace trace = GPUSPAN_MAIN;
    FAILS(gpuspan_start("absent/t.json", 0, &trace), FILE, "absent/t.json: no such folder");
    CHECK(trace == GPUSPAN_NO_TRACE && !gpuspan_is_on());
    FAILS(gpuspan_start("", 0, NULL), ARGUMENT, "empty");
    FAILS(gpuspan_start("50%.json", 0, NULL), ARGUMENT, "50%.json");
    FAILS(gpuspan_start("t.json", 2, NULL), ARGUMENT, "unknown flags");
    FAILS(gpuspan_start(NULL, GPUSPAN_FLIGHT_RECORDER, NULL), ARGUMENT, "needs a path");
    FAILS(gpuspan_forward((gpuspan_tool)7, true), ARGUMENT, "unknown tool");

    trace = start("0.json");
    CHECK(strstr(gpuspan_error(), "unknown tool") != NULL);
    FAILS(gpuspan_write_history(trace), NOT_ALLOWED, "not a flight recorder");
    FAILS(gpuspan_keep_frames(trace, 0), ARGUMENT, "from 1 to 100000");
    FAILS(gpuspan_keep_frames(trace, 100001), ARGUMENT, "from 1 to 100000");
    FAILS(gpuspan_read_tree(trace, NULL), ARGUMENT, "no place");
    for (int i = 1; i < 16; i++) {
        char path[32];
        (void)snprintf(path, sizeof path, "%d.json", i);
        empty_zone(start(path), path);
    }
    FAILS(gpuspan_start("16.json", 0, NULL), RESOURCES, "16 traces are open");
    gpuspan_counter(trace, NAME("count"), 1);
    gpuspan_mark_frame(trace);
    OK(gpuspan_flush(trace));
    OK(gpuspan_stop(trace));
    CHECK(errno == EDOM);
    run_thread(see_no_error, NULL);
}

static void full_disk(void)
{
    gpuspan_trace trace = start("t.json");
    struct rlimit limit = {20000, 20000};
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    for (int i = 0; i < 1000; i++)
        empty_zone(trace, "zone");
    FAILS(gpuspan_flush(trace), FILE, "failed");
    FAILS(gpuspan_stop(trace), FILE, "failed");
    trace = start("next.json");
    empty_zone(trace, "zone");
    OK(gpuspan_stop(trace));
}

static void own_file(void)
{
    gpuspan_trace trace = start("own.json");
    empty_zone(trace, "own");
    empty_zone(GPUSPAN_MAIN, "main");
    OK(gpuspan_stop(trace));
    empty_zone(GPUSPAN_MAIN, "later");
}

static void overlay_alone(void)
{
    gpuspan_trace trace = start(NULL);
    empty_zone(trace, "zone");
    gpuspan_mark_frame(trace);
    CHECK(gpuspan_frame(GPUSPAN_MAIN) == 1);
    puts(gpuspan_path(trace) ? "file" : "no file");
    const gpuspan_tree *tree;
    OK(gpuspan_read_tree(trace, &tree));
    CHECK(tree->frames == 1 && tree->count > 0);
    gpuspan_free_tree(tree);
    OK(gpuspan_stop(trace));
}

static void own_recorder(void)
{
    gpuspan_trace trace;
    OK(gpuspan_start("recorder.json", GPUSPAN_FLIGHT_RECORDER, &trace));
    OK(gpuspan_stop(trace));
}

static void not_ours_to_stop(void)
{
    FAILS(gpuspan_stop(GPUSPAN_MAIN), NOT_ALLOWED, "did not start");
    empty_zone(GPUSPAN_MAIN, "zone");
}

static void off(void)
{
    CHECK(!gpuspan_is_on() && begin("zone") == 0);
    gpuspan_mark_frame(GPUSPAN_MAIN);
    CHECK(gpuspan_frame(GPUSPAN_MAIN) == 0 && !gpuspan_path(GPUSPAN_MAIN));
    if (getenv("GPUSPAN_DISABLE"))
        FAILS(gpuspan_start("t.json", 0, NULL), NOT_ALLOWED, "GPUSPAN_DISABLE");
}

const struct scenario control_scenarios[] = {
    SCENARIO(pauses),
    SCENARIO(flush_and_vanish),
    SCENARIO(hang),
    SCENARIO(sharing),
    SCENARIO(restarting),
    SCENARIO(thousand_starts),
    SCENARIO(errors),
    SCENARIO(full_disk),
    SCENARIO(own_file),
    SCENARIO(own_recorder),
    SCENARIO(off),
    SCENARIO(overlay_alone),
    SCENARIO(not_ours_to_stop),
    {0},
};
