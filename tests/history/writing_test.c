/* When a flight recorder writes, and how its writes add up to one trace. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tests/history/rig.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"
#include "tests/support/random.h"

#define SLOW_NS (80 * GS_NS_PER_MS)

static struct gs_contents *end(struct gs_rig *rig)
{
    gs_rig_end(rig);
    return gs_whole_contents_of(rig->path);
}

static void writes_never_repeat_and_their_frames_are_finished_later(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "10");
    gs_rig_frames(rig, 50);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_rig_frames(rig, 5);
    gs_history_write(rig->history, GS_HISTORY_DEVICE_LOSS);
    gs_rig_frames(rig, 45);
    struct gs_contents *contents = end(rig);
    assert_string_equal(gs_writes_of(contents),
                        "call 40-49, call 40-49, device_loss 45-54, end 90-99");
    assert_string_equal(gs_frames_with(contents, "frame"), "40-55:1 90-99:1");
    assert_string_equal(gs_frames_with(contents, "update"), "40-55:1 90-99:1");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "40-55:2 90-99:2");
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_COUNTER), 26);
}

static void work_that_ends_after_the_end_is_added(void **state)
{
    struct gs_rig *rig = GS_RIG("a.json", "history", "10");
    gs_rig_frames(rig, 50);
    gs_history_write(rig->history, GS_HISTORY_END);
    struct gs_contents *contents = end(rig);
    assert_string_equal(gs_writes_of(contents), "end 40-49");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "40-49:2");
}

static void a_hitch_is_written_with_its_gpu_work_and_start_up_is_none(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "hitch", "50ms");
    gs_rig_frame(rig, SLOW_NS);
    gs_rig_frame(rig, 50 * GS_NS_PER_MS);
    gs_rig_frames(rig, 398);
    gs_rig_frame(rig, SLOW_NS);
    gs_rig_frames(rig, 9);
    gs_rig_poll(rig);
    struct gs_contents *contents = gs_contents_of(rig->path);
    assert_string_equal(gs_writes_of(contents), "hitch 101-400");
    assert_int_equal(contents->writes.items[0].slow_frame, 400);
    assert_int_equal(contents->writes.items[0].slow_ns, SLOW_NS);
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "101-401:2");
}

static void a_run_of_slow_frames_is_written_once(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "hitch", "1500us", "history", "2");
    gs_rig_frames(rig, 10);
    for (int i = 0; i < 200; i++) {
        gs_rig_frame(rig, 2 * GS_NS_PER_MS);
        if (i % 7 == 0)
            gs_history_poll(rig->history);
    }
    gs_rig_frames(rig, 90);
    struct gs_contents *contents = end(rig);
    assert_int_equal(contents->writes.count, 201);
    assert_string_equal(gs_frames_with(contents, "frame"), "9-210:1 298-299:1");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "9-210:2 298-299:2");
}

static void the_trigger_writes_each_time_it_appears_or_is_touched(void **state)
{
    gs_file_write_text("now", "");
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "5", "trigger", "now");
    gs_rig_frames(rig, 10);
    assert_int_equal(remove("now"), 0);
    gs_rig_frames(rig, 10);
    gs_file_write_text("now", "");
    gs_rig_frames(rig, 30);
    assert_int_equal(utimensat(AT_FDCWD, "now", (struct timespec[2]){{1, 0}, {1, 0}}, 0), 0);
    gs_rig_frames(rig, 30);
    assert_string_equal(gs_writes_of(end(rig)), "trigger 25-29, trigger 55-59, end 75-79");
}

static void a_large_write_goes_in_slices_while_frames_go_on(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "100");
    rig->draws = 500;
    gs_rig_frames(rig, 110);
    gs_history_start_write(rig->history, GS_HISTORY_CALL);
    uint64_t room_before = rig->stream.room_bytes;
    gs_rig_poll(rig);
    assert_in_range(room_before - rig->stream.room_bytes, 1, 520 << 10);
    assert_true(gs_history_is_writing(rig->history));
    gs_rig_frames(rig, 50);
    assert_false(gs_history_is_writing(rig->history));
    gs_rig_poll(rig);
    assert_string_equal(gs_frames_with(gs_contents_of(rig->path), "gpu.draw"), "10-110:500");
}

static void max_size_holds(void **state)
{
    struct gs_rig *rig = GS_RIG("a.json", "history", "300", "max-size", "65536");
    gs_rig_frames(rig, 1000);
    gs_rig_end(rig);
    size_t size;
    gs_file_read(rig->path, &size);
    assert_in_range(size, 60000, 65536);
    struct gs_contents *contents = gs_contents_of(rig->path);
    assert_int_equal(contents->status, GS_READ_COMPLETE);
    assert_in_range(contents->dropped, 1500, 300 * 7);
}

static void trace_spans_across_gaps(const char *path)
{
    struct gs_rig *rig = GS_RIG(path, "history", "10");
    gs_rig_write(rig, GS_EVENT_BEGIN, "too old", 0);
    gs_rig_write(rig, GS_EVENT_ASYNC_BEGIN, "old job", 1);
    gs_rig_frames(rig, 45);
    gs_rig_write(rig, GS_EVENT_BEGIN, "ends in the last", 0);
    gs_rig_write(rig, GS_EVENT_BEGIN, "ends in the gap", 0);
    gs_rig_write(rig, GS_EVENT_ASYNC_BEGIN, "job", 2);
    gs_rig_write(rig, GS_EVENT_ASYNC_STEP, "old step", 1);
    gs_rig_frames(rig, 5);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_rig_frames(rig, 50);
    gs_rig_write(rig, GS_EVENT_END, NULL, 0);
    gs_rig_write(rig, GS_EVENT_ASYNC_END, "job", 2);
    gs_rig_write(rig, GS_EVENT_BEGIN, "begins in the gap", 0);
    gs_rig_frames(rig, 4000);
    for (int i = 0; i < 3; i++)
        gs_rig_write(rig, GS_EVENT_END, NULL, 0);
    gs_rig_write(rig, GS_EVENT_ASYNC_END, "old job", 1);
    struct gs_contents *contents = end(rig);
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_BEGIN), 2 + 21);
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_END), 2 + 21);
}

static void perfetto_pairs_spans_that_cross_a_gap(void **state)
{
    const char *const *paths = GS_LIST("a.pftrace", "a.json");
    trace_spans_across_gaps(paths[0]);
    trace_spans_across_gaps(paths[1]);
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        paths, GS_LIST("select name, count(*), min(dur) / 1000, max(dur) / 1000 from slice "
                       "where category = 'cpu.zone' group by name order by name",
                       "select count(*) from flow"));
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(results[i].problems, "");
        assert_string_equal(results[i].answers[0], "ends in the gap|1|54999|54999\n"
                                                   "ends in the last|1|4055001|4055001\n"
                                                   "job|1|54999|54999\n"
                                                   "update|21|2|2");
        assert_string_equal(results[i].answers[1], "21");
    }
}

/* The ends in the file must be those of the begins in the file, each at its own time. */
static void assert_ends_are_true(const struct gs_contents *contents, const uint64_t *true_ends_ns)
{
    uint64_t open[64] = {0};
    size_t depth = 0;
    GS_ARRAY_FOR_EACH (event, &contents->events) {
        if (event->kind == GS_EVENT_BEGIN)
            open[depth++] = event->name[0] == 'u' ? event->start_ns + 2 * GS_NS_PER_US
                                                  : true_ends_ns[strtoul(event->name, NULL, 10)];
        if (event->kind == GS_EVENT_END) {
            assert_true(depth > 0);
            assert_int_equal(event->start_ns, open[--depth]);
        }
    }
    assert_int_equal(depth, 0);
}

static void random_zones_and_writes_leave_whole_frames_and_true_pairs(void **state)
{
    enum {
        STEPS = 30000
    };
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "4");
    struct gs_random random = {6};
    uint64_t *true_ends_ns = gs_test_alloc(STEPS * sizeof *true_ends_ns);
    unsigned open[20];
    size_t depth = 0;
    for (unsigned step = 0; step < STEPS || depth; step++) {
        uint64_t choice = step < STEPS ? gs_random_below(&random, 200) : 70;
        if (choice < 70 && depth < GS_COUNT_OF(open)) {
            char name[16];
            (void)snprintf(name, sizeof name, "%u", open[depth++] = step);
            gs_rig_write(rig, GS_EVENT_BEGIN, name, 0);
        } else if (choice < 140 && depth) {
            true_ends_ns[open[--depth]] = rig->now_ns;
            gs_rig_write(rig, GS_EVENT_END, NULL, 0);
        } else if (choice < 199) {
            gs_rig_frame(rig, 200 * GS_NS_PER_US);
        } else if (step % 10000 < 3000) {
            gs_history_start_write(rig->history, GS_HISTORY_CALL);
        }
        if (step % 500 == 0)
            gs_history_poll(rig->history);
    }
    struct gs_contents *contents = end(rig);
    assert_ends_are_true(contents, true_ends_ns);
    assert_string_equal(gs_frames_with(contents, "update"), gs_frames_with(contents, "frame"));
    assert_int_equal(gs_count_named(contents, "gpu.draw"), 2 * gs_count_named(contents, "frame"));

    uint64_t accounted = contents->events.count - gs_count_of_kind(contents, GS_EVENT_RECORD);
    GS_ARRAY_FOR_EACH (write, &contents->writes)
        accounted += write->let_go;
    assert_true(contents->writes.count > 20);
    assert_int_equal(accounted, rig->taken);
}

/* Inboxes are drained one after another, while the program goes on. */
static void an_async_span_that_arrives_before_its_frame_is_kept(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "10");
    gs_rig_frames(rig, 5);
    rig->frame += 2;
    gs_rig_write(rig, GS_EVENT_ASYNC_BEGIN, "job", 1);
    rig->frame -= 2;
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_rig_frames(rig, 5);
    gs_rig_end(rig);
    assert_string_equal(gs_frames_with(gs_whole_contents_of(rig->path), "job"), "7:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(an_async_span_that_arrives_before_its_frame_is_kept),
        GS_TEST(writes_never_repeat_and_their_frames_are_finished_later),
        GS_TEST(work_that_ends_after_the_end_is_added),
        GS_TEST(a_hitch_is_written_with_its_gpu_work_and_start_up_is_none),
        GS_TEST(a_run_of_slow_frames_is_written_once),
        GS_TEST(the_trigger_writes_each_time_it_appears_or_is_touched),
        GS_TEST(a_large_write_goes_in_slices_while_frames_go_on),
        GS_TEST(max_size_holds),
        GS_TEST(perfetto_pairs_spans_that_cross_a_gap),
        GS_TEST(random_zones_and_writes_leave_whole_frames_and_true_pairs),
    };
    return GS_RUN_TESTS(tests);
}
