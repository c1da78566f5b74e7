/* Scenarios for each kind of event, and for the options that choose among them. */
#include <math.h>

#include "tests/support/clock.h"
#include "tests/zones/guest.h"

#define MS UINT64_C(1000000)

static void leave_early(bool leaves)
{
    GPUSPAN_ZONE("function");
    if (leaves)
        return;
    GPUSPAN_ZONE_IN(GPUSPAN_MAIN, "rest", "physics");
}

static void nesting(void)
{
    GPUSPAN_ZONE("outer");
    leave_early(true);
    gpuspan_mark_frame(GPUSPAN_MAIN);
    leave_early(false);
}

static void names(void)
{
    char text[] = "copied";
    gpuspan_name copied = NAME(text);
    text[0] = 'X';
    CHECK(copied == NAME("copied") && copied == gpuspan_intern("copied", "cpu.zone"));
    CHECK(copied != gpuspan_intern("copied", "other"));
    gpuspan_end(gpuspan_begin(GPUSPAN_MAIN, copied));
    gpuspan_end(gpuspan_begin(GPUSPAN_MAIN, NULL));
    empty_zone(GPUSPAN_MAIN, NULL);
    empty_zone(GPUSPAN_MAIN, "\"\\\n</script>\xff");
    gpuspan_end(gpuspan_begin(GPUSPAN_MAIN, gpuspan_intern("a", "gpu.draw")));
    gpuspan_end(gpuspan_begin(GPUSPAN_MAIN, gpuspan_intern("b", "frame")));
    gpuspan_instant(GPUSPAN_MAIN, gpuspan_intern("gpuspan.end", "gpuspan"), GPUSPAN_SCOPE_PROCESS,
                    NO_ARGS);
    gpuspan_instant(GPUSPAN_MAIN, NAME("gpuspan.end"), GPUSPAN_SCOPE_PROCESS, NO_ARGS);
}

static void arguments(void)
{
    char name[] = "t";
    char text[] = "\"q\"\n";
    gpuspan_zone zone = gpuspan_begin_with(
        GPUSPAN_MAIN, NAME("typed"),
        ARGS(gpuspan_uint("u", UINT64_MAX), gpuspan_int("i", INT64_MIN), gpuspan_double("d", 0.25),
             gpuspan_bool("b", true), gpuspan_text(name, text), gpuspan_int("both", -1)));
    name[0] = text[0] = 'X';
    gpuspan_end_with(zone, ARGS(gpuspan_int("both", -2), gpuspan_text("result", "done")));

    zone = gpuspan_begin_with(GPUSPAN_MAIN, NAME("odd"),
                              ARGS(gpuspan_uint("frame", 7), gpuspan_uint("gpuspan_track", 1),
                                   gpuspan_text("cs_hash", "no"), gpuspan_text(NULL, NULL)));
    gpuspan_end_with(zone, ARGS(gpuspan_bool("unfinished", true)));
    gpuspan_end_with(gpuspan_begin_with(GPUSPAN_MAIN, NAME("none"), NULL, 3), NULL, 3);
}

static void large_arguments(void)
{
    static char text[10000];
    memset(text, 'x', sizeof text - 1);
    static char keys[40][16];
    gpuspan_arg args[40];
    for (int i = 0; i < 40; i++) {
        (void)snprintf(keys[i], sizeof keys[i], "k%d", i);
        args[i] = gpuspan_text(keys[i], text);
    }
    args[0] = gpuspan_double("nan", NAN);
    args[1] = gpuspan_double("low", -INFINITY);
    gpuspan_end_with(gpuspan_begin_with(GPUSPAN_MAIN, NAME("large"), args, 40), args, 40);
}

static void instants(void)
{
    GPUSPAN_ZONE("around");
    gpuspan_instant(GPUSPAN_MAIN, NAME("t"), GPUSPAN_SCOPE_THREAD, ARGS(gpuspan_int("n", -1)));
    gpuspan_mark_frame(GPUSPAN_MAIN);
    gpuspan_instant(GPUSPAN_MAIN, NAME("p"), GPUSPAN_SCOPE_PROCESS, NO_ARGS);
    gpuspan_instant(GPUSPAN_MAIN, gpuspan_intern("g", "io"), GPUSPAN_SCOPE_GLOBAL, NO_ARGS);
}

static void counters(void)
{
    gpuspan_counter(GPUSPAN_MAIN, NAME("bytes"), 1);
    gpuspan_counter(GPUSPAN_MAIN, NAME("heat"), -0.5);
    gpuspan_counter(GPUSPAN_MAIN, NAME("bytes"), 1e15);
}

static void *finish_load(void *unused)
{
    gpuspan_name_thread("first name");
    empty_zone(GPUSPAN_MAIN, "work");
    gpuspan_name_thread("loader");
    gpuspan_async_step(GPUSPAN_MAIN, NAME("load"), 1, NAME("parse"), NO_ARGS);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("load"), 1, ARGS(gpuspan_int("error", -5)));
    return unused;
}

static void asyncs(void)
{
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("load"), 1, ARGS(gpuspan_text("file", "a")));
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("load"), 2, NO_ARGS);
    gpuspan_async_begin(GPUSPAN_MAIN, gpuspan_intern("save", "io"), 1, NO_ARGS);
    run_thread(finish_load, NULL);
    gpuspan_async_end(GPUSPAN_MAIN, gpuspan_intern("save", "io"), 1, NO_ARGS);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("load"), 2, NO_ARGS);
}

static void own_tracks(void)
{
    gpuspan_track cpu = gpuspan_cpu_track("codec");
    gpuspan_track gpu = gpuspan_gpu_track("engine");
    CHECK(cpu == gpuspan_cpu_track("codec") && cpu != gpuspan_gpu_track("codec"));
    gpuspan_mark_frame(GPUSPAN_MAIN);
    gpuspan_mark_frame(GPUSPAN_MAIN);
    CHECK(gpuspan_frame(GPUSPAN_MAIN) == 2);

    gpuspan_span parse = gpuspan_at_frame(GPUSPAN_MAIN, 1, 1000);
    gpuspan_span filter = gpuspan_after(parse, 500);
    gpuspan_add_span(GPUSPAN_MAIN, cpu, NAME("filter"), filter, ARGS(gpuspan_int("taps", -3)));
    gpuspan_add_span(GPUSPAN_MAIN, cpu, NAME("parse"), parse, NO_ARGS);
    gpuspan_add_span(GPUSPAN_MAIN, cpu, NAME("copy"), gpuspan_overlapping(parse, 900, 300),
                     NO_ARGS);
    gpuspan_add_span(GPUSPAN_MAIN, gpu, NAME("decode"), gpuspan_after(filter, 70), NO_ARGS);
}

static void all_kinds(void)
{
    nesting();
    arguments();
    instants();
    counters();
    asyncs();
}

static void late_frames(void)
{
    uint64_t first_ns = gpuspan_at_frame(GPUSPAN_MAIN, 0, 0).start_ns;
    for (int i = 0; i < 1023; i++)
        gpuspan_mark_frame(GPUSPAN_MAIN);
    uint64_t now_ns = gpuspan_now_ns();
    CHECK(first_ns < now_ns && gpuspan_at_frame(GPUSPAN_MAIN, 0, 0).start_ns == first_ns);
    CHECK(gpuspan_at_frame(GPUSPAN_MAIN, 1024, 0).start_ns >= now_ns);
    gpuspan_mark_frame(GPUSPAN_MAIN);
    now_ns = gpuspan_now_ns();
    CHECK(gpuspan_at_frame(GPUSPAN_MAIN, 0, 0).start_ns >= now_ns);
}

static void *end_there(void *zone)
{
    gpuspan_name_thread("other");
    GPUSPAN_ZONE("its own");
    gpuspan_end(*(gpuspan_zone *)zone);
    return NULL;
}

/* Nine of them. */
static void mistakes(void)
{
    gpuspan_zone outer = begin("outer");
    gpuspan_zone inner = begin("inner");
    run_thread(end_there, &outer);
    gpuspan_end(outer);
    gpuspan_zone next = begin("next");
    gpuspan_end(inner);
    gpuspan_end(outer);
    gpuspan_end(0);
    empty_zone(GPUSPAN_MAIN, "inside");
    gpuspan_end(next);

    gpuspan_async_step(GPUSPAN_MAIN, NAME("job"), 1, NULL, NO_ARGS);
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), 1, NO_ARGS);
    gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), 1, NO_ARGS);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), 1, NO_ARGS);
    gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), 1, NO_ARGS);
    gpuspan_counter(GPUSPAN_MAIN, NAME("count"), NAN);
    gpuspan_add_span(GPUSPAN_MAIN, NULL, NAME("nowhere"), (gpuspan_span){0, 1, 2}, NO_ARGS);
    gpuspan_add_span(GPUSPAN_MAIN, gpuspan_cpu_track("own"), NAME("backwards"),
                     (gpuspan_span){0, 2, 1}, NO_ARGS);
}

static void too_many_open(void)
{
    gpuspan_zone zones[300];
    for (unsigned i = 0; i < 300; i++) {
        zones[i] = begin("deep");
        gpuspan_async_begin(GPUSPAN_MAIN, NAME("job"), i, NO_ARGS);
    }
    for (unsigned i = 300; i-- > 0;) {
        gpuspan_end(zones[i]);
        gpuspan_async_end(GPUSPAN_MAIN, NAME("job"), i, NO_ARGS);
    }
    empty_zone(GPUSPAN_MAIN, "after");
}

static void four_frames(void)
{
    GPUSPAN_ZONE("all");
    for (int frame = 0; frame < 4; frame++) {
        gpuspan_zone step = begin("step");
        empty_zone(GPUSPAN_MAIN, "part");
        gpuspan_end(step);
        empty_zone(GPUSPAN_MAIN, "idle");
        gpuspan_counter(GPUSPAN_MAIN, NAME("count"), frame);
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
}

static void long_and_short(void)
{
    GPUSPAN_ZONE("long");
    empty_zone(GPUSPAN_MAIN, "short");
    gs_test_clock_jump_s(2000);
}

static void many_zones(void)
{
    for (int i = 0; i < 5000; i++)
        nesting();
}

static void flush_and_add(const char *name)
{
    OK(gpuspan_flush(GPUSPAN_MAIN));
    empty_zone(GPUSPAN_MAIN, name);
}

static void trigger(void)
{
    flush_and_add("outside");
    fclose(fopen("go", "w"));
    flush_and_add("during");
    GPUSPAN_ZONE("across");
    unlink("go");
    flush_and_add("outside");
}

const struct scenario event_scenarios[] = {
    SCENARIO(nesting),
    SCENARIO(names),
    SCENARIO(arguments),
    SCENARIO(large_arguments),
    SCENARIO(instants),
    SCENARIO(counters),
    SCENARIO(asyncs),
    SCENARIO(own_tracks),
    SCENARIO(all_kinds),
    SCENARIO(late_frames),
    SCENARIO(mistakes),
    SCENARIO(too_many_open),
    SCENARIO(four_frames),
    SCENARIO(long_and_short),
    SCENARIO(many_zones),
    SCENARIO(trigger),
    {0},
};
