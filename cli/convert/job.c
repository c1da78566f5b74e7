#include "cli/convert/job.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/common/messages.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"

enum {
    /* By how much records can be longer than in the survey, with their counts and times final. */
    GROWTH_BYTES_PER_PROCESS = 128,
    GROWTH_BYTES_PER_RECORD = 8,
    /* Perfetto's UI loads a trace into a browser tab, where it takes several times its size. */
    UI_LIMIT_MIB = 256,
};

static bool has_size_limit(const struct gs_conversion *conversion)
{
    return conversion->max_size > 0 && !conversion->format.is_utrace;
}

static bool run_pass(struct gs_conversion *conversion, struct gs_pass_plan plan,
                     struct gs_pass_result *result)
{
    plan.source = conversion->source;
    plan.clocks = &conversion->clocks;
    if (gs_pass_run(&plan, result))
        return true;
    if (result->error == EINTR)
        gs_say("interrupted: %s was not written", conversion->file->path);
    else
        gs_output_file_check_error(conversion->file, result->error);
    return false;
}

bool gs_conversion_survey(struct gs_conversion *conversion)
{
    /* Records are never left out, so they are measured to know the room for the rest. */
    struct gs_pass_plan plan = {.descriptor = -1};
    if (has_size_limit(conversion))
        plan.format = &conversion->format;
    if (!run_pass(conversion, plan, &conversion->survey))
        return false;
    if (conversion->survey.tally.processes == 0)
        gs_say("can't write %s: the input ends before its first process", conversion->file->path);
    return conversion->survey.tally.processes > 0;
}

static uint64_t event_limit(const struct gs_conversion *conversion)
{
    if (!has_size_limit(conversion))
        return UINT64_MAX;
    const struct gs_tally *survey = &conversion->survey.tally;
    uint64_t records_size = conversion->survey.size + survey->processes * GROWTH_BYTES_PER_PROCESS +
                            survey->records * GROWTH_BYTES_PER_RECORD;
    if (records_size <= conversion->max_size)
        return conversion->max_size - records_size;
    gs_say("--max-size is too small even to list these %" PRIu64 " processes", survey->parts);
    return 0;
}

static void say_what_utrace_lacks(const struct gs_pass_result *written)
{
    char count[GS_UNIT_TEXT_SIZE];
    if (written->size == 0)
        gs_say("the trace has no timed GPU work, so the u_trace file has no frames");
    if (written->tally.earlier_lost > 0)
        gs_say("%s dropped or untimed, which u_trace has no way to say",
               gs_format_count(written->tally.earlier_lost, count));
    if (written->tally.is_incomplete)
        gs_say("the trace is incomplete, which u_trace has no way to say");
}

bool gs_conversion_write(struct gs_conversion *conversion, const struct gs_output_draft *draft)
{
    struct gs_pass_plan plan = {.event_limit = event_limit(conversion),
                                .survey = &conversion->survey.tally};
    struct gs_windows windows = {.start_ns = conversion->survey.tally.start_ns};
    bool succeeded = true;
    if (conversion->trim) {
        windows.trim = *conversion->trim;
        plan.to_learn = &windows;
        succeeded = run_pass(conversion, plan, &conversion->written) && gs_windows_check(&windows);
        plan.to_learn = NULL;
        plan.kept = &windows;
    }
    plan.format = &conversion->format;
    plan.descriptor = draft->descriptor;
    succeeded = succeeded && run_pass(conversion, plan, &conversion->written);
    GS_ARRAY_FINISH(&windows.by_member);
    if (succeeded && conversion->format.is_utrace)
        say_what_utrace_lacks(&conversion->written);
    return succeeded;
}

void gs_conversion_finish(struct gs_conversion *conversion)
{
    gs_progress_end();
    GS_ARRAY_FINISH(&conversion->clocks.list);
}

void gs_warn_if_too_large_for_ui(const char *path, uint64_t size)
{
    char *word = size >> 20 >= UI_LIMIT_MIB ? gs_shell_quote(path) : NULL;
    if (word)
        gs_say("at %" PRIu64 " MiB it may be too large for Perfetto's UI, though not for 'gpuspan "
               "report'; to trim it: gpuspan convert %s%s -o part.pftrace --frames A-B (or --from "
               "S --to S)",
               size >> 20, path[0] == '-' ? "./" : "", word);
    free(word);
}
