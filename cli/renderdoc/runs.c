#include "cli/renderdoc/runs.h"

#include <inttypes.h>
#include <string.h>

#include "base/order.h"
#include "base/os/child.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/renderdoc/capture.h"
#include "cli/renderdoc/replay.h"
#include "model/event_args.h"
#include "model/options.h"
#include "model/output_path.h"
#include "model/queue_kind.h"

#define DEFAULT_STEM "gpuspan-renderdoc"
#define CAPTURE_ENDING ".rdc"
#define TRACE_ENDING ".pftrace"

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
    bool has_other_frames; /* They end at the program's marks, and not at presents. */
    struct frame latest;
    struct frame frames[CONSIDERED_FRAMES]; /* Each has a draw or dispatch. */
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
    frame->first_submit = gs_min(frame->first_submit, work->submit);
    frame->last_submit = gs_max(frame->last_submit, work->submit);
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
    if (gs_event_has_work(event) && gs_category_is_action(event->category) &&
        gs_queue_api_from_name(event->track->api) == GS_QUEUE_API_VULKAN)
        add_action(survey, event);
    return true;
}

/* Chooses what to capture, going by the trace. Unless a frame is wanted, `frame` becomes one after
 * the warm-up, or GS_NONE for a program that has none. */
static bool choose_range(const char *trace, uint64_t wanted_frame, struct gs_capture_range *range,
                         uint64_t *frame)
{
    struct survey survey = {.wanted_frame = wanted_frame};
    if (!gs_read_succeeded(gs_read_with_progress(trace, add_event, &survey)))
        return false;
    end_process(&survey);
    const struct process *process = &survey.busiest;
    if (process->shader_calls == 0)
        return gs_say_failure(
            "the command made no Vulkan draw or dispatch, so there is nothing to capture");
    if (wanted_frame != GS_NONE && (!process->has_frames || process->frame_count == 0))
        return gs_say_failure("the command has no frame %" PRIu64 " with a draw or dispatch: %s",
                              wanted_frame,
                              process->has_frames ? "'gpuspan report --by frame' lists its frames"
                                                  : "it has no frames, so leave out --frame");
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

static bool name_files(struct gs_renderdoc_runs *runs, const char *stem)
{
    size_t length = strlen(stem);
    if (gs_path_ends_with(stem, CAPTURE_ENDING))
        length -= strlen(CAPTURE_ENDING);
    else if (gs_path_ends_with(stem, TRACE_ENDING))
        length -= strlen(TRACE_ENDING);
    if (length == 0 || stem[length - 1] == '/')
        return gs_say_failure("--output needs a name for the files, as in %.*sframe", (int)length,
                              stem);
    if (length + sizeof TRACE_ENDING > GS_PATH_SIZE)
        return gs_say_failure("can't write %s: the name is too long", stem);
    stpcpy(mempcpy(runs->capture.path, stem, length), CAPTURE_ENDING);
    stpcpy(mempcpy(runs->trace.path, stem, length), TRACE_ENDING);
    return true;
}

static bool is_taken(const struct gs_renderdoc_runs *runs)
{
    return gs_path_is_taken(runs->capture.path) || gs_path_is_taken(runs->trace.path) ||
           gs_path_is_taken(gs_intern_format("%s" GS_PARTS_ENDING, runs->trace.path));
}

static bool choose_files(struct gs_renderdoc_runs *runs)
{
    if (!name_files(runs, runs->stem ? runs->stem : DEFAULT_STEM))
        return false;
    for (unsigned number = 1; !runs->stem && is_taken(runs); number++)
        name_files(runs, gs_intern_format(DEFAULT_STEM ".%u", number));
    runs->trace.replaces = runs->capture.replaces = runs->stem && runs->force;
    return gs_output_file_check(&runs->trace);
}

/* This outlives the launcher even after Ctrl-C, so that the trace is whole before the prompt is. */
static struct gs_child_exit run_launcher(const struct gs_renderdoc_runs *runs)
{
    const char *own[] = {gs_own_program(),
                         "run",
                         "-o",
                         gs_pattern_of_path(runs->trace.path),
                         "--detail",
                         "draw",
                         runs->trace.replaces ? "--force" : NULL,
                         runs->isolates ? "--isolate" : NULL,
                         "--"};
    GS_ARRAY(const char *) argv = {0};
    bool has_all = true;
    for (size_t i = 0; i < GS_COUNT_OF(own); i++)
        has_all &= !own[i] || GS_ARRAY_APPEND(&argv, own[i]);
    for (char **word = runs->command; *word; word++)
        has_all &= GS_ARRAY_APPEND(&argv, *word);
    struct gs_child_exit outcome = {.start_error = ENOMEM};
    if (has_all && GS_ARRAY_APPEND(&argv, NULL))
        outcome = gs_child_run(&(struct gs_child_plan){
            .argv = argv.items,
            /* The capture's place is counted from the run's start, so the trace needs all of it. */
            .variables = GS_WORDS("GPUSPAN_FRAMES", "GPUSPAN_EVERY", "GPUSPAN_DELAY",
                                  "GPUSPAN_DURATION", "GPUSPAN_TRIGGER", "GPUSPAN_PROFILER_RANGE",
                                  "GPUSPAN_HISTORY", "GPUSPAN_HITCH"),
            .streams[1] = stderr,
            .role = GS_CHILD_LAUNCHER});
    GS_ARRAY_FINISH(&argv);
    return outcome;
}

static bool trace_command(const struct gs_renderdoc_runs *runs)
{
    struct gs_path_info before;
    struct gs_path_info after;
    gs_path_get_info(runs->trace.path, &before);
    gs_signals_hold(GS_HOLD_STOPS_WITH_CLOSED_PIPE);
    struct gs_child_exit outcome = run_launcher(runs);
    if (gs_stop_signal_has_come())
        gs_say("interrupted, so nothing was captured: close the program instead, or have it end by "
               "itself");
    gs_signals_release();

    if (outcome.start_error)
        return gs_say_failure("can't start a run: %s", strerror(outcome.start_error));
    if (outcome.signal)
        return gs_say_failure("the traced run died of a signal (%s), so nothing was captured",
                              strsignal(outcome.signal));
    if (outcome.status != 0)
        return gs_say_failure("the traced run failed with status %d, so nothing was captured",
                              outcome.status);
    gs_path_get_info(runs->trace.path, &after);
    return !gs_file_id_equals(before.id, after.id) ||
           gs_say_failure("the traced run left no GPU work, so nothing was captured");
}

static bool capture_command(struct gs_capture_request *request, struct gs_renderdoc_runs *runs)
{
    if (!choose_range(runs->trace.path, runs->wanted_frame, &request->range, &runs->frame))
        return false;
    if (runs->frame == GS_NONE)
        gs_say("run 2 of 2: capturing all of it, since it has no frames");
    else
        gs_say("run 2 of 2: capturing frame %" PRIu64, runs->frame);
    return gs_capture_run(request);
}

bool gs_renderdoc_run_twice(struct gs_renderdoc_runs *runs)
{
    if (!choose_files(runs))
        return false;
    struct gs_capture_request request = {
        .command = runs->command, .file = runs->capture, .opens_port = runs->opens_port};
    if (!gs_replay_check() || !gs_capture_check(&request))
        return false;

    gs_say("run 1 of 2: tracing until the command ends or you close it; Ctrl-C cancels both runs");
    if (!trace_command(runs))
        return false;
    if (!capture_command(&request, runs)) {
        if (gs_path_is_taken(runs->capture.path))
            gs_say("%s is unchanged: it is not from this run", runs->capture.path);
        return false;
    }
    gs_say("kept the capture as %s, and the trace as %s", runs->capture.path, runs->trace.path);
    return true;
}
