#include "cli/run/diagnosis.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/event_facts.h"
#include "base/hash.h"
#include "base/os/file.h"
#include "cli/common/messages.h"
#include "cli/launch/environment.h"
#include "model/losses.h"
#include "model/output_path.h"
#include "reader/reader.h"

#define NOTHING "nothing was traced: "
#define MAX_NOTICES 20

/* A submit whose work never finished counts: its trace is the evidence of a hang. */
static bool is_work(const struct gs_event *event)
{
    if (event->kind == GS_EVENT_TRACK_NAME)
        return false;
    if (event->kind != GS_EVENT_RECORD)
        return gs_event_has_work(event) || event->category == GS_CATEGORY_CPU_ZONE ||
               event->category == GS_CATEGORY_OTHER || event->category == GS_CATEGORY_CPU_SUBMIT;
    for (size_t i = 0; i < event->arg_count; i++) {
        if (gs_loss_from_name(event->args[i].name) != GS_LOSS_NONE)
            return true;
    }
    return false;
}

static bool read_until_work(void *context, const struct gs_event *event)
{
    (void)context;
    return !is_work(event);
}

bool gs_diagnosis_has_work(const struct gs_parts *parts)
{
    struct gs_reader *reader = gs_reader_create(read_until_work, NULL);
    if (!reader)
        return true;
    bool has_work = false;
    for (size_t i = 0; i < parts->list.count && !has_work; i++) {
        if (parts->list.items[i].state == GS_PART_EMPTY)
            continue;
        enum gs_read_status status = gs_reader_read(reader, parts->list.items[i].path);
        has_work = status == GS_READ_STOPPED || status == GS_READ_FAILED;
    }
    gs_reader_destroy(reader);
    return has_work;
}

static bool explain_setup(const struct gs_options *options)
{
    char missing[GS_PATH_SIZE];
    if (gs_options_disabled())
        gs_say(NOTHING "GPUSPAN_DISABLE is set, and it wins over 'gpuspan run'");
    else if (!(options->apis & (GS_API_VULKAN | GS_API_OPENCL | GS_API_CUDA)))
        gs_say(NOTHING "--api leaves out vulkan, opencl and cuda, and there was no zone");
    else if (!(options->apis & (GS_API_VULKAN | GS_API_OPENCL)) && !gs_launch_has_cuda())
        gs_say(NOTHING GS_LAUNCH_WITHOUT_CUDA);
    else if (gs_launch_find_missing_file(options->apis, missing))
        gs_say(NOTHING "%s is missing; build or install gpuspan again", missing);
    else
        return false;
    return true;
}

/* A process that can't write leaves no part, as if it had never used the GPU. */
static bool explain_folder(const struct gs_parts *parts)
{
    char path[GS_PATH_SIZE + sizeof "/probe"];
    snprintf(path, sizeof path, "%s/probe", parts->folder);
    int error = gs_file_write_new(path, "", 1);
    if (!error)
        (void)remove(path);
    if (error)
        gs_say(NOTHING "no part can be written in %s: %s", parts->folder,
               gs_output_error_text(error));
    return error != 0;
}

struct said_notices {
    uint64_t hashes[MAX_NOTICES];
    size_t count;
    size_t limit;
};

static bool say_new_notice(void *context, const struct gs_event *event)
{
    struct said_notices *said = context;
    if (event->kind != GS_EVENT_RECORD || strcmp(event->name, GS_RECORD_NOTICE) != 0)
        return true;
    const char *text = gs_arg_text(event, "text");
    uint64_t hash = gs_hash(text, strlen(text));
    for (size_t i = 0; i < said->count; i++)
        if (said->hashes[i] == hash)
            return true;
    gs_say("%s%s", said->count == 0 ? NOTHING : "", text);
    said->hashes[said->count++] = hash;
    return said->count < said->limit;
}

/* A process that could not be traced has said why, but perhaps into a log. That its window caught
 * nothing it leaves to us to say, and that may be any of its notices. */
static bool explain_notice(const struct gs_options *options, const struct gs_parts *parts)
{
    struct said_notices said = {.limit = gs_options_limit_window(options) ? MAX_NOTICES : 1};
    struct gs_reader *reader = gs_reader_create(say_new_notice, &said);
    for (size_t i = 0; reader && i < parts->list.count && said.count < said.limit; i++)
        gs_reader_read(reader, parts->list.items[i].path);
    gs_reader_destroy(reader);
    return said.count > 0;
}

static bool read_to_end(void *context, const struct gs_event *event)
{
    (void)context;
    (void)event;
    return true;
}

static bool is_incomplete(const struct gs_parts *parts)
{
    struct gs_reader *reader = gs_reader_create(read_to_end, NULL);
    bool lacks_end = reader && gs_reader_read(reader, parts->folder) != GS_READ_COMPLETE;
    gs_reader_destroy(reader);
    return lacks_end;
}

static bool explain_history(const struct gs_options *options, const struct gs_parts *parts)
{
    bool is_lost = gs_options_keep_history(options) && is_incomplete(parts);
    if (is_lost)
        gs_say(NOTHING "the program ended abruptly, and the frames that --history kept were only "
                       "in its memory; touch the trigger to write them while it runs");
    return is_lost;
}

static bool explain_window(const struct gs_options *options)
{
    const struct gs_frame_range *frames = &options->frames;
    if (options->profiler_range)
        gs_say(NOTHING "no GPU work fell between cudaProfilerStart and cudaProfilerStop, which "
                       "--profiler-range waits for; the program may never call them");
    else if (options->trigger[0] && !gs_options_keep_history(options))
        gs_say(NOTHING "the program submitted no GPU work while the --trigger file %s existed",
               options->trigger);
    else if (frames->first > 0)
        gs_say(NOTHING "no GPU work fell within --frames; frames count from 0, and a program "
                       "that never presents has none without frame marks or --frame-zone");
    else if (options->delay_ns > 0)
        gs_say(NOTHING "no GPU work fell in the window that --delay opens; the program may have "
                       "ended before it");
    else if (options->duration_ns != UINT64_MAX)
        gs_say(NOTHING "the program submitted no GPU work before --duration was over");
    else if (frames->last != UINT64_MAX)
        gs_say(NOTHING "no GPU work fell within --frames");
    else
        return false;
    return true;
}

/* What a process creates before it has a trace. */
static const char *first_object(unsigned apis)
{
    static const char *const objects[] = {
        [GS_API_VULKAN] = "Vulkan device",
        [GS_API_OPENCL] = "OpenCL queue",
        [GS_API_CUDA] = "CUDA context",
        [GS_API_VULKAN | GS_API_OPENCL] = "Vulkan device or OpenCL queue",
        [GS_API_VULKAN | GS_API_CUDA] = "Vulkan device or CUDA context",
        [GS_API_OPENCL | GS_API_CUDA] = "OpenCL queue or CUDA context",
        [GS_API_VULKAN | GS_API_OPENCL | GS_API_CUDA] =
            "Vulkan device, OpenCL queue or CUDA context",
    };
    bool sees_cuda = gs_launch_has_cuda() && !gs_launch_other_cuda_tool();
    const char *object =
        objects[apis & (GS_API_VULKAN | GS_API_OPENCL | (sees_cuda ? GS_API_CUDA : 0))];
    return object ? object : "CUDA context in code linked with gpuspan";
}

static void suggest_causes(const struct gs_launch_options *options)
{
    unsigned apis = options->tracing.apis;
    if (apis & GS_API_VULKAN)
        gs_say("if it uses OpenGL, Mesa runs that on Vulkan with MESA_LOADER_DRIVER_OVERRIDE=zink");
    else
        gs_say("--api leaves out vulkan");
    if (!(apis & GS_API_OPENCL))
        gs_say("--api leaves out opencl");
    else if (options->preload)
        gs_say("if it uses OpenCL, it may open a loader without layers, such as NVIDIA's, by its "
               "full path");
    else
        gs_say("if it uses OpenCL on a loader without layers, such as NVIDIA's, try --preload");
    if (!(apis & GS_API_CUDA))
        gs_say("--api leaves out cuda");
    else if (!gs_launch_has_cuda())
        gs_say("if it uses CUDA: " GS_LAUNCH_WITHOUT_CUDA);
    else if (gs_launch_other_cuda_tool())
        gs_say("if it uses CUDA, another tool's CUDA_INJECTION64_PATH kept gpuspan out");
    else
        gs_say("if it uses CUDA, it may have found no driver and run on the CPU: try nvidia-smi");
    gs_say("it may also be a 32-bit program, hand its work to a process that was already running, "
           "or lose its environment to sudo or a container");
}

static void explain_no_device(const struct gs_launch_options *options,
                              const struct gs_outcome *outcome)
{
    const char *program = options->command[0];
    const char *object = first_object(options->tracing.apis);
    if (outcome->signal_number != 0) {
        gs_say(NOTHING "%s died of signal %d (%s) before it created any %s", program,
               outcome->signal_number, strsignal(outcome->signal_number), object);
    } else if (outcome->exit_status != 0) {
        gs_say(NOTHING "%s failed with status %d before it created any %s", program,
               outcome->exit_status, object);
    } else {
        gs_say(NOTHING "%s created no %s", program, object);
        suggest_causes(options);
    }
}

void gs_diagnosis_explain(const struct gs_launch_options *options, const struct gs_parts *parts,
                          const struct gs_outcome *outcome)
{
    const char *program = options->command[0];
    bool are_all_empty = gs_parts_count(parts, GS_PART_EMPTY) == parts->list.count;
    if (are_all_empty && explain_folder(parts))
        return;
    if (parts->list.count == 0) {
        if (!explain_setup(&options->tracing))
            explain_no_device(options, outcome);
    } else if (are_all_empty) {
        gs_say(NOTHING "%s could not write to its trace; the disk may be full", program);
    } else if (explain_notice(&options->tracing, parts) ||
               explain_history(&options->tracing, parts) || explain_window(&options->tracing)) {
        return;
    } else if (is_incomplete(parts)) {
        gs_say(NOTHING "%s ended abruptly, by a signal, _exit or exec, and no GPU work had been "
                       "written yet; that takes up to 100 ms",
               program);
    } else if (outcome->exit_status != 0) {
        gs_say(NOTHING "%s started its trace, but ended with status %d before any GPU work "
                       "had finished",
               program, outcome->exit_status);
    } else {
        gs_say(NOTHING "%s started its trace, but submitted no GPU work, and had no zone or NVTX "
                       "range",
               program);
    }
}
