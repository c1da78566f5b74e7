/* gpuspan run */
#include "cli/common/terminal.h"
#include "cli/convert/conversion.h"
#include "cli/report/views.h"
#include "cli/run/diagnosis.h"
#include "cli/run/output.h"
#include "cli/run/supervisor.h"
#include "model/output_path.h"

static void announce(const struct gs_run_output *output)
{
    const char *path = output->file.path;
    const struct gs_output_format *format = &output->format;
    if (format->is_utrace) {
        gs_say("wrote %s as u_trace %s", path, format->utrace == GS_UTRACE_CSV ? "CSV" : "JSON");
        return;
    }
    bool names_format = gs_path_ends_with(path, gs_format_ending(format->encoding));
    const char *how = format->encoding == GS_FORMAT_CHROME ? " as JSON" : " in Perfetto's format";
    gs_say("wrote %s%s; it opens at https://ui.perfetto.dev", path, names_format ? "" : how);
    /* Without the name, `report` might read an older trace. */
    gs_say("for the whole report: gpuspan report %s", gs_shell_operand(path));

    struct gs_path_info info;
    gs_path_get_info(path, &info);
    gs_warn_if_too_large_for_ui(path, info.size);
}

/* Returns false, and prints why, if there was work and it did not get into the output. */
static bool deliver(const struct gs_launch_options *options, struct gs_run_output *output,
                    const struct gs_child_exit *outcome)
{
    struct gs_parts *parts = &output->parts;
    bool has_rows;
    int error = gs_parts_refresh(parts, 0);
    if (error == ENOENT)
        return gs_say_failure("there is no trace: %s was removed during the run", parts->folder);
    if (error)
        return gs_say_failure("can't read the trace's parts in %s: %s", parts->folder,
                              strerror(error));
    if (!gs_diagnosis_has_work(parts)) {
        /* A notice or a warning may be the best clue. A window's own notice comes next. */
        if (gs_parts_count(parts, GS_PART_EMPTY) < parts->list.count &&
            !gs_options_limit_window(&options->tracing))
            gs_report_print_top(parts->folder, &has_rows);
        gs_diagnosis_explain(options, parts, outcome);
        if (output->file.replaces && gs_path_exists(output->file.path))
            gs_say("%s is unchanged: it is not from this run", output->file.path);
        gs_parts_remove(parts);
        return true;
    }
    if (!gs_run_output_join(output, options->tracing.max_size))
        return gs_say_failure("the trace is kept in the folder %s, which 'gpuspan report' reads",
                              parts->folder);
    /* The parts say more than u_trace can. */
    bool reads_parts = output->format.is_utrace;
    if (!reads_parts)
        gs_parts_remove(parts);
    bool readable = gs_report_print_top(reads_parts ? parts->folder : output->file.path, &has_rows);
    if (reads_parts)
        gs_parts_remove(parts);
    if (readable && !has_rows)
        gs_say("the trace has no timed draw, dispatch or copy to rank");
    announce(output);
    return readable;
}

static int run(const struct gs_arguments *arguments)
{
    struct gs_launch_options options;
    if (!gs_launch_options_read(&options, arguments))
        return GS_EXIT_BAD_INPUT;
    if (!options.command[0]) {
        gs_refuse(arguments, "no command to trace: gpuspan run [options] -- COMMAND");
        return GS_EXIT_BAD_INPUT;
    }
    if (!gs_launch_environment(&options, gs_set_variable))
        return GS_EXIT_BAD_INPUT;

    gs_signals_hold(GS_HOLD_ALL);
    struct gs_run_output output;
    if (!gs_run_output_claim(&output, &options))
        return GS_EXIT_BAD_INPUT;

    struct gs_child_exit outcome = {.start_error = ECANCELED, .status = GS_EXIT_BAD_INPUT};
    if (gs_run_output_set_variables(&output, &options.tracing))
        outcome = gs_supervise(arguments->argv, options.command, &output.parts);
    /* Trouble with the trace must not fail a job. Only a join that the user has stopped does. */
    if (outcome.start_error)
        gs_parts_remove(&output.parts);
    else if (!deliver(&options, &output, &outcome) && outcome.status == GS_EXIT_OK &&
             gs_stop_signal_has_come())
        outcome.status = GS_EXIT_BAD_INPUT;
    GS_ARRAY_FINISH(&output.parts.list);

    if (outcome.signal != 0)
        gs_die_of(outcome.signal);
    return outcome.status;
}

static const struct gs_option flags[] = {
    {"force", .help = "Replace the file that --output names"},
    GS_PRELOAD_FLAG,
    {"mesa-env", .help = "Write u_trace as MESA_GPU_TRACES and MESA_GPU_TRACEFILE say, replacing "
                         "that file, and hide both from the driver"},
    {0},
};

const struct gs_subcommand gs_run_subcommand = {
    .name = "run",
    .summary = "Trace a program and print its top shaders",
    .usages = GS_WORDS("[options] -- COMMAND [ARGUMENT...]"),
    .paragraphs = GS_WORDS(
        "Traces the GPU work, zones and NVTX ranges of the command and all that it starts into one "
        "file, and prints the top shaders and kernels. The exit status is the command's.",
        "Without --output the file is gpuspan.pftrace, then gpuspan.1.pftrace, and so on; in a "
        "rank of an MPI, Slurm or torchrun job it is gpuspan.rankN.pftrace."),
    .examples = GS_WORDS("gpuspan run -- vkcube --c 100",
                         "gpuspan run -o menu.pftrace --frames 100-199 -- ./game"),
    .flags = flags,
    .traces = true,
    .operands = GS_OPERANDS_COMMAND,
    .main = run,
};
