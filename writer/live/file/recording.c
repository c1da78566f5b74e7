#include "writer/live/file/recording.h"

#include "base/log.h"
#include "base/text.h"
#include "model/event_copy.h"
#include "model/output_path.h"
#include "model/window_text.h"

#define MAX_FACTS 1024

static bool open_file(struct gs_recording *recording, const char *path,
                      const struct gs_track *process_track)
{
    /* Even escaped, the command line must leave room within a small --max-size. */
    char command_line[GS_TEXT_COPIED_BYTES];
    uint64_t share = recording->options.max_size / 16;
    gs_command_line(command_line,
                    share < sizeof command_line ? (size_t)share : sizeof command_line);
    char host[256];
    gs_host_name(host, sizeof host);
    char boot[40];
    gs_boot_id(boot, sizeof boot);
    struct gs_window_text window = {0};
    gs_window_text_add_options(&window, &recording->options);
    struct gs_arg args[GS_EVENT_MAX_ARGS] = {
        GS_UINT_ARG("format", GS_FORMAT_VERSION),
        GS_TEXT_ARG("version", GPUSPAN_VERSION),
        GS_TEXT_ARG("command_line", command_line),
        GS_TEXT_ARG("host", host),
        GS_TEXT_ARG("boot", boot),
        GS_TEXT_ARG("detail", gs_detail_name(recording->options.detail)),
        GS_UINT_ARG("realtime_ns", gs_wall_clock_ns()),
        GS_TEXT_ARG("window", window.text),
    };
    size_t arg_count = 0;
    while (args[arg_count].name)
        arg_count++;
    if (recording->options.every > 1)
        args[arg_count++] = GS_UINT_ARG("every", recording->options.every);
    if (gs_output_rank())
        args[arg_count++] = GS_TEXT_ARG("rank", gs_output_rank());
    const struct gs_event header = {
        .kind = GS_EVENT_RECORD,
        .track = process_track,
        .name = GS_RECORD_PROCESS,
        .start_ns = gs_now_ns(),
        .args = args,
        .arg_count = arg_count,
    };
    return gs_stream_init(&recording->stream, path, recording->options.max_size, &header);
}

int gs_recording_start(struct gs_recording *recording, const struct gs_recording_plan *plan,
                       const struct gs_options *options, const struct gs_track *process_track)
{
    if (!gs_recording_close_file(recording))
        return EBUSY;
    recording->options = *options;
    if (plan->is_flight_recorder && !gs_options_keep_history(options))
        recording->options.history.frames = GS_DEFAULT_KEPT_FRAMES;
    if (plan->path && !open_file(recording, plan->path, process_track))
        return errno;
    recording->has_file = plan->path != NULL;
    if (plan->path && gs_path_names_utrace(plan->path))
        gs_warn("%s will be in %s, which 'gpuspan convert' turns into u_trace; only that and "
                "'gpuspan run' write u_trace",
                plan->path,
                gs_format_for_path(plan->path) == GS_FORMAT_CHROME ? "Chrome's JSON format"
                                                                   : "Perfetto's format");
    if (plan->path && gs_path_ends_with(plan->path, ".gz"))
        gs_warn("%s will be in Perfetto's format, uncompressed; only 'gpuspan run' and 'gpuspan "
                "convert' write gzip",
                plan->path);
    if (recording->has_file && gs_options_keep_history(&recording->options)) {
        recording->history = gs_history_create(&recording->options, &recording->stream);
        if (!recording->history)
            gs_warn("out of memory for a flight recorder; everything is written");
    }
    recording->handle = plan->handle;
    recording->is_the_programs = plan->is_the_programs;
    recording->is_over = false;
    recording->start_ns = gs_now_ns();
    for (size_t i = 0; recording->has_file && i < recording->facts.count; i++) {
        struct gs_event *fact = &recording->facts.items[i]->event;
        fact->start_ns = gs_now_ns();
        gs_stream_write(&recording->stream, fact);
    }
    return 0;
}

void gs_recording_end(struct gs_recording *recording)
{
    if (recording->history && !recording->is_over)
        gs_history_write(recording->history, GS_HISTORY_END);
    recording->is_over = true;
}

bool gs_recording_close_file(struct gs_recording *recording)
{
    if (recording->has_file && !gs_stream_close(&recording->stream))
        return false;
    if (recording->history)
        gs_history_destroy(recording->history);
    recording->history = NULL;
    recording->has_file = false;
    return true;
}

/* A device's record starts with its API and number. */
static bool is_about_the_same(const struct gs_event *a, const struct gs_event *b)
{
    return a->track == b->track &&
           (a->kind != GS_EVENT_RECORD || (strcmp(a->args[0].as_text, b->args[0].as_text) == 0 &&
                                           a->args[1].as_uint == b->args[1].as_uint));
}

void gs_recording_keep_fact(struct gs_recording *recording, const struct gs_event *event)
{
    bool is_fact = event->kind == GS_EVENT_RECORD
                       ? strcmp(event->name, GS_RECORD_DEVICE) == 0 && event->arg_count >= 2
                       : event->track->kind == GS_TRACK_QUEUE;
    if (!is_fact)
        return;
    size_t at = 0;
    while (at < recording->facts.count &&
           !is_about_the_same(&recording->facts.items[at]->event, event))
        at++;
    struct gs_event_copy *fact = at < MAX_FACTS && GS_ARRAY_RESERVE(&recording->facts, 1)
                                     ? gs_event_copy_create(event)
                                     : NULL;
    if (!fact)
        return;
    if (at < recording->facts.count)
        free(recording->facts.items[at]);
    else
        recording->facts.count++;
    recording->facts.items[at] = fact;
}
