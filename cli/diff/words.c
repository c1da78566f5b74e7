/* The words that the views for people share. */
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "cli/diff/views.h"

/* From here on, a factor reads better than a percentage. */
#define LARGE_CHANGE 9.0

const char *gs_format_change(double change, char text[GS_UNIT_TEXT_SIZE])
{
    if (change >= LARGE_CHANGE)
        snprintf(text, GS_UNIT_TEXT_SIZE, change < 998 ? "%.3gx" : "%.0fx", change + 1);
    else if (change == 0)
        snprintf(text, GS_UNIT_TEXT_SIZE, "0%%");
    else if (fabs(change) < 0.0005) /* an interval that leaves out 0 must look so */
        snprintf(text, GS_UNIT_TEXT_SIZE, "%+.2f%%",
                 copysign(fmax(fabs(change) * 100, 0.01), change));
    else
        snprintf(text, GS_UNIT_TEXT_SIZE, "%+.1f%%", change * 100);
    return text;
}

const char *gs_format_interval(const struct gs_change *row, char text[GS_DIFF_TEXT_SIZE])
{
    char low[GS_UNIT_TEXT_SIZE];
    char high[GS_UNIT_TEXT_SIZE];
    text[0] = '\0';
    if (gs_change_has_interval(row))
        snprintf(text, GS_DIFF_TEXT_SIZE, "[%s, %s]", gs_format_change(row->low, low),
                 row->high > 1000 && row->low <= 0 ? "any" : gs_format_change(row->high, high));
    return text;
}

/* The separator is left out at the start. */
__attribute__((format(printf, 3, 4))) static void append(char *text, const char *separator,
                                                         const char *format, ...)
{
    size_t length = strlen(text);
    snprintf(text + length, GS_DIFF_TEXT_SIZE - length, "%s", length ? separator : "");
    length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, GS_DIFF_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

static void describe_edit(const struct gs_change *row, char *text)
{
    const struct gs_shader *before = &row->sides[GS_SIDE_BASE]->shader;
    const struct gs_shader *after = &row->sides[GS_SIDE_NEW]->shader;
    append(text, "", "edited");
    const char *separator = ": ";
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++) {
        unsigned holders = (before->stage_mask >> stage & 1) + (after->stage_mask >> stage & 1);
        if (holders == 1 ||
            (holders == 2 && before->stage_hashes[stage] != after->stage_hashes[stage])) {
            append(text, separator, "%s", gs_stage_name(stage));
            separator = ", ";
        }
    }
    if (*separator == ':' && after->stage_mask)
        append(text, separator, "constants or options");
    if (row->match != GS_MATCH_NAME)
        append(text, "; ", "matched by %s", gs_match_name(row->match));
    if (row->match == GS_MATCH_ELIMINATION)
        append(text, ": ", "same calls and size");
}

const char *gs_diff_remarks(const struct gs_diff *diff, const struct gs_change *row,
                            char text[GS_DIFF_TEXT_SIZE])
{
    char counts[GS_SIDE_COUNT][GS_UNIT_TEXT_SIZE];
    text[0] = '\0';
    if (row->is_edited)
        describe_edit(row, text);
    if (row->has_changed_calls)
        append(text, "; ", "calls %s -> %s",
               gs_format_count(row->sides[GS_SIDE_BASE]->median.calls, counts[GS_SIDE_BASE]),
               gs_format_count(row->sides[GS_SIDE_NEW]->median.calls, counts[GS_SIDE_NEW]));
    if (gs_change_may_hold_compile(row))
        append(text, "; ", "only a first call, which may hold its compilation");
    else if (gs_change_subject(row)->uses_mean)
        append(text, "; ", "mean of its calls");
    if (row->is_ambiguous)
        append(text, "; ", "no single match");
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        size_t runs = diff->comparison.sides[side].run_count;
        if (row->sides[side] && row->sides[side]->runs.count < runs)
            append(text, "; ", "in %zu of %zu %s runs", row->sides[side]->runs.count, runs,
                   gs_side_name(side));
    }
    return text;
}

const char *gs_diff_tally(const struct gs_diff *diff, char text[GS_DIFF_TEXT_SIZE])
{
    static const struct {
        enum gs_verdict verdict;
        const char *words;
    } parts[] = {
        {GS_VERDICT_SLOWER, "slower"},     {GS_VERDICT_FASTER, "faster"},
        {GS_VERDICT_SAME, "within noise"}, {GS_VERDICT_UNKNOWN, "without a verdict"},
        {GS_VERDICT_ADDED, "added"},       {GS_VERDICT_REMOVED, "removed"},
    };
    size_t verdicts[GS_COUNT_OF(parts)] = {0};
    size_t edited = 0;
    size_t recounted = 0;
    GS_ARRAY_FOR_EACH (row, &diff->comparison.rows) {
        verdicts[row->verdict]++;
        edited += row->is_edited;
        recounted += row->has_changed_calls;
    }
    text[0] = '\0';
    for (size_t i = 0; i < GS_COUNT_OF(parts); i++)
        if (verdicts[parts[i].verdict] > 0)
            append(text, ", ", "%zu %s", verdicts[parts[i].verdict], parts[i].words);
    if (edited > 0)
        append(text, "; ", "%zu edited", edited);
    if (recounted > 0)
        append(text, "; ", "%zu with a changed call count", recounted);
    append(text, "", ".");
    return text;
}

const char *gs_diff_total_name(const struct gs_diff *diff)
{
    return diff->comparison.is_total_per_frame ? "total per frame" : "total per run";
}

gs_kernel_names gs_diff_kernel_names(const struct gs_diff *diff, size_t width)
{
    gs_kernel_names names = {0};
    GS_ARRAY_FOR_EACH (row, &diff->comparison.rows) {
        const struct gs_series *subject = gs_change_subject(row);
        if (subject->is_cxx_kernel)
            gs_kernel_names_add(&names, subject->name);
    }
    gs_kernel_names_shorten(&names, width);
    return names;
}
