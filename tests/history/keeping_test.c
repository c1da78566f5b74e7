/* What a flight recorder holds: which frames, how faithfully, and in how much memory. */
#include <stdio.h>

#include "tests/history/rig.h"
#include "tests/support/files.h"
#include "tests/support/random.h"
#include "writer/history/blocks.h"

static struct gs_contents *end(struct gs_rig *rig)
{
    gs_rig_end(rig);
    return gs_whole_contents_of(rig->path);
}

static void keeps_exactly_the_last_frames_with_their_late_gpu_work(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "300");
    gs_rig_frames(rig, 10000);
    gs_rig_write(rig, GS_EVENT_BEGIN, "update", 0);
    gs_rig_poll(rig);
    assert_int_equal(gs_contents_of(rig->path)->events.count, 2);

    struct gs_contents *contents = end(rig);
    assert_string_equal(gs_frames_with(contents, "frame"), "9700-9999:1");
    assert_string_equal(gs_frames_with(contents, "update"), "9700-10000:1");
    assert_string_equal(gs_frames_with(contents, "vkQueueSubmit"), "9700-9999:1");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "9700-9999:2");
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_COUNTER), 300);
    assert_string_equal(gs_writes_of(contents), "end 9700-9999");
    struct gs_seen_write write = contents->writes.items[0];
    assert_int_equal(write.let_go, 9700 * 7);
    assert_int_equal(write.start_ns, GS_RIG_START_NS + 9700 * GS_NS_PER_MS);
    assert_false(write.is_shortened);
    assert_string_equal(contents->notices, "");
}

/* Were all 700,000 events still held, it would take dozens of polls to go through them. */
static void old_frames_do_not_pile_up(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "300");
    gs_rig_frames(rig, 100000);
    gs_history_start_write(rig->history, GS_HISTORY_CALL);
    for (int i = 0; i < 4; i++)
        gs_rig_poll(rig);
    assert_false(gs_history_is_writing(rig->history));
}

static void a_time_is_kept_in_whole_frames(void **state)
{
    struct gs_rig *rig = GS_RIG("a.json", "history", "20500us");
    gs_rig_frames(rig, 100);
    struct gs_contents *contents = end(rig);
    assert_string_equal(gs_frames_with(contents, "frame"), "79-99:1");
    assert_string_equal(gs_frames_with(contents, "update"), "79-99:1");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "79-99:2");
}

static void a_time_needs_no_frames(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "999us");
    for (unsigned i = 0; i < 30000; i++) {
        gs_rig_write(rig, GS_EVENT_BEGIN, "step", 0);
        gs_rig_write(rig, GS_EVENT_END, NULL, 0);
        if (i == 10000)
            gs_history_write(rig->history, GS_HISTORY_CALL);
    }
    struct gs_contents *contents = end(rig);
    assert_string_equal(gs_writes_of(contents), "call, end");
    assert_int_equal(gs_count_named(contents, "step"), 2 * 500);
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_END), 2 * 500);
    assert_int_equal(contents->writes.items[1].end_ns, rig->now_ns - GS_NS_PER_US);
    assert_int_equal(contents->writes.items[1].start_ns, rig->now_ns - 1001 * GS_NS_PER_US);
    assert_string_equal(contents->notices, "");
}

/* Each takes 64 KiB to hold, and is invalid, so that the file stays small. */
static void add_ballast(struct gs_rig *rig, unsigned count)
{
    static char texts[16][4096];
    struct gs_arg args[16];
    for (; count; count--) {
        for (unsigned i = 0; i < 16; i++) {
            memset(texts[i], 'x', sizeof texts[i] - 1);
            memset(texts[i] + snprintf(texts[i], 32, "%u %u", (unsigned)rig->taken, i), 'x', 1);
            args[i] = GS_TEXT_ARG("text", texts[i]);
        }
        gs_rig_take(rig, &(struct gs_event){.kind = GS_EVENT_INSTANT,
                                            .track = &gs_rig_counter,
                                            .start_ns = rig->now_ns++,
                                            .args = args,
                                            .arg_count = 16});
    }
}

static void frames_that_never_come_stay_bounded_and_are_explained(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "300");
    gs_rig_write(rig, GS_EVENT_INSTANT, "early", 0);
    add_ballast(rig, 600);
    gs_rig_write(rig, GS_EVENT_INSTANT, "late", 0);
    gs_rig_end(rig);
    struct gs_contents *contents = gs_contents_of(rig->path);
    assert_in_range(contents->dropped, 200, GS_HISTORY_FRAMELESS_BYTES >> 16);
    assert_int_equal(gs_count_named(contents, "early"), 0);
    assert_int_equal(gs_count_named(contents, "late"), 1);
    assert_true(contents->writes.items[0].is_shortened);
    gs_assert_contains(contents->notices, "--history 10s");
}

static void the_cap_leaves_whole_frames_and_says_so(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "300");
    for (int i = 0; i < 110; i++) {
        add_ballast(rig, 20);
        gs_rig_frames(rig, 1);
    }
    gs_rig_end(rig);
    struct gs_contents *contents = gs_contents_of(rig->path);
    unsigned first = (unsigned)contents->writes.items[0].first_frame;
    assert_in_range(110 - first, 40, (GS_HISTORY_MAX_BYTES >> 16) / 20);
    assert_int_equal(contents->dropped, 20 * (110 - first));
    assert_string_equal(gs_frames_with(contents, "frame"), gs_test_format("%u-109:1", first));
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), gs_test_format("%u-109:2", first));
    assert_true(contents->writes.items[0].is_shortened);
    gs_assert_contains(contents->notices, "128 MiB");
}

static void records_and_track_names_are_never_discarded(void **state)
{
    struct gs_rig *rig = GS_RIG("a.json", "history", "2");
    gs_rig_write(rig, GS_EVENT_TRACK_NAME, "renamed", 0);
    gs_rig_take(
        rig, &(struct gs_event){.kind = GS_EVENT_RECORD, .track = &gs_rig_process, .name = "fact"});
    gs_rig_frames(rig, 20);
    struct gs_contents *contents = end(rig);
    assert_int_equal(gs_count_named(contents, "fact"), 1);
    assert_int_equal(gs_count_named(contents, "gpuspan.recorder"), 1);
    gs_assert_contains(gs_file_read(rig->path, NULL), "renamed");
}

static void the_program_can_change_the_length_and_clear(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "10s");
    gs_rig_frames(rig, 50);
    gs_history_keep(rig->history, 3);
    gs_history_keep(rig->history, 20);
    gs_rig_frames(rig, 5);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_rig_frames(rig, 10);
    gs_history_clear(rig->history);
    gs_rig_frames(rig, 4);
    assert_string_equal(gs_frames_with(end(rig), "gpu.draw"), "47-55:2 65-68:2");
}

static const char *random_text(struct gs_random *random, char text[64])
{
    uint64_t choice = gs_random_below(random, 20000);
    (void)snprintf(text, 64, "%.*s%u", (int)(choice % 30), "a text that \"varies\" in length",
                   (unsigned)choice);
    return choice % 7 == 0 ? NULL : choice % 7 == 1 ? "" : text;
}

static uint64_t random_number(struct gs_random *random)
{
    uint64_t bits = gs_random_below(random, 70);
    return bits < 64 ? gs_random_next(random) >> bits : bits % 2 ? GS_NONE : 0;
}

struct random_event {
    struct gs_event event;
    struct gs_shader shader;
    struct gs_arg args[4];
    char texts[12][64];
};

static void make_random_event(struct gs_random *random, struct random_event *made)
{
    static const char *const static_names[] = {"one", "two", "three"};
    static const enum gs_event_kind kinds[] = {GS_EVENT_SPAN,    GS_EVENT_SPAN,
                                               GS_EVENT_INSTANT, GS_EVENT_COUNTER,
                                               GS_EVENT_BEGIN,   GS_EVENT_ASYNC_STEP};
    struct gs_event *event = &made->event;
    uint64_t bits = gs_random_next(random);
    uint64_t hash = gs_random_below(random, 9000);
    made->shader = (struct gs_shader){hash, hash % 2 ? "spirv" : NULL, (uint32_t)hash, {0}};
    for (int stage = 0; stage < GS_STAGE_COUNT; stage++)
        made->shader.stage_hashes[stage] = hash >> stage & 1 ? ~hash * (stage + 1) : 0;
    *event = (struct gs_event){
        .kind = kinds[gs_random_below(random, GS_COUNT_OF(kinds))],
        .track = bits & 1 ? &gs_rig_queue : &gs_rig_thread,
        .has_static_names = bits & 2,
        .is_global = (bits & 12) == 0,
        .shader = bits & 16 ? &made->shader : NULL,
        .work = GS_NO_WORK,
        .args = made->args,
        .arg_count = bits >> 8 & 3,
    };
    event->category = (enum gs_category)gs_random_below(random, GS_CATEGORY_COUNT);
    event->name = bits & 2 ? static_names[hash % 3] : random_text(random, made->texts[0]);
    event->category_name = bits & 32 ? random_text(random, made->texts[1]) : NULL;
    event->start_ns = random_number(random);
    event->end_ns = event->kind == GS_EVENT_SPAN ? random_number(random) : 0;
    event->value = event->kind == GS_EVENT_COUNTER ? -0.5 * (double)hash : 0;
    event->async_id = bits & 64 ? random_number(random) : 0;
    event->flow_in = bits & 128 ? random_number(random) : 0;
    event->flow_out = bits & 1024 ? hash + 1 : 0;
    event->more_flows_out = event->flow_out % 5;
    if (gs_event_has_work(event)) {
        event->work.frame = random_number(random);
        event->work.submit = random_number(random);
        event->work.ordinal = random_number(random);
        event->work.self_ns = random_number(random);
        event->work.command = bits & 2 ? static_names[0] : random_text(random, made->texts[2]);
        event->work.labels = random_text(random, made->texts[3]);
        event->work.zone = random_text(random, made->texts[4]);
    }
    for (size_t i = 0; i < event->arg_count; i++) {
        struct gs_arg *arg = &made->args[i];
        *arg = (struct gs_arg){.type = (enum gs_arg_type)gs_random_below(random, 5)};
        arg->name = bits & 2 ? static_names[i] : random_text(random, made->texts[5 + i]);
        if (arg->type == GS_ARG_TEXT)
            arg->as_text = random_text(random, made->texts[8 + i]);
        else if (arg->type == GS_ARG_BOOL)
            arg->as_bool = hash & 4;
        else
            arg->as_uint = random_number(random);
    }
}

static void assert_same_text(const char *got, const char *given)
{
    assert_string_equal(got ? got : "(none)", given ? given : "(none)");
}

static void assert_same_event(const struct gs_event *got, const struct gs_event *given)
{
    assert_non_null(got);
#define SAME(member) assert_true(got->member == given->member)
    SAME(kind), SAME(category), SAME(track), SAME(has_static_names), SAME(is_global);
    SAME(start_ns), SAME(end_ns), SAME(async_id), SAME(value), SAME(arg_count);
    SAME(flow_in), SAME(flow_out), SAME(more_flows_out);
    SAME(work.frame), SAME(work.submit), SAME(work.ordinal), SAME(work.self_ns);
    assert_same_text(got->name, given->name);
    assert_same_text(got->category_name, given->category_name);
    assert_same_text(got->work.command, given->work.command);
    assert_same_text(got->work.labels, given->work.labels);
    assert_same_text(got->work.zone, given->work.zone);
    assert_int_equal(!got->shader, !given->shader);
    if (got->shader && given->shader) {
        SAME(shader->hash), SAME(shader->stage_mask);
        assert_same_text(got->shader->hash_of, given->shader->hash_of);
        assert_memory_equal(got->shader->stage_hashes, given->shader->stage_hashes,
                            sizeof got->shader->stage_hashes);
    }
    for (size_t i = 0; i < given->arg_count; i++) {
        SAME(args[i].type);
        assert_same_text(got->args[i].name, given->args[i].name);
        if (given->args[i].type == GS_ARG_TEXT)
            assert_same_text(got->args[i].as_text, given->args[i].as_text);
        else if (given->args[i].type == GS_ARG_BOOL)
            SAME(args[i].as_bool);
        else
            SAME(args[i].as_uint);
    }
}

static void any_event_unpacks_as_it_was_packed(void **state)
{
    static struct gs_block_pool pool;
    static struct gs_packed_queue queue = {.pool = &pool};
    static struct gs_unpacker unpacker;
    struct gs_random first = {6};
    struct gs_random again = first;
    struct random_event made;
    while (queue.block_count < 4) {
        make_random_event(&first, &made);
        assert_non_null(gs_packed_push(&queue, &made.event));
    }
    for (; queue.first; gs_packed_pop(&queue)) {
        gs_packed_unpack_first(&queue, &unpacker);
        for (uint64_t i = 0; i < queue.first->event_count; i++) {
            make_random_event(&again, &made);
            assert_same_event(gs_unpacker_next(&unpacker), &made.event);
        }
        assert_null(gs_unpacker_next(&unpacker));
    }
    assert_int_equal(again.state, first.state);
    assert_int_equal(queue.block_count, 0);
}

/* The write is left undone: a notice would come first. */
static void three_hundred_frames_of_5000_draws_fit(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "300");
    rig->draws = 5000;
    gs_rig_frames(rig, 300 + GS_RIG_LATENESS);
    gs_history_start_write(rig->history, GS_HISTORY_CALL);
    gs_stream_publish(&rig->stream, GS_ENDING_END);
    gs_output_wait(&rig->stream.output);
    assert_string_equal(gs_contents_of(rig->path)->notices, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(keeps_exactly_the_last_frames_with_their_late_gpu_work),
        GS_TEST(old_frames_do_not_pile_up),
        GS_TEST(a_time_is_kept_in_whole_frames),
        GS_TEST(a_time_needs_no_frames),
        GS_TEST(frames_that_never_come_stay_bounded_and_are_explained),
        GS_TEST(the_cap_leaves_whole_frames_and_says_so),
        GS_TEST(records_and_track_names_are_never_discarded),
        GS_TEST(the_program_can_change_the_length_and_clear),
        GS_TEST(any_event_unpacks_as_it_was_packed),
        GS_TEST(three_hundred_frames_of_5000_draws_fit),
    };
    return GS_RUN_TESTS(tests);
}
