/* The text view of a comparison with RenderDoc. */
#include <inttypes.h>
#include <math.h>

#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/renderdoc/views.h"

enum {
    EVENT_WIDTH = 6,
    CALLS_WIDTH = 6,
    TIME_WIDTH = 9,
    RATIO_WIDTH = 6,
    GAP = 2,
    ROW_WIDTH =
        EVENT_WIDTH + CALLS_WIDTH + 2 * TIME_WIDTH + RATIO_WIDTH + GS_SHORT_HASH_DIGITS + 6 * GAP,
};

struct view {
    FILE *out;
    struct gs_terminal terminal;
    const struct gs_cross_check *check;
};

static void print_heading(const struct view *view, const char *title, bool has_calls)
{
    fprintf(view->out, "\n%s%s%s\n%s", view->terminal.bold, title, view->terminal.plain,
            view->terminal.dim);
    gs_print_cell(view->out, "event", EVENT_WIDTH);
    gs_print_cell(view->out, has_calls ? "calls" : "", CALLS_WIDTH);
    gs_print_cell(view->out, "RenderDoc", TIME_WIDTH);
    gs_print_cell(view->out, "gpuspan", TIME_WIDTH);
    gs_print_cell(view->out, "ratio", RATIO_WIDTH);
    fprintf(view->out, "%-*s  name%s\n", GS_SHORT_HASH_DIGITS, "hash", view->terminal.plain);
}

static void print_time(FILE *out, uint64_t time_ns)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_print_cell(out, time_ns == GS_NONE ? "-" : gs_format_time(time_ns, text), TIME_WIDTH);
}

/* `calls` is 0 for a single action. */
static void print_row(const struct view *view, const struct gs_joined_shader *row, const char *note)
{
    FILE *out = view->out;
    const struct gs_joined_action *action = row->slowest;
    char text[GS_UNIT_TEXT_SIZE] = "-";
    if (action->captured)
        snprintf(text, sizeof text, "%" PRIu32, action->captured->event_id);
    gs_print_cell(out, text, EVENT_WIDTH);
    gs_print_cell(out, row->calls ? gs_format_count(row->calls, text) : "", CALLS_WIDTH);
    print_time(out, row->captured_ns);
    print_time(out, row->traced_ns);
    bool has_ratio = gs_has_ratio(row->captured_ns, row->traced_ns);
    double ratio = has_ratio ? (double)row->traced_ns / (double)row->captured_ns : 0;
    snprintf(text, sizeof text, "%.*f", ratio < 100 ? 2 : 0, ratio);
    gs_print_cell(out, has_ratio ? text : "-", RATIO_WIDTH);
    fprintf(out, "%-*s  ", GS_SHORT_HASH_DIGITS,
            gs_format_short_hash(action->identity->has_hash, action->identity->hash, text));
    gs_print_safe(out, action->identity->name, gs_width_left(&view->terminal, ROW_WIDTH));
    if (note && *note) {
        fputs(": ", out);
        gs_print_safe(out, note, GS_ANY_WIDTH);
    }
    fputc('\n', out);
}

static void print_rest(const struct view *view, size_t count)
{
    char text[GS_UNIT_TEXT_SIZE];
    if (count > view->check->top)
        fprintf(view->out, "%s... and %s more; --top 0 shows all%s\n", view->terminal.dim,
                gs_format_count(count - view->check->top, text), view->terminal.plain);
}

static struct gs_joined_shader row_of(const struct gs_joined_action *action)
{
    return (struct gs_joined_shader){action, 0, action->captured_ns, action->traced_ns};
}

static int slowest_first(const void *first, const void *second)
{
    const struct gs_joined_shader *a = first;
    const struct gs_joined_shader *b = second;
    if (a->traced_ns != b->traced_ns)
        return a->traced_ns > b->traced_ns ? -1 : 1;
    return (a->slowest > b->slowest) - (a->slowest < b->slowest);
}

static bool print_actions(const struct view *view)
{
    const struct gs_capture_join *join = &view->check->join;
    struct gs_joined_shader *rows = calloc(join->matched, sizeof *rows);
    if (!rows)
        return false;
    size_t count = 0;
    GS_ARRAY_FOR_EACH (action, &join->actions)
        if (action->match == GS_MATCHED)
            rows[count++] = row_of(action);
    qsort(rows, count, sizeof *rows, slowest_first);
    print_heading(view, "Actions, slowest first", false);
    for (size_t i = 0; i < count && i < view->check->top; i++)
        print_row(view, &rows[i], rows[i].slowest->captured->why_untimed);
    print_rest(view, count);
    free(rows);
    return true;
}

static void print_shaders(const struct view *view)
{
    const struct gs_capture_join *join = &view->check->join;
    print_heading(view, "Shaders, each with the event of its slowest action", true);
    for (size_t i = 0; i < join->shaders.count && i < view->check->top; i++)
        print_row(view, &join->shaders.items[i], NULL);
    print_rest(view, join->shaders.count);
}

static void print_unmatched(const struct view *view)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (action, &view->check->join.actions) {
        if (action->match == GS_MATCHED)
            continue;
        if (count == 0)
            print_heading(view, "Unmatched", false);
        struct gs_joined_shader row = row_of(action);
        if (count++ < view->check->top)
            print_row(view, &row, gs_match_reason(action->match));
    }
    print_rest(view, count);
}

static void print_sources(const struct view *view)
{
    const struct gs_cross_check *check = view->check;
    const struct gs_capture_join *join = &check->join;
    FILE *out = view->out;
    gs_print_safe(out, check->capture, GS_ANY_WIDTH);
    fprintf(out, ": the median of %u replay%s by RenderDoc ", check->replays,
            gs_plural(check->replays));
    gs_print_safe(out, check->renderdoc_version, GS_ANY_WIDTH);
    fputc('\n', out);
    gs_print_safe(out, check->trace, GS_ANY_WIDTH);
    if (join->frame != GS_NONE)
        fprintf(out, ": frame %" PRIu64, join->frame);
    else if (join->first_submit == join->last_submit)
        fprintf(out, ": submit %" PRIu64, join->first_submit);
    else
        fprintf(out, ": submits %" PRIu64 "-%" PRIu64, join->first_submit, join->last_submit);
    fprintf(out, " of process %" PRIu32, join->pid);
    char count[GS_UNIT_TEXT_SIZE];
    if (join->equal_frames > 1)
        fprintf(out, ", one of %s that match as well", gs_format_count(join->equal_frames, count));
    fputc('\n', out);
}

static void print_correlation(FILE *out, double correlation, const char *subject)
{
    if (isnan(correlation))
        fprintf(out, "none by %s (too few different times)", subject);
    else
        fprintf(out, "%.2f by %s", correlation, subject);
}

static void print_totals(const struct view *view)
{
    const struct gs_capture_join *join = &view->check->join;
    FILE *out = view->out;
    char text[GS_UNIT_TEXT_SIZE];
    fprintf(out, "\n%s action%s matched, ", gs_format_count(join->matched, text),
            gs_plural(join->matched));
    fprintf(out, "%s unmatched.\n", gs_format_count(join->actions.count - join->matched, text));
    size_t counts[GS_ONLY_TRACED + 1] = {0};
    GS_ARRAY_FOR_EACH (action, &join->actions)
        counts[action->match]++;
    for (enum gs_action_match match = GS_MATCHED + 1; match <= GS_ONLY_TRACED; match++)
        if (counts[match] > 0)
            fprintf(out, "  %s: %s\n", gs_match_reason(match),
                    gs_format_count(counts[match], text));
    fputs("Rank correlation: ", out);
    print_correlation(out, join->shader_correlation, "shader");
    fputs(", ", out);
    print_correlation(out, join->action_correlation, "action");
    fputs(".\n", out);
    for (size_t i = 0; i < view->check->warning_count; i++) {
        fprintf(out, "%sWarning:%s ", view->terminal.alert, view->terminal.plain);
        gs_print_wrapped(out, view->check->warnings[i], sizeof "Warning:", view->terminal.width);
    }
}

bool gs_cross_check_print_text(FILE *out, const struct gs_cross_check *check)
{
    struct view view = {out, gs_terminal_of(out), check};
    print_sources(&view);
    print_shaders(&view);
    if (!print_actions(&view))
        return false;
    print_unmatched(&view);
    print_totals(&view);
    return true;
}
