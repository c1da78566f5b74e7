/* The flight recorder under --every, and the spans of --detail shader on their whole way. */
#include "tests/history/rig.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define MS GS_NS_PER_MS

/* Each recorded frame is followed by nine that --every skips. */
static void add_tens(struct gs_rig *rig, uint64_t count)
{
    while (count--) {
        gs_rig_frame(rig, MS);
        gs_rig_skip_frames(rig, 9);
    }
}

static void the_history_counts_recorded_frames(void **state)
{
    struct gs_rig *rig = GS_RIG("a.pftrace", "history", "3", "every", "10");
    add_tens(rig, 6);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    add_tens(rig, 6);
    gs_rig_end(rig);
    struct gs_contents *contents = gs_whole_contents_of(rig->path);
    assert_string_equal(gs_writes_of(contents), "call 30-50, end 90-110");
    assert_string_equal(gs_frames_with(contents, "update"), "30:1 40:1 50:1 90:1 100:1 110:1");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "30:2 40:2 50:2 90:2 100:2 110:2");
    /* The frame after a write is not under way yet, so nothing of it is written. */
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_COUNTER), 6);
}

static void a_time_keeps_the_recorded_frames_within_it(void **state)
{
    struct gs_rig *rig = GS_RIG("a.json", "history", "25ms", "every", "10");
    add_tens(rig, 12);
    gs_history_write(rig->history, GS_HISTORY_END);
    gs_rig_end(rig);
    assert_string_equal(gs_frames_with(gs_whole_contents_of(rig->path), "frame"),
                        "90:1 100:1 110:1");
}

static const struct gs_shader pass_shaders = {.hash = 0xabc, .hash_of = "shaders"};
static const struct gs_shader blur = {.hash = 1, .hash_of = "spirv", .stage_mask = 1};

/* A pass with three runs, of 40, 1 and 7 calls. */
static void add_runs(struct gs_rig *rig, bool is_first)
{
    static const uint64_t calls[] = {40, 1, 7};
    struct gs_event span = {
        .category = GS_CATEGORY_GPU_PASS,
        .track = &gs_rig_queue,
        .name = "render pass",
        .has_static_names = true,
        .start_ns = rig->now_ns,
        .end_ns = rig->now_ns + 500,
        .shader = &pass_shaders,
        .work = {rig->frame, rig->frame, GS_NONE, GS_NONE, NULL, NULL, NULL},
    };
    gs_rig_take(rig, &span);
    span.category = GS_CATEGORY_GPU_DRAW;
    span.name = "blur";
    span.shader = &blur;
    span.work = (struct gs_work){rig->frame, rig->frame, 0, 90, "vkCmdDraw", NULL, NULL};
    for (size_t i = 0; i < GS_COUNT_OF(calls); span.work.ordinal += calls[i++]) {
        const struct gs_arg args[] = {calls[i] > 1 ? GS_UINT_ARG(GS_ARG_CALLS, calls[i])
                                                   : GS_UINT_ARG("vertices", 3),
                                      GS_BOOL_ARG(GS_ARG_FIRST_CALL, true)};
        span.args = args;
        span.arg_count = is_first && i == 0 ? 2 : 1;
        span.start_ns += 100;
        span.end_ns = span.start_ns + 90;
        gs_rig_take(rig, &span);
    }
}

static bool describe_work(void *context, const struct gs_event *event)
{
    const char **text = context;
    if (!gs_event_has_work(event))
        return true;
    const struct gs_shader *shader = event->shader;
    *text = gs_test_format("%s%s:%d:%d", *text, shader->hash_of, (int)shader->hash,
                           (int)shader->stage_mask);
    if (event->work.ordinal != GS_NONE)
        *text = gs_test_format("%s #%d", *text, (int)event->work.ordinal);
    for (const struct gs_arg *arg = event->args; arg < event->args + event->arg_count; arg++)
        *text = gs_test_format("%s %s=%d", *text, arg->name,
                               arg->type == GS_ARG_BOOL ? -arg->as_bool : (int)arg->as_uint);
    *text = gs_test_format("%s, ", *text);
    return true;
}

static const char *work_in(const char *path)
{
    const char *text = "";
    struct gs_reader *reader = gs_reader_create(describe_work, &text);
    assert_int_equal(gs_reader_read(reader, path), GS_READ_COMPLETE);
    gs_reader_destroy(reader);
    return text;
}

/* A true boolean reads -1. */
#define RUNS(mark)                               \
    "shaders:2748:0, spirv:1:1 #0 calls=40" mark \
    ", spirv:1:1 #40 vertices=3, spirv:1:1 #41 calls=7, "

static void runs_and_passes_survive_packing_converting_and_trimming(void **state)
{
    for (const char *const *path = GS_LIST("a.pftrace", "a.json"); *path; path++) {
        struct gs_rig *rig = GS_RIG(*path, "history", "3");
        rig->draws = 0;
        for (int frame = 0; frame < 5; frame++) {
            add_runs(rig, frame == 3);
            gs_rig_frame(rig, MS);
        }
        gs_rig_end(rig);
        assert_string_equal(work_in(*path), RUNS("") RUNS(" first_call=-1") RUNS(""));
        for (const char *const *copy = GS_LIST("b.pftrace", "b.json"); *copy; copy++) {
            GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "convert", *path, "--frames", "3-", "--force",
                                      "-o", *copy));
            assert_string_equal(work_in(*copy), RUNS(" first_call=-1") RUNS(""));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_history_counts_recorded_frames),
        GS_TEST(a_time_keeps_the_recorded_frames_within_it),
        GS_TEST(runs_and_passes_survive_packing_converting_and_trimming),
    };
    return GS_RUN_TESTS(tests);
}
