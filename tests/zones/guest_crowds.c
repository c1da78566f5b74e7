/* Scenarios with more threads than get tracks of their own. Domains come through the front ends'
 * API, as those of NVTX do. */
#include <malloc.h>

#include "tests/zones/front_end.h"
#include "tests/zones/guest.h"

enum {
    OWN_TRACKS = 8192,
    AT_ONCE = 4,
    SMALL_STACK_BYTES = 256 << 10,
};

static void add_nested(void)
{
    struct gs_trace *trace = main_trace();
    GPUSPAN_ZONE("outer");
    uint64_t packet = writer()->begin_zone(trace, "codec", "packet", NULL, 0);
    writer()->end_zone(writer()->begin_zone(trace, "codec", "slice", NULL, 0));
    writer()->end_zone(packet);
    GPUSPAN_ZONE("inner");
}

/* `name` may be NULL. */
static void *work(void *name)
{
    gpuspan_name_thread(name);
    add_nested();
    return NULL;
}

static void run_workers(int count)
{
    pthread_t threads[AT_ONCE];
    for (int i = 0; i < count + AT_ONCE; i++) {
        if (i >= AT_ONCE)
            pthread_join(threads[i % AT_ONCE], NULL);
        if (i < count)
            threads[i % AT_ONCE] = start_thread(work, "worker");
    }
}

/* Naming a thread gives it its track, which is quicker than to start one. */
static void use_up_own_tracks(void)
{
    for (uint32_t i = 0; i < OWN_TRACKS; i++)
        writer()->name_thread(main_trace(), 4000000 + i, "gone");
}

static size_t settled_heap_bytes(void)
{
    OK(gpuspan_flush(GPUSPAN_MAIN));
    return mallinfo2().uordblks;
}

static void crowd_passes(void)
{
    empty_zone(GPUSPAN_MAIN, "first");
    run_workers(OWN_TRACKS + 500);
    size_t before = settled_heap_bytes();
    run_workers(2000);
    /* Tracks for them would take 4 MB. The file's buffers vary by less. */
    CHECK(getenv("GPUSPAN_HISTORY") || settled_heap_bytes() < before + 2000000);
}

static void *rename_often(void *unused)
{
    for (int i = 0; i < 50; i++) {
        gpuspan_name_thread("reading");
        empty_zone(GPUSPAN_MAIN, "read");
        writer()->name_thread(main_trace(), (uint32_t)gettid(), "writing");
        GPUSPAN_ZONE("write");
        gpuspan_name_thread("too late");
    }
    return unused;
}

static void later_threads_are_named(void)
{
    use_up_own_tracks();
    run_thread(rename_often, NULL);
    for (int i = 0; i < 1100; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "job %d", i);
        run_thread(work, name);
    }
}

static pthread_barrier_t all_inside;

static void *wait_inside(void *unused)
{
    GPUSPAN_ZONE("outer");
    GPUSPAN_ZONE("inner");
    pthread_barrier_wait(&all_inside);
    return unused;
}

static void crowd_stays(void)
{
    static pthread_t threads[1100];
    const unsigned count = sizeof threads / sizeof *threads;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SMALL_STACK_BYTES);
    use_up_own_tracks();
    pthread_barrier_init(&all_inside, NULL, count);
    for (unsigned i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &small, wait_inside, NULL) == 0);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static pthread_key_t late_key;

static void add_late_zone(void *unused)
{
    (void)unused;
    empty_zone(GPUSPAN_MAIN, "late");
}

static void *leave_a_destructor(void *unused)
{
    gpuspan_name_thread("worker");
    empty_zone(GPUSPAN_MAIN, "early");
    pthread_setspecific(late_key, &late_key);
    return unused;
}

static void zone_in_a_destructor(void)
{
    pthread_key_create(&late_key, add_late_zone);
    run_thread(leave_a_destructor, NULL);
}

const struct scenario crowd_scenarios[] = {
    SCENARIO(crowd_passes),
    SCENARIO(later_threads_are_named),
    SCENARIO(crowd_stays),
    SCENARIO(zone_in_a_destructor),
    {0},
};
