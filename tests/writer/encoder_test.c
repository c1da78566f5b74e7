/* What Perfetto's own trace processor makes of both encodings. */
#include <inttypes.h>
#include <math.h>

#include "model/format/encoder.h"
#include "model/format/lanes.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"
#include "tests/support/random.h"

#define FORMAT_COUNT 2
#define OURS "category != 'gpuspan'"

static const struct gs_process process = {.id = 0x123456789abc, .pid = 77, .name = "game"};
static const struct gs_track own = {0, GS_TRACK_PROCESS, &process, .name = "game"};
static const struct gs_track queue = {1, GS_TRACK_QUEUE, &process, .name = "queue",
                                      .api = "vulkan"};
static const struct gs_track thread = {2, GS_TRACK_THREAD, &process, .tid = 78, .name = "main"};
static const struct gs_track counter = {3, GS_TRACK_COUNTER, &process, .name = "memory"};
static const char *const paths[FORMAT_COUNT + 1] = {"t.pftrace", "t.json", NULL};

/* The same events in both formats. */
struct files {
    struct gs_encoder *encoders[FORMAT_COUNT];
    struct gs_bytes bytes[FORMAT_COUNT];
    size_t header_sizes[FORMAT_COUNT];
};

static void release_files(void *object)
{
    struct files *files = object;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        gs_encoder_destroy(files->encoders[i]);
        gs_bytes_finish(&files->bytes[i]);
    }
}

static void add_expecting(struct files *files, struct gs_event event, enum gs_loss loss)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        assert_int_equal(gs_encoder_write(files->encoders[i], &event, &files->bytes[i]), loss);
}

#define ADD(files, ...) add_expecting(files, (struct gs_event){__VA_ARGS__}, GS_LOSS_NONE)
#define ADD_ZONE(files, kind, text, time_ns) \
    ADD(files, kind, GS_CATEGORY_CPU_ZONE, .track = &thread, .name = (text), .start_ns = (time_ns))

static struct files *open_files(void)
{
    struct files *files = gs_test_alloc(sizeof *files);
    gs_test_defer(release_files, files);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        files->encoders[i] = gs_encoder_create(gs_format_for_path(paths[i]));
    ADD(files, GS_EVENT_RECORD, .track = &own, .name = GS_RECORD_PROCESS, .start_ns = 1);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        files->header_sizes[i] = files->bytes[i].count;
    return files;
}

static void add_draw(struct files *files, uint64_t start_ns, uint64_t end_ns)
{
    ADD(files, GS_EVENT_SPAN, GS_CATEGORY_GPU_DRAW, .track = &queue, .name = "draw",
        .start_ns = start_ns, .end_ns = end_ns, .work = GS_NO_WORK);
}

/* `questions` has each query followed by its answer. */
static void assert_both_answer(struct files *files, const char *const *questions)
{
    size_t count = gs_list_count(questions) / 2;
    const char **queries = gs_test_alloc((count + 1) * sizeof *queries);
    for (size_t i = 0; i < count; i++)
        queries[i] = questions[2 * i];
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        gs_encoder_close(files->encoders[i], &files->bytes[i]);
        gs_file_write(paths[i], files->bytes[i].items, files->bytes[i].count);
    }
    const struct gs_perfetto_result *results = gs_perfetto_query_each(paths, queries);
    for (size_t format = 0; format < FORMAT_COUNT; format++) {
        assert_string_equal(results[format].problems, "");
        for (size_t i = 0; i < count; i++)
            assert_string_equal(results[format].answers[i], questions[2 * i + 1]);
    }
}

static void every_kind_of_event_arrives(void **state)
{
    struct files *files = open_files();
    const struct gs_shader shader = {
        0xabc, "spirv", 1 << GS_STAGE_COMPUTE, {[GS_STAGE_COMPUTE] = 0xdef}};
    ADD_ZONE(files, GS_EVENT_BEGIN, "outer", 1000);
    ADD_ZONE(files, GS_EVENT_BEGIN, "in \"ner\"\\\xff", 1100);
    ADD_ZONE(files, GS_EVENT_INSTANT, "mark", 1150);
    ADD_ZONE(files, GS_EVENT_END, NULL, 1200);
    ADD_ZONE(files, GS_EVENT_END, NULL, 1500);
    ADD(files, GS_EVENT_SPAN, GS_CATEGORY_CPU_SUBMIT, .track = &thread, .name = "call",
        .start_ns = 2000, .end_ns = 2100, .flow_out = 50, .more_flows_out = 1);
    for (uint64_t i = 0; i < 2; i++)
        ADD(files, GS_EVENT_SPAN, GS_CATEGORY_GPU_DISPATCH, .track = &queue, .name = "work",
            .start_ns = 3000 + i, .end_ns = 3501 + i, .flow_in = 50 + i, .shader = &shader,
            .work = GS_NO_WORK, .args = &GS_UINT_ARG("groups_x", 7 + i), .arg_count = 1);
    for (uint64_t step = 0; step < 3; step++)
        for (uint64_t id = 1; id <= 2; id++)
            ADD(files, GS_EVENT_ASYNC_BEGIN + step, .category_name = "io", .track = &thread,
                .name = "load", .start_ns = 4000 + 100 * step + 10 * id * (step + 1),
                .async_id = id);
    ADD(files, GS_EVENT_COUNTER, .track = &counter, .start_ns = 5000, .value = 1.5);
    ADD(files, GS_EVENT_COUNTER, .track = &counter, .start_ns = 5001, .value = -2);
    ADD(files, GS_EVENT_TRACK_NAME, .track = &thread, .name = "renamed");

    assert_both_answer(
        files,
        GS_LIST(
            "select category, hex(name) = hex('in \"ner\"\\' || char(65533)), ts, dur from slice "
            "where " OURS " order by ts",
            "cpu.zone|0|1000|500\ncpu.zone|1|1100|100\ncpu.zone|0|1150|0\ncpu.submit|0|2000|100\n"
            "gpu.dispatch|0|3000|501\ngpu.dispatch|0|3001|501\n"
            "io|0|4010|220\nio|0|4020|240\nio|0|4120|0\nio|0|4140|0",
            "select a.ts, b.ts from flow join slice a on a.id = slice_out join slice b on b.id = "
            "slice_in "
            "order by 2",
            "2000|3000\n2000|3001",
            "select group_concat(display_value) from (select display_value from slice join args "
            "using "
            "(arg_set_id) where ts = 3001 and (key like '%hash' or key like '%groups_x') order by "
            "key)",
            "0000000000000def,8,0000000000000abc",
            "select ts, cast(value * 2 as int) from counter order by ts", "5000|3\n5001|-4",
            "select thread.name, process.name from thread join process using (upid) where tid = 78",
            "renamed|game"));
}

/* Overlapping, touching, empty and out of order, over several chunks. */
static void assert_random_spans_arrive(uint64_t uptime_days, bool has_exact_starts)
{
    const int count = 40000;
    const uint64_t base_ns = uptime_days * 24 * 3600 * 1000000000;
    struct files *files = open_files();
    struct gs_random random = {2026};
    uint64_t time_ns = 1000;
    uint64_t checksum = 0;
    for (int i = 0; i < count; i++) {
        time_ns += gs_random_below(&random, 4);
        uint64_t start_ns =
            time_ns - (gs_random_below(&random, 50) ? 0 : gs_random_below(&random, 30));
        uint64_t duration_ns = gs_random_below(&random, 12);
        add_draw(files, base_ns + start_ns, base_ns + start_ns + duration_ns);
        checksum += (has_exact_starts ? start_ns : 1) * (duration_ns * duration_ns + 1);
    }
    const char *weight = has_exact_starts ? gs_test_format("(ts - %" PRIu64 ")", base_ns) : "1";
    assert_both_answer(
        files,
        GS_LIST(gs_test_format("select count(*), sum(%s * (dur * dur + 1)) from slice where " OURS,
                               weight),
                gs_test_format("%d|%" PRIu64, count, checksum)));
}

static void random_spans_keep_their_exact_times(void **state)
{
    assert_random_spans_arrive(45, true);
}

static void after_a_long_uptime_they_keep_their_durations(void **state)
{
    assert_random_spans_arrive(400, false);
}

static void spans_past_the_last_lane_keep_their_length(void **state)
{
    struct files *files = open_files();
    for (uint64_t i = 0; i < GS_MAX_LANES + 10; i++)
        add_draw(files, 1000 + i, 6000 + i);
    assert_both_answer(files,
                       GS_LIST("select count(*) from slice where dur = 5000", "256",
                               "select count(*) from slice join args using (arg_set_id) "
                               "where key like '%." GS_ARG_DURATION "' and display_value = '5000'",
                               "10"));
}

static void a_lost_begin_or_end_mispairs_no_other(void **state)
{
    struct files *files = open_files();
    const struct gs_event begin = {GS_EVENT_BEGIN, .track = &thread, .name = "lost"};
    const struct gs_event end = {GS_EVENT_END, .track = &thread, .start_ns = 1300};
    add_expecting(files, end, GS_LOSS_INVALID);
    add_expecting(files, (struct gs_event){GS_EVENT_COUNTER, .track = &counter, .value = NAN},
                  GS_LOSS_INVALID);

    ADD_ZONE(files, GS_EVENT_BEGIN, "whole", 1000);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        gs_encoder_skip(files->encoders[i], &begin);
    add_expecting(files, end, GS_LOSS_INVALID);
    ADD_ZONE(files, GS_EVENT_END, NULL, 1400);

    ADD_ZONE(files, GS_EVENT_BEGIN, "outer", 2000);
    ADD_ZONE(files, GS_EVENT_BEGIN, "inner", 2100);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        gs_encoder_skip(files->encoders[i], &end);
    add_expecting(files, end, GS_LOSS_INVALID);
    ADD_ZONE(files, GS_EVENT_BEGIN, "later", 3000);
    ADD_ZONE(files, GS_EVENT_END, NULL, 3050);
    assert_both_answer(files, GS_LIST("select name, dur from slice where " OURS " order by ts",
                                      "whole|400\nouter|-1\ninner|-1\nlater|50"));
}

/* Every byte of one event in each format, and a sample of the rest. */
static void a_cut_file_opens_with_all_before_the_cut(void **state)
{
    enum {
        DRAWS = 6,
        MOST_CUTS = 400
    };
    struct files *files = open_files();
    size_t ends[FORMAT_COUNT][DRAWS];
    for (uint64_t draw = 0; draw < DRAWS; draw++) {
        add_draw(files, 1000 + 10 * draw, 1025 + 10 * draw);
        for (size_t i = 0; i < FORMAT_COUNT; i++)
            ends[i][draw] = files->bytes[i].count;
    }

    const char *cuts[MOST_CUTS + 1] = {0};
    int whole_draws[MOST_CUTS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        for (size_t size = files->header_sizes[i]; size <= ends[i][DRAWS - 1];
             size += size >= ends[i][DRAWS - 2] ? 1 : 97) {
            assert_in_range(count, 0, MOST_CUTS - 1);
            cuts[count] = gs_test_format("%zu%s", size, paths[i]);
            gs_file_write(cuts[count], files->bytes[i].items, size);
            for (size_t draw = 0; draw < DRAWS; draw++)
                whole_draws[count] += ends[i][draw] <= size;
            count++;
        }
    }
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        cuts, GS_LIST("select count(*) from slice where dur = 25",
                      "select count(*) from slice where dur not in (25, -1) and " OURS));
    for (size_t i = 0; i < count; i++) {
        if (strcmp(results[i].answers[0], gs_test_format("%d", whole_draws[i])) != 0 ||
            strcmp(results[i].answers[1], "0") != 0)
            gs_test_fail("%s: '%s' draws, not %d; %s", cuts[i], results[i].answers[0],
                         whole_draws[i], results[i].problems);
    }
}

/* Static names let the encoder take its quick way, for all that repeats the action before. */
static void static_names_change_no_byte(void **state)
{
    static const char *const texts[] = {"a", "b", "", NULL};
    static const struct gs_track other = {4, GS_TRACK_QUEUE, &process, .name = "other"};
    struct files *plain = open_files();
    struct files *with_static = open_files();
    struct gs_random random = {5};
    struct gs_shader shader = {.hash_of = "spirv", .stage_mask = 1};
    const struct gs_arg others[] = {GS_INT_ARG("a", -1), GS_BOOL_ARG("a", true),
                                    GS_DOUBLE_ARG("a", 0.5), GS_TEXT_ARG("a", "b")};
    struct gs_arg args[10];
    for (size_t i = 0; i < GS_COUNT_OF(args); i++)
        args[i] = GS_UINT_ARG("a", i);
    struct gs_event span = {.category = GS_CATEGORY_GPU_DRAW, .track = &queue, .args = args};
    uint64_t busy_until_ns = 0;
    for (int i = 0; i < 100000; i++) {
        uint64_t change = gs_random_below(&random, 120);
        uint64_t pick = gs_random_next(&random);
        shader.hash = shader.stage_hashes[0] = pick % 300;
        args[0].as_uint = pick >> pick % 64;
        args[1] = change == 0 ? others[pick % 4] : GS_UINT_ARG("a", 0);
        args[1].name = texts[change == 1];
        span.name = texts[change == 2 ? pick % 4 : 0];
        span.shader = change == 3 ? NULL : &shader;
        span.track = change == 4 ? &other : &queue;
        span.category = change == 5 ? GS_CATEGORY_GPU_DRAW + pick % 6 : GS_CATEGORY_GPU_DRAW;
        span.arg_count = 2 + i / 1000 % 9 - (change == 6);
        span.flow_in = change == 7;
        span.flow_out = change == 8;
        span.start_ns += pick % (change == 16 ? 100000000 : 1000);
        span.end_ns = span.start_ns + pick / 7 % (change == 17 ? 100000000 : 1500);
        span.work.frame += change == 9;
        span.work.submit += change == 10;
        span.work.ordinal += 1 + (change == 11);
        span.work.command = change == 12 ? texts[pick % 4] : span.work.command;
        span.work.labels = change == 13 ? texts[pick % 4] : span.work.labels;
        span.work.self_ns = gs_self_ns(span.start_ns, span.end_ns, busy_until_ns) + (change == 14);
        busy_until_ns = span.end_ns > busy_until_ns ? span.end_ns : busy_until_ns;

        span.has_static_names = false;
        assert_int_equal(gs_encoder_write(plain->encoders[0], &span, &plain->bytes[0]), 0);
        span.has_static_names = change != 15;
        assert_int_equal(gs_encoder_write(with_static->encoders[0], &span, &with_static->bytes[0]),
                         0);
    }
    assert_int_equal(with_static->bytes[0].count, plain->bytes[0].count);
    assert_true(memcmp(with_static->bytes[0].items, plain->bytes[0].items, plain->bytes[0].count) ==
                0);
}

static void the_tail_fits_its_room_whatever_the_counts(void **state)
{
    struct files *files = open_files();
    uint64_t counts[GS_LOSS_COUNT];
    for (size_t i = 0; i < GS_LOSS_COUNT; i++)
        counts[i] = UINT64_MAX / GS_LOSS_COUNT;
    struct gs_arg args[GS_LOSS_MAX_ARGS];
    ADD(files, GS_EVENT_RECORD, .track = &own, .name = GS_RECORD_END, .start_ns = INT64_MAX,
        .args = args, .arg_count = gs_loss_args(counts, args));
    /* A Perfetto record repeats the process's name, which may be as long as a file's. */
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        gs_encoder_close(files->encoders[i], &files->bytes[i]);
        assert_in_range(files->bytes[i].count - files->header_sizes[i], 1,
                        GS_ENCODER_TAIL_BYTES - 255);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(every_kind_of_event_arrives),
        GS_TEST(random_spans_keep_their_exact_times),
        GS_TEST(after_a_long_uptime_they_keep_their_durations),
        GS_TEST(spans_past_the_last_lane_keep_their_length),
        GS_TEST(a_lost_begin_or_end_mispairs_no_other),
        GS_TEST(a_cut_file_opens_with_all_before_the_cut),
        GS_TEST(static_names_change_no_byte),
        GS_TEST(the_tail_fits_its_room_whatever_the_counts),
    };
    return GS_RUN_TESTS(tests);
}
