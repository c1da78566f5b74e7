#include "tests/history/rig.h"

#include <unistd.h>

static const struct gs_process process = {.id = 1000000, .pid = 7, .name = "rig"};
const struct gs_track gs_rig_process = {0, GS_TRACK_PROCESS, &process, .name = "rig"};
const struct gs_track gs_rig_thread = {1, GS_TRACK_THREAD, &process, .tid = 7, .name = "main"};
const struct gs_track gs_rig_queue = {
    2, GS_TRACK_QUEUE, &process, .name = "queue", .api = "vulkan", .timing = "timestamp-query"};
const struct gs_track gs_rig_jobs = {3, GS_TRACK_OTHER, &process, .name = "jobs"};
const struct gs_track gs_rig_counter = {4, GS_TRACK_COUNTER, &process, .name = "load"};
static const struct gs_track frames = {5, GS_TRACK_OTHER, &process, .name = "Frames"};

/* A stream is never freed, since its thread may linger. */
static struct gs_rig rigs[32];
static size_t rig_count;

static void release(void *object)
{
    struct gs_rig *rig = object;
    gs_history_destroy(rig->history);
    gs_output_wait(&rig->stream.output);
    close(rig->stream.output.file.handle.descriptor);
}

struct gs_rig *gs_rig_create(const char *path, struct gs_journal *journal,
                             const char *const *settings)
{
    assert_true(rig_count < GS_COUNT_OF(rigs));
    struct gs_rig *rig = &rigs[rig_count++];
    rig->path = path;
    rig->now_ns = rig->frame_start_ns = GS_RIG_START_NS;
    rig->draws = 2;
    gs_options_init(&rig->options);
    for (; *settings; settings += 2)
        for (size_t i = 0; i < gs_option_count; i++)
            if (strcmp(gs_option_table[i].flag, settings[0]) == 0)
                assert_true(gs_option_set(&gs_option_table[i], settings[1], &rig->options));

    const struct gs_event header = {
        .kind = GS_EVENT_RECORD,
        .track = &gs_rig_process,
        .name = GS_RECORD_PROCESS,
        .start_ns = GS_RIG_START_NS,
        .args = &GS_UINT_ARG("format", GS_FORMAT_VERSION),
        .arg_count = 1,
    };
    assert_true(gs_stream_init(&rig->stream, path, rig->options.max_size, &header, NULL));
    if (journal) {
        gs_output_wait(&rig->stream.output);
        journal->process_id = process.id;
        journal->written_offset = rig->stream.staged_offset;
        rig->stream.journal = rig->stream.output.file.launcher.journal = journal;
    }
    rig->history = gs_history_create(&rig->options, &rig->stream);
    assert_non_null(rig->history);
    gs_test_defer(release, rig);
    return rig;
}

void gs_rig_take(struct gs_rig *rig, const struct gs_event *event)
{
    rig->taken++;
    gs_history_take(rig->history, event);
}

void gs_rig_write(struct gs_rig *rig, enum gs_event_kind kind, const char *name, uint64_t async_id)
{
    const struct gs_event event = {
        .kind = kind,
        .category = GS_CATEGORY_CPU_ZONE,
        .track = async_id ? &gs_rig_jobs : &gs_rig_thread,
        .name = name,
        .start_ns = rig->now_ns,
        .async_id = async_id,
        .args = &GS_UINT_ARG("frame", rig->frame),
        .arg_count = kind == GS_EVENT_BEGIN || kind == GS_EVENT_ASYNC_BEGIN,
    };
    gs_rig_take(rig, &event);
    rig->now_ns += GS_NS_PER_US;
}

static void deliver_gpu_frame(struct gs_rig *rig)
{
    static const char *const names[] = {"terrain", "sky", "water"};
    uint64_t frame = rig->gpu_frame++;
    for (unsigned i = 0; i < rig->draws; i++) {
        const struct gs_shader shader = {
            .hash = 1 + i % 3, .hash_of = "spirv", .stage_mask = 1 | 1 << GS_STAGE_FRAGMENT};
        const struct gs_arg args[] = {GS_UINT_ARG("vertices", 300 + i),
                                      GS_UINT_ARG("instances", 1)};
        const struct gs_event draw = {
            .category = GS_CATEGORY_GPU_DRAW,
            .track = &gs_rig_queue,
            .name = names[i % 3],
            .has_static_names = true,
            .start_ns = rig->now_ns + UINT64_C(100) * i,
            .end_ns = rig->now_ns + UINT64_C(100) * i + 90,
            .flow_in = i == 0 ? process.id + frame + 1 : 0,
            .shader = &shader,
            .work = {frame, frame, i, 90, "vkCmdDraw", "scene/opaque", "update"},
            .args = args,
            .arg_count = GS_COUNT_OF(args),
        };
        gs_rig_take(rig, &draw);
    }
}

void gs_rig_frame(struct gs_rig *rig, uint64_t duration_ns)
{
    gs_rig_write(rig, GS_EVENT_BEGIN, "update", 0);
    struct gs_event span = {
        .category = GS_CATEGORY_CPU_SUBMIT,
        .track = &gs_rig_thread,
        .name = "vkQueueSubmit",
        .start_ns = rig->now_ns,
        .end_ns = rig->now_ns + 500,
        .flow_out = process.id + rig->frame + 1,
        .args = &GS_UINT_ARG("frame", rig->frame),
        .arg_count = 1,
    };
    gs_rig_take(rig, &span);
    rig->now_ns += GS_NS_PER_US;
    gs_rig_write(rig, GS_EVENT_END, NULL, 0);
    gs_rig_take(rig, &(struct gs_event){.kind = GS_EVENT_COUNTER,
                                        .track = &gs_rig_counter,
                                        .start_ns = rig->now_ns,
                                        .value = 1});

    span.category = GS_CATEGORY_FRAME;
    span.track = &frames;
    span.name = "frame";
    span.flow_out = 0;
    span.start_ns = rig->frame_start_ns;
    span.end_ns = rig->now_ns = rig->frame_start_ns += duration_ns;
    gs_rig_take(rig, &span);
    if (++rig->frame > rig->gpu_frame + GS_RIG_LATENESS)
        deliver_gpu_frame(rig);
}

void gs_rig_skip_frames(struct gs_rig *rig, uint64_t count)
{
    while (rig->gpu_frame < rig->frame)
        deliver_gpu_frame(rig);
    rig->gpu_frame = rig->frame += count;
    rig->now_ns = rig->frame_start_ns += count * GS_NS_PER_MS;
}

static void poll_history(struct gs_rig *rig)
{
    if (gs_history_check_trigger(rig->history))
        gs_history_start_write(rig->history, GS_HISTORY_TRIGGER);
    gs_history_poll(rig->history);
}

void gs_rig_frames(struct gs_rig *rig, uint64_t count)
{
    while (count--) {
        gs_rig_frame(rig, GS_NS_PER_MS);
        if (rig->frame % 10 == 0)
            poll_history(rig);
    }
}

void gs_rig_poll(struct gs_rig *rig)
{
    poll_history(rig);
    gs_stream_publish(&rig->stream, GS_ENDING_NONE);
    gs_output_wait(&rig->stream.output);
}

void gs_rig_end(struct gs_rig *rig)
{
    for (; rig->gpu_frame < rig->frame; rig->now_ns += 200 * (uint64_t)rig->draws)
        deliver_gpu_frame(rig);
    gs_history_write(rig->history, GS_HISTORY_END);
    gs_stream_publish(&rig->stream, GS_ENDING_END);
    gs_output_wait(&rig->stream.output);
}
