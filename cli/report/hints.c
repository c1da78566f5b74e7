/* What else a trace holds: zones, work outside frames, and the writes of a flight recorder. */
#include <inttypes.h>
#include <string.h>

#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/views.h"

void gs_report_print_zone_hint(FILE *out, const struct gs_report *report)
{
    if (report->zones == 0)
        return;
    char count[GS_UNIT_TEXT_SIZE];
    fprintf(out, "The trace has %s zone%s%s.\n", gs_format_count(report->zones, count),
            gs_plural(report->zones), report->table.rows.count > 0 ? "" : " and no timed GPU work");
    fputs("For a tree of the zones: gpuspan report --tree", out);
    const char *path = report->paths[0];
    char *word = report->path_count == 1 && strcmp(path, "-") != 0 ? gs_shell_quote(path) : NULL;
    if (word) {
        fputs(path[0] == '-' ? " ./" : " ", out);
        gs_print_safe(out, word, GS_ANY_WIDTH);
    }
    free(word);
    fputc('\n', out);
}

void gs_report_print_outside(FILE *out, const struct gs_report *report)
{
    char time[GS_UNIT_TEXT_SIZE];
    uint64_t between_ns = 0;
    GS_ARRAY_FOR_EACH (process, &report->frame_table.processes)
        between_ns += (*process)->between_ns;
    if (between_ns > 0)
        fprintf(out, "%s passed between frames, and what ran then is left out.\n",
                gs_format_time(between_ns, time));
    if (gs_report_outside_ns(report) > 0)
        fprintf(out, "%s of GPU work was submitted outside these frames.\n",
                gs_format_time(gs_report_outside_ns(report), time));
}

void gs_report_print_recorder(FILE *out, const struct gs_report *report)
{
    static const char *const causes[GS_WRITE_CAUSE_COUNT] = {
        [GS_WRITE_HITCH] = "at a hitch",
        [GS_WRITE_TRIGGER] = "on the trigger",
        [GS_WRITE_CALL] = "on the program's call",
        [GS_WRITE_DEVICE_LOSS] = "at a device loss",
        [GS_WRITE_END] = "at the end",
        [GS_WRITE_OTHER] = "for another cause",
    };
    const struct gs_recorder_summary *recorder = &report->summary.recorder;
    char text[GS_UNIT_TEXT_SIZE];
    bool has_written = false;
    for (enum gs_write_cause cause = 0; cause < GS_WRITE_CAUSE_COUNT; cause++) {
        uint64_t writes = recorder->writes[cause];
        if (writes == 0)
            continue;
        fputs(has_written ? ", " : "Flight recorder: written ", out);
        has_written = true;
        if (writes > 1)
            fprintf(out, "%s times ", gs_format_count(writes, text));
        fputs(causes[cause], out);
        if (cause == GS_WRITE_HITCH && recorder->slowest_ns > 0)
            fprintf(out, " (%sframe %" PRIu64 ", %s)", writes > 1 ? "worst: " : "",
                    recorder->slowest_frame, gs_format_time(recorder->slowest_ns, text));
    }
    fputs(has_written ? "\n" : "", out);
}
