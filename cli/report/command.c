/* gpuspan report */
#include "cli/report/default.h"
#include "cli/report/load.h"
#include "cli/report/request.h"
#include "cli/syntax/syntax.h"

static bool (*const views[GS_SUBJECT_COUNT][GS_REPORT_FORMAT_COUNT])(FILE *,
                                                                     const struct gs_report *) = {
    [GS_SUBJECT_SHADERS] = {gs_report_print_text, gs_report_print_csv, gs_report_print_json},
    [GS_SUBJECT_FRAMES] = {gs_report_print_frames_text, gs_report_print_frames_csv,
                           gs_report_print_frames_json},
    [GS_SUBJECT_TREE] = {gs_report_print_tree_text, NULL, gs_report_print_tree_json},
    [GS_SUBJECT_RANKS] = {gs_report_print_ranks_text, gs_report_print_ranks_csv,
                          gs_report_print_ranks_json},
    [GS_SUBJECT_EVENTS] = {gs_report_print_events_text, gs_report_print_events_csv,
                           gs_report_print_events_json},
    [GS_SUBJECT_PAGE] = {[GS_REPORT_HTML] = gs_report_print_html},
};

static bool has_frames(const struct gs_report *report)
{
    if (report->frame_table.processes.count > 0)
        return true;
    /* They may say why. */
    gs_report_print_caveats(stderr, report, false);
    if (report->frames) {
        gs_say("no frame within --frames has both its start and its end in the trace");
        return false;
    }
    gs_say("the trace has no frames. A frame ends at a present or a frame mark of the program, or "
           "is a zone that 'gpuspan run --frame-zone NAME' names");
    gs_say("'gpuspan report' and 'gpuspan report --tree' show the run as a whole");
    return false;
}

static bool has_ranks(const struct gs_report *report)
{
    if (report->rank_table.ranks.count > 0)
        return true;
    gs_say("the trace has no ranks. A process has one if RANK, OMPI_COMM_WORLD_RANK or "
           "SLURM_PROCID is set while it is traced, as under torchrun, mpirun or srun");
    return false;
}

static bool has_subject(const struct gs_report *report)
{
    if (report->subject == GS_SUBJECT_EVENTS)
        return gs_event_choice_check(report->event_choice, report->frames != NULL);
    if (report->subject == GS_SUBJECT_RANKS)
        return has_ranks(report);
    return report->subject != GS_SUBJECT_FRAMES || has_frames(report);
}

static bool print_report(struct gs_report report, enum gs_report_format format)
{
    bool succeeded = gs_report_load(&report) && has_subject(&report) &&
                     gs_check_memory(views[report.subject][format](stdout, &report));
    gs_report_finish(&report);
    return succeeded;
}

static bool print_default_report(struct gs_report report, enum gs_report_format format)
{
    gs_paths paths = {0};
    bool succeeded = gs_find_default_traces(&paths);
    /* A text view starts with the name. */
    if (succeeded && format != GS_REPORT_TEXT)
        gs_say("reading %s%s", paths.items[0],
               paths.count > 1 ? " and the other ranks' traces" : "");
    report.paths = paths.items;
    report.path_count = paths.count;
    succeeded = succeeded && print_report(report, format);
    GS_ARRAY_FOR_EACH (path, &paths)
        free(*path);
    free(paths.items);
    return succeeded;
}

static int report_main(const struct gs_arguments *arguments)
{
    const struct gs_flag_value *frames = gs_value_of(arguments, "frames");
    struct gs_event_choice event_choice;
    struct gs_report report = {.paths = arguments->operands,
                               .path_count = arguments->operand_count,
                               .frames = frames->is_given ? &frames->frames : NULL,
                               .order = GS_MEASURE_SELF,
                               .event_choice = &event_choice};
    bool succeeded = gs_report_ask(arguments, &report) &&
                     (report.path_count > 0 ? print_report : print_default_report)(
                         report, gs_report_format_of(arguments));
    return succeeded ? GS_EXIT_OK : GS_EXIT_BAD_INPUT;
}

static const struct gs_option flags[] = {
    {"by", .value_name = "WHAT", .kind = GS_VALUE_CHOICE,
     .choices = GS_WORDS("shader", "frame", "rank"), .default_value = "shader",
     .help = "The view. frame: frame times, GPU busy and idle time, and what was different in the "
             "slowest frames. rank: the slowest rank of a job, for each kernel"},
    {"tree", .help = "Zones, labels, passes and shaders, averaged per frame"},
    {"events", .value_name = "LIST",
     .help = "The FPS that these events alone would allow, such as draw,compute; drawcalls for all "
             "draws and dispatches"},
    {"sort", .value_name = "KEY",
     .choices = GS_WORDS("self", "total", "calls", "median", "p95", "min", "max", "name", "time",
                         "first", "excess", "slowest"),
     .help = "self (default), total, calls, median, p95, min, max or name; with --tree, time "
             "(default) or first (to appear); with --by rank, excess (default), slowest or name"},
    {"top", .value_name = "N", .kind = GS_VALUE_NUMBER, .most = UINT64_MAX,
     .accepts = "a number of rows, or 0 for all",
     .help = "Show only the first N rows; 0 for all (default). With --by frame, the N slowest "
             "frames (default 5)"},
    {"depth", .value_name = "N", .kind = GS_VALUE_NUMBER, .least = 1, .most = UINT64_MAX,
     .accepts = "a number of levels, from 1",
     .help = "With --tree, show only N levels below each track"},
    {"min-time", .value_name = "T", .kind = GS_VALUE_TIME,
     .help = "With --tree, hide what takes less than this a frame"},
    {"frames", .value_name = "A-B", .kind = GS_VALUE_FRAMES,
     .help = "Count only these frames, from 0, both ends included"},
    {"format", .value_name = "FORMAT", .kind = GS_VALUE_CHOICE, .choices = GS_REPORT_FORMAT_NAMES,
     .default_value = "text",
     .help = "How to print it; html is one page with shaders, frames and the tree, and a tree has "
             "no csv"},
    {0},
};

const struct gs_subcommand gs_report_subcommand = {
    .name = "report",
    .summary = "Show where the GPU time in a trace went",
    .usages = GS_WORDS("[options] [TRACE...]"),
    .paragraphs =
        GS_WORDS("Shows which shaders the GPU time went to, or what went on in each frame. A TRACE "
                 "is a .pftrace, Chrome JSON or Mesa u_trace file, gzipped or not, a folder of "
                 "them, or - for standard input; several are added up. With none, it reads the "
                 "newest trace that 'gpuspan run' named here, or each rank's newest.",
                 "Self time is the part of a call that no earlier call on its queue overlaps. "
                 "Median, p95, min and max are over the self time of each call. A copy's bandwidth "
                 "is its bytes over its whole duration."),
    .examples =
        GS_WORDS("gpuspan report --frames 100- --sort p95 --top 5 game.pftrace",
                 "gpuspan report --tree --depth 3 --min-time 50us", "gpuspan report --by frame",
                 "gpuspan report --by rank --top 10 gpuspan.rank*.pftrace",
                 "gpuspan report --format html > report.html"),
    .flags = flags,
    .operands = GS_OPERANDS_FILES,
    .main = report_main,
};
