/* gpuspan convert */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/stop_signals.h"
#include "cli/common/units.h"
#include "cli/convert/capture.h"
#include "cli/convert/job.h"
#include "cli/renderdoc/replay.h"
#include "cli/syntax/syntax.h"
#include "model/output_path.h"

struct request {
    struct gs_output_file file;
    struct gs_output_format format;
    struct gs_trim trim;
    bool by_time;
};

static bool read_trim(struct request *request, const struct gs_arguments *arguments)
{
    const struct gs_flag_value *to = gs_value_of(arguments, "to");
    request->by_time = gs_is_given(arguments, "from") || to->is_given;
    request->trim = (struct gs_trim){.by_frames = gs_is_given(arguments, "frames"),
                                     .frames = gs_value_of(arguments, "frames")->frames,
                                     .from_ns = gs_value_of(arguments, "from")->number,
                                     .to_ns = to->is_given ? to->number : UINT64_MAX};
    if (request->by_time && request->trim.by_frames)
        return gs_refuse(arguments, "trim by --frames, or by --from and --to, but not by both");
    if (request->trim.to_ns <= request->trim.from_ns)
        return gs_refuse(arguments, "--to must be later than --from");
    return true;
}

static bool read_request(struct request *request, const struct gs_arguments *arguments)
{
    const char *path = gs_value_of(arguments, "output")->text;
    if (arguments->operand_count == 0)
        return gs_refuse(arguments, "no trace to convert: gpuspan convert TRACE... -o FILE");
    if (!path)
        return gs_refuse(arguments, "no file to write: name one with -o");
    if (strcmp(path, "-") == 0)
        return gs_refuse(arguments, "can't write a trace to standard output: name a file");
    if (snprintf(request->file.path, GS_PATH_SIZE, "%s", path) >= GS_PATH_SIZE)
        return gs_refuse(arguments, "the name for --output is too long");
    request->file.replaces = gs_is_given(arguments, "force");

    struct gs_output_format *format = &request->format;
    *format = gs_output_format_of(path);
    bool is_chrome = format->encoding == GS_FORMAT_CHROME;
    format->is_object = gs_is_given(arguments, "trace-events");
    format->compresses_packets = gs_is_given(arguments, "compress") && !format->is_gzipped;
    if (format->compresses_packets && (is_chrome || format->is_utrace))
        return gs_refuse(
            arguments,
            "--compress is for Perfetto's format; to compress text, add .gz to the name");
    if (format->is_object && !is_chrome)
        return gs_refuse(arguments, "--trace-events is for Chrome's format: end the name in .json");
    return read_trim(request, arguments);
}

/* A traced process holds a lock on its file, and would go on writing to the replaced one. */
static bool check_not_in_use(const struct gs_output_file *file)
{
    int descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool is_in_use = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    if (is_in_use)
        gs_say("can't replace %s: a running program is still writing it", file->path);
    return !is_in_use;
}

/* There it would be one more part, and the folder's work would count twice. */
static bool check_outside_inputs(const struct gs_output_file *file, char *const *inputs)
{
    struct gs_output_file copy = *file;
    struct stat folder;
    if (stat(dirname(copy.path), &folder) != 0)
        return true;
    for (; *inputs; inputs++) {
        struct stat input;
        if (stat(*inputs, &input) == 0 && input.st_dev == folder.st_dev &&
            input.st_ino == folder.st_ino) {
            gs_say("can't write %s into %s, which is an input: its work would be there twice",
                   file->path, *inputs);
            return false;
        }
    }
    return true;
}

static void announce(const struct gs_conversion *conversion)
{
    const struct gs_tally *tally = &conversion->written.tally;
    const char *path = conversion->file->path;
    bool is_utrace = conversion->format.is_utrace;
    char count[GS_UNIT_TEXT_SIZE];
    char size[GS_UNIT_TEXT_SIZE];
    struct stat file = {0};
    stat(path, &file);
    uint64_t events = is_utrace ? conversion->written.size : tally->events;
    /* As for x.csv, which is not u_trace's CSV. */
    bool hides_format = !is_utrace && conversion->format.encoding == GS_FORMAT_PERFETTO &&
                        !gs_path_ends_with(path, ".pftrace") &&
                        !gs_path_ends_with(path, ".pftrace.gz");
    gs_say("wrote %s%s: %s event%s of %" PRIu64 " process%s, %s", path,
           hides_format ? " in Perfetto's format" : "", gs_format_count(events, count),
           gs_plural(events), tally->processes, tally->processes == 1 ? "" : "es",
           gs_format_bytes((uint64_t)file.st_size, size));
    if (conversion->clocks.list.count > 1)
        gs_say("%zu clocks were aligned on the wall clock, which is as exact as the hosts keep it",
               conversion->clocks.list.count);
    if (tally->clockless > 0 && tally->processes > 1)
        gs_say("processes that don't tell the wall clock keep their own times: %" PRIu64,
               tally->clockless);
    if (tally->repeated > 0)
        gs_say("processes that are in the input more than once, and were kept apart: %" PRIu64,
               tally->repeated);
    if (tally->left_out > 0)
        gs_say("%s dropped and counted: %s", gs_format_count(tally->left_out, count),
               gs_loss_explanation(GS_LOSS_INVALID));
    if (is_utrace)
        return;
    if (tally->is_incomplete)
        gs_say("the input is incomplete, and so is %s", path);
    gs_warn_if_too_large_for_ui(path, conversion->written.size);
}

static bool convert(const struct request *request, struct gs_event_source *source)
{
    struct gs_conversion conversion = {
        .source = source,
        .file = &request->file,
        .format = request->format,
        .trim = request->by_time || request->trim.by_frames ? &request->trim : NULL,
    };
    struct gs_output_draft draft;
    if (!gs_output_draft_open(&draft, &request->file, NULL))
        return false;
    bool is_whole = gs_conversion_survey(&conversion) && gs_conversion_write(&conversion, &draft) &&
                    !gs_stop_signals_pending();
    bool is_written = gs_output_draft_close(&draft, &request->file, is_whole);
    if (is_written)
        announce(&conversion);
    gs_conversion_finish(&conversion);
    return is_written;
}

static int convert_main(const struct gs_arguments *arguments)
{
    struct request request = {0};
    char **inputs = arguments->operands;
    if (!read_request(&request, arguments) || !gs_output_file_check(&request.file) ||
        !check_not_in_use(&request.file) || !check_outside_inputs(&request.file, inputs))
        return GS_EXIT_BAD_INPUT;

    size_t count = arguments->operand_count;
    bool is_capture = count == 1 && gs_is_renderdoc_capture(inputs[0]);
    struct gs_event_source *source =
        is_capture ? gs_capture_source_create(inputs[0]) : gs_file_source_create(inputs, count);
    if (!source)
        return GS_EXIT_BAD_INPUT;
    gs_stop_signals_hold();
    bool is_written = convert(&request, source);
    if (is_capture)
        gs_capture_source_destroy(source);
    else
        gs_file_source_destroy(source);
    gs_stop_signals_release();
    return is_written ? GS_EXIT_OK : GS_EXIT_BAD_INPUT;
}

static const struct gs_option flags[] = {
    {"output", 'o', .value_name = "FILE", .kind = GS_VALUE_FILE,
     .help = "The ending picks the format: .pftrace, .json (Chrome), .utrace.json or .utrace.csv; "
             "add .gz for gzip"},
    {"compress", .help = "Compress a .pftrace inside, so that it still opens if it is cut"},
    {"trace-events", .help = "Write .json as {\"traceEvents\": [...]}, not as a bare array"},
    {"frames", .value_name = "A-B", .kind = GS_VALUE_FRAMES,
     .help = "Keep only these frames, counted from 0, both ends included"},
    {"from", .value_name = "S", .kind = GS_VALUE_SECONDS,
     .help = "Keep only what starts this many seconds into the trace, or later"},
    {"to", .value_name = "S", .kind = GS_VALUE_SECONDS,
     .help = "Keep only what starts before this many seconds into the trace"},
    {"force", .help = "Replace the file that --output names"},
    {0},
};

const struct gs_subcommand gs_convert_subcommand = {
    .name = "convert",
    .summary = "Convert, join, compress or trim traces",
    .usages = GS_WORDS("[options] TRACE... -o FILE"),
    .paragraphs = GS_WORDS("Converts, joins, compresses and trims traces. A trace is a file in any "
                           "format that gpuspan reads, a folder of them, or - for standard input. "
                           "Several are joined on the wall clock. A RenderDoc capture (.rdc), "
                           "given alone, is replayed and becomes a trace of one frame."),
    .examples = GS_WORDS("gpuspan convert gpuspan.pftrace --frames 100-199 -o menu.json",
                         "gpuspan convert gpuspan.rank*.pftrace --compress -o job.pftrace"),
    .flags = flags,
    .operands = GS_OPERANDS_FILES,
    .main = convert_main,
};
