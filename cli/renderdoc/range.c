#include "cli/renderdoc/range.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/event_facts.h"
#include "cli/common/messages.h"

/* The middle one of these is late enough to be warm, and early enough to be reached soon. */
#define CONSIDERED_FRAMES 200

struct frame {
    uint64_t number;
    uint64_t first_submit;
    uint64_t last_submit;
    bool has_shader_call;
};

struct process {
    const struct gs_process *identity;
    uint64_t shader_calls;
    uint64_t presents;
    bool has_frames;
    bool has_other_frames; /* they end at the program's marks, not at presents */
    struct frame latest;
    struct frame frames[CONSIDERED_FRAMES]; /* with a draw or dispatch */
    size_t frame_count;
};

/* The launcher's file holds one process after another. */
struct survey {
    uint64_t wanted_frame;
    struct process current;
    struct process busiest;
};

static void end_frame(struct process *process)
{
    if (process->latest.has_shader_call && process->frame_count < CONSIDERED_FRAMES)
        process->frames[process->frame_count++] = process->latest;
}

static void end_process(struct survey *survey)
{
    end_frame(&survey->current);
    if (survey->current.shader_calls > survey->busiest.shader_calls)
        survey->busiest = survey->current;
}

/* Another queue's work may come after that of later frames. */
static struct frame *frame_of(struct process *process, const struct gs_work *work)
{
    if (process->latest.number == GS_NONE || work->frame > process->latest.number) {
        end_frame(process);
        process->latest = (struct frame){work->frame, work->submit, work->submit, false};
    }
    if (work->frame == process->latest.number)
        return &process->latest;
    for (size_t i = process->frame_count; i > 0 && process->frames[i - 1].number >= work->frame;
         i--)
        if (process->frames[i - 1].number == work->frame)
            return &process->frames[i - 1];
    return NULL;
}

static void add_action(struct survey *survey, const struct gs_event *event)
{
    const struct gs_work *work = &event->work;
    bool is_shader_call = event->category != GS_CATEGORY_GPU_COPY;
    survey->current.shader_calls += is_shader_call;
    bool is_wanted = survey->wanted_frame == GS_NONE || survey->wanted_frame == work->frame;
    struct frame *frame =
        is_wanted && work->frame != GS_NONE ? frame_of(&survey->current, work) : NULL;
    if (!frame)
        return;
    frame->has_shader_call |= is_shader_call;
    frame->first_submit = work->submit < frame->first_submit ? work->submit : frame->first_submit;
    frame->last_submit = work->submit > frame->last_submit ? work->submit : frame->last_submit;
}

static bool add_event(void *context, const struct gs_event *event)
{
    struct survey *survey = context;
    struct process *process = &survey->current;
    if (event->track->process != process->identity) {
        end_process(survey);
        *process = (struct process){.identity = event->track->process, .latest.number = GS_NONE};
    }
    process->has_frames |= event->category == GS_CATEGORY_FRAME;
    if (event->category == GS_CATEGORY_CPU_WAIT && strcmp(event->name, "vkQueuePresentKHR") == 0)
        process->has_other_frames |= gs_arg_number(event, "frame") != process->presents++;
    if (gs_event_has_work(event) && gs_category_is_action(event->category) && event->track->api &&
        strcmp(event->track->api, "vulkan") == 0)
        add_action(survey, event);
    return true;
}

static bool read_survey(const char *trace, struct survey *survey)
{
    struct gs_reader *reader = gs_reader_create(add_event, survey);
    if (!reader) {
        gs_say("out of memory");
        return false;
    }
    gs_progress_follow(reader);
    bool succeeded = gs_read_succeeded(gs_reader_read(reader, trace));
    gs_progress_end();
    if (!succeeded)
        gs_say("%s", gs_reader_error(reader));
    gs_reader_destroy(reader);
    end_process(survey);
    return succeeded;
}

bool gs_choose_capture_range(const char *trace, uint64_t wanted_frame,
                             struct gs_capture_range *range, uint64_t *frame)
{
    struct survey survey = {.wanted_frame = wanted_frame};
    if (!read_survey(trace, &survey))
        return false;
    const struct process *process = &survey.busiest;
    if (process->shader_calls == 0) {
        gs_say("the command made no Vulkan draw or dispatch, so there is nothing to capture");
        return false;
    }
    if (wanted_frame != GS_NONE && (!process->has_frames || process->frame_count == 0)) {
        gs_say("the command has no frame %" PRIu64 " with a draw or dispatch: %s", wanted_frame,
               process->has_frames ? "'gpuspan report --by frame' lists its frames"
                                   : "it has no frames, so leave out --frame");
        return false;
    }
    *frame = GS_NONE;
    *range = (struct gs_capture_range){.unit = GS_CAPTURE_DEVICE};
    if (!process->has_frames || process->frame_count == 0)
        return true;
    const struct frame *chosen = &process->frames[process->frame_count / 2];
    *frame = chosen->number;
    if (chosen->number < process->presents && !process->has_other_frames)
        *range = (struct gs_capture_range){GS_CAPTURE_FRAMES, chosen->number, chosen->number};
    else
        *range = (struct gs_capture_range){GS_CAPTURE_SUBMITS, chosen->first_submit,
                                           chosen->last_submit};
    return true;
}
