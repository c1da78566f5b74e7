#include "cli/convert/capture.h"

#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/intern.h"
#include "model/event_args.h"

struct pass {
    const struct gs_replay *replay;
    const char *path;
    struct gs_track own_track;
    struct gs_track queue;
    struct gs_track frames;
    gs_event_callback *callback;
    void *context;
    uint64_t frame;
    uint64_t now_ns;
    uint64_t losses[GS_LOSS_COUNT];
};

static bool emit_record(const struct pass *pass, const char *name, const struct gs_arg *args,
                        size_t arg_count)
{
    return pass->callback(pass->context,
                          GS_RECORD_AT(&pass->own_track, pass->now_ns, name, args, arg_count));
}

static bool emit_notice(const struct pass *pass, const char *text)
{
    return emit_record(pass, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
}

static bool emit_header(const struct pass *pass)
{
    const struct gs_replay *replay = pass->replay;
    const struct gs_arg args[] = {
        GS_UINT_ARG("format", GS_FORMAT_VERSION),
        GS_TEXT_ARG("version", GPUSPAN_VERSION),
        GS_TEXT_ARG("command_line", pass->path),
        GS_TEXT_ARG("detail", "draw"),
    };
    const char *notice = gs_intern_format(
        "the times are RenderDoc's (%.32s), each the median of %u replays, and are laid end to "
        "end: gaps, overlap and the frame's length are not the program's",
        replay->renderdoc_version, replay->replays);
    return emit_record(pass, GS_RECORD_PROCESS, args, GS_COUNT_OF(args)) &&
           emit_notice(pass, notice);
}

static bool emit_action(struct pass *pass, const struct gs_captured_action *action)
{
    const struct gs_arg args[] = {GS_UINT_ARG("event_id", action->event_id),
                                  GS_UINT_ARG("draws", action->sub_draws)};
    const struct gs_event span = {
        .kind = GS_EVENT_SPAN,
        .category = action->identity.category,
        .track = &pass->queue,
        .name = action->identity.name,
        .start_ns = pass->now_ns,
        .end_ns = pass->now_ns + action->duration_ns,
        .shader = action->shader,
        .work = {pass->frame, action->submit, action->ordinal, action->duration_ns,
                 action->identity.command, action->labels, NULL},
        .args = args,
        .arg_count = action->sub_draws ? 2 : 1,
    };
    pass->now_ns = span.end_ns;
    return pass->callback(pass->context, &span);
}

/* Each reason for having no time gets one notice. They are interned, so addresses compare. */
static bool emit_actions(struct pass *pass)
{
    const char *noticed[4] = {0};
    GS_ARRAY_FOR_EACH (action, &pass->replay->actions) {
        if (action->duration_ns != GS_NONE) {
            if (!emit_action(pass, action))
                return false;
            continue;
        }
        pass->losses[GS_LOSS_UNAVAILABLE]++;
        size_t slot = 0;
        while (slot + 1 < GS_COUNT_OF(noticed) && noticed[slot] &&
               noticed[slot] != action->why_untimed)
            slot++;
        if (!noticed[slot] && !emit_notice(pass, action->why_untimed))
            return false;
        noticed[slot] = action->why_untimed;
    }
    return true;
}

static bool emit_end(const struct pass *pass)
{
    const struct gs_event frame = {
        .kind = GS_EVENT_SPAN,
        .category = GS_CATEGORY_FRAME,
        .track = &pass->frames,
        .name = "frame",
        .end_ns = pass->now_ns,
        .work = GS_NO_WORK,
        .args = &GS_UINT_ARG("frame", pass->frame),
        .arg_count = 1,
    };
    struct gs_arg args[GS_LOSS_MAX_ARGS];
    return pass->callback(pass->context, &frame) &&
           emit_record(pass, GS_RECORD_END, args, gs_loss_args(pass->losses, args));
}

/* Two replays differ in their times, and so stay two processes when they are joined. */
static uint64_t process_id(const struct gs_replay *replay)
{
    uint64_t id = 0;
    GS_ARRAY_FOR_EACH (action, &replay->actions)
        id = gs_hash_words((uint64_t[]){id, action->duration_ns}, 2);
    return id >> 2;
}

enum gs_read_status gs_read_replay(const struct gs_replay *replay, const char *path,
                                   gs_event_callback *callback, void *context)
{
    const struct gs_process process = {process_id(replay), 1, basename(path)};
    struct pass pass = {
        .replay = replay,
        .path = path,
        .own_track = {0, GS_TRACK_PROCESS, &process, .name = process.name},
        .queue = {1, GS_TRACK_QUEUE, &process, .name = "RenderDoc replay", .api = "vulkan",
                  .timing = "renderdoc"},
        .frames = {2, GS_TRACK_OTHER, &process, .name = "Frames"},
        .callback = callback,
        .context = context,
        .frame = replay->frame == GS_NONE ? 0 : replay->frame,
    };
    bool is_done = emit_header(&pass) && emit_actions(&pass) && emit_end(&pass);
    return is_done ? GS_READ_COMPLETE : GS_READ_STOPPED;
}
