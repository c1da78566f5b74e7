/* The program's own events, and the zones of GPU work, in the reader and in Perfetto. */
#include "tests/reader/traces.h"
#include "tests/support/perfetto.h"

static const struct gs_process process = {1, 2, "program"};
static const struct gs_track own = {0, GS_TRACK_PROCESS, &process, .name = "program"};
static const struct gs_track thread = {1, GS_TRACK_THREAD, &process, .tid = 2, .name = "main"};
static const struct gs_track queue = {2, GS_TRACK_QUEUE, &process, .name = "Q", .api = "vulkan"};
static const struct gs_track codec = {3, GS_TRACK_QUEUE, &process, .name = "C", .api = "program"};
static const struct gs_shader shader = {.hash = 7};

#define ADD(trace, ...) gs_trace_add(trace, &(struct gs_event){__VA_ARGS__})
#define WITH(arg) .args = &(arg), .arg_count = 1

static void add_zones(struct gs_trace *trace)
{
    ADD(trace, GS_EVENT_BEGIN, GS_CATEGORY_CPU_ZONE, .track = &thread, .name = "outer",
        .start_ns = 100, WITH(GS_UINT_ARG("frame", 3)));
    ADD(trace, GS_EVENT_BEGIN, .category_name = "mine", .track = &thread, .name = "empty",
        .start_ns = 110);
    ADD(trace, GS_EVENT_END, .track = &thread, .start_ns = 120);
    ADD(trace, GS_EVENT_SPAN, GS_CATEGORY_CPU_SUBMIT, .track = &thread, .name = "call",
        .start_ns = 130, .end_ns = 140, WITH(GS_UINT_ARG("frame", 4)));
    ADD(trace, GS_EVENT_END, .track = &thread, .start_ns = 150,
        WITH(GS_BOOL_ARG("unfinished", true)));
}

static void add_instants(struct gs_trace *trace)
{
    ADD(trace, GS_EVENT_INSTANT, .track = &own, .name = "all", .is_global = true, .start_ns = 200);
    ADD(trace, GS_EVENT_INSTANT, .track = &own, .name = "process", .start_ns = 210);
    ADD(trace, GS_EVENT_INSTANT, .track = &thread, .name = "thread", .start_ns = 220);
}

static void add_draws(struct gs_trace *trace, uint64_t start_ns, bool has_static_names)
{
    static const char *const zones[] = {"a/b", "a/b", "a/b", "a/c", NULL, NULL, "a/b"};
    /* A zone's text is only borrowed, even where names are static. */
    char zone[8];
    for (uint64_t i = 0; i < GS_COUNT_OF(zones); i++)
        ADD(trace, GS_EVENT_SPAN, GS_CATEGORY_GPU_DRAW, .track = &queue, .name = "draw",
            .has_static_names = has_static_names, .shader = &shader, .start_ns = start_ns + 10 * i,
            .end_ns = start_ns + 10 * i + 5,
            .work = {3, 0, i, 5,
                     .zone = zones[i] ? memcpy(zone, zones[i], strlen(zones[i]) + 1) : NULL});
}

static const char *save_story(enum gs_format format, const char *path)
{
    struct gs_trace *trace = gs_trace_create(format);
    gs_trace_add_record(trace, &own, GS_RECORD_PROCESS, NULL, 0);
    add_zones(trace);
    add_instants(trace);
    add_draws(trace, 300, false);
    for (uint64_t frame = 3; frame > 1; frame--)
        ADD(trace, GS_EVENT_SPAN, .category_name = "gpu.zone", .track = &codec, .name = "late",
            .start_ns = 400 + frame, .end_ns = 500, .work = {frame, GS_NONE, GS_NONE, GS_NONE});
    ADD(trace, GS_EVENT_BEGIN, GS_CATEGORY_CPU_ZONE, .track = &thread, .name = "open",
        .start_ns = 600);
    gs_trace_add_record(trace, &own, GS_RECORD_END, NULL, 0);
    gs_trace_save(trace, path);
    return gs_trace_lines(trace);
}

static void the_programs_story_comes_back(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        const char *lines = save_story(format, "a");
        struct gs_reading reading = gs_read_lines("a");
        gs_assert_same_lines(reading.lines, lines);
        assert_int_equal(reading.status, GS_READ_COMPLETE);
    }
}

static void perfetto_shows_scopes_and_zones(void **state)
{
    save_story(GS_FORMAT_PERFETTO, "a.pftrace");
    save_story(GS_FORMAT_CHROME, "a.json");
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        GS_LIST("a.pftrace", "a.json"),
        GS_LIST(
            "select name, track_id in (select id from process_track),"
            " track_id in (select id from thread_track),"
            " (select parent_id is null from track where id = track_id) or ts > 200"
            " from slice where ts between 200 and 299 order by ts",
            "select ts, string_value from slice join args using (arg_set_id)"
            " where key glob '*.zone' and ts in (300, 330, 360) order by ts",
            "select s.name, dur, depth, int_value from slice s left join args using (arg_set_id)"
            " where ts between 100 and 199 and key not glob 'legacy*' order by ts, key"));
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(results[i].problems, "");
        assert_string_equal(results[i].answers[0], "all|0|0|1\nprocess|1|0|1\nthread|0|1|1");
        assert_string_equal(results[i].answers[1], "300|a/b\n330|a/c\n360|a/b");
        assert_string_equal(results[i].answers[2], "outer|50|0|3\nouter|50|0|1\ncall|10|1|4");
    }
}

static void repeated_actions_keep_their_zones(void **state)
{
    struct gs_trace *traces[2];
    for (size_t is_static = 0; is_static < 2; is_static++) {
        traces[is_static] = gs_trace_create(GS_FORMAT_PERFETTO);
        add_draws(traces[is_static], UINT64_C(1) << 40, is_static);
    }
    assert_int_equal(traces[1]->bytes.count, traces[0]->bytes.count);
    assert_memory_equal(traces[1]->bytes.items, traces[0]->bytes.items, traces[0]->bytes.count);
    /* The third has the zone of the one before it, and is as short as the sixth, which has none. */
    const size_t *ends = traces[1]->ends.items;
    assert_int_equal(ends[2] - ends[1], ends[5] - ends[4]);
    assert_true(ends[6] - ends[5] > ends[5] - ends[4]);
}

static void names_with_a_meaning_are_reserved(void **state)
{
    const char *const *names =
        GS_LIST("hash", "hash_of", "frame", "submit", "ordinal", "self_ns", "command", "labels",
                "zone", GS_ARG_DURATION, GS_ARG_ASYNC_ID);
    size_t count = 0;
    for (; names[count]; count++) {
        assert_int_equal(gs_role_of(names[count]), GS_ROLE_PLAIN + 1 + count);
        assert_true(gs_arg_name_is_reserved(names[count]));
    }
    assert_int_equal(GS_ROLE_PLAIN + 1 + count, GS_ROLE_FIRST_STAGE);
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++)
        assert_true(gs_arg_name_is_reserved(gs_stage_arg_name(stage)));
    assert_true(gs_arg_name_is_reserved("unfinished"));
    for (names = GS_LIST("", "_", "frames", "frame_", "my_hash", "gpuspan", "name"); *names;
         names++)
        assert_false(gs_arg_name_is_reserved(*names));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_programs_story_comes_back),
        GS_TEST(perfetto_shows_scopes_and_zones),
        GS_TEST(repeated_actions_keep_their_zones),
        GS_TEST(names_with_a_meaning_are_reserved),
    };
    return GS_RUN_TESTS(tests);
}
