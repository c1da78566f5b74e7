#include "cli/renderdoc/views.h"

#include <inttypes.h>
#include <math.h>

#include "cli/common/messages.h"
#include "cli/common/table.h"
#include "cli/common/units.h"

enum {
    SCHEMA = 1,
    NUMBER_WIDTH = 6,
    TIME_WIDTH = 9,
};

enum {
    SHADERS,
    MATCHED,
    UNMATCHED,
    LIST_COUNT,
};

struct action_listing {
    struct gs_joined_shader *rows;
    size_t count;
    size_t top;
    bool has_calls;
};

static bool has_matched(const struct gs_capture_join *join, enum gs_category category)
{
    GS_ARRAY_FOR_EACH (shader, &join->shaders)
        if (shader->slowest->identity->category == category)
            return true;
    return false;
}

static void warn_of_devices(struct gs_cross_check *check)
{
    const char *together = NULL;
    bool is_software = false;
    bool is_isolated = false;
    GS_ARRAY_FOR_EACH (device, &check->summary.records[GS_RECORD_KIND_DEVICE].kept) {
        if (gs_queue_api_from_name(gs_arg_text(*device, "api")) != GS_QUEUE_API_VULKAN)
            continue;
        enum gs_architecture kind = gs_architecture_from_name(gs_arg_text(*device, "architecture"));
        if (kind != GS_ARCHITECTURE_IMMEDIATE)
            together = kind == GS_ARCHITECTURE_TILING ? "a tiling GPU" : "a software device";
        is_software |= kind == GS_ARCHITECTURE_SOFTWARE;
        is_isolated |= gs_arg_number(*device, "isolated") == 1;
    }
    bool has_draws = has_matched(&check->join, GS_CATEGORY_GPU_DRAW);
    bool has_dispatches = has_matched(&check->join, GS_CATEGORY_GPU_DISPATCH);
    if (together && has_draws)
        gs_texts_add(&check->warnings,
                     "per-draw times mean little, in either tool, on %s, which runs the draws of a "
                     "render pass together.",
                     together);
    if (has_dispatches && is_software && has_draws)
        gs_texts_add(&check->warnings,
                     "on a software device, RenderDoc may read almost no time for a "
                     "dispatch that follows a draw, and so may a trace without --isolate.");
    if (has_dispatches && !is_software && is_isolated)
        gs_texts_add(&check->warnings,
                     "the trace has barriers around each dispatch and the replay "
                     "has none, so RenderDoc's times may include overlapping work.");
}

void gs_cross_check_warn(struct gs_cross_check *check)
{
    check->warnings = (struct gs_texts){0};
    if (!check->is_complete)
        gs_texts_add(&check->warnings,
                     "the trace is incomplete: its program was killed or is still "
                     "running, or the file was cut.");
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
        if (check->summary.losses.by_reason[loss] > 0)
            gs_texts_add(&check->warnings, "%s %s in the trace: %s.",
                         GS_COUNT_TEXT(check->summary.losses.by_reason[loss]),
                         gs_loss_kind_name(gs_loss_kind(loss)), gs_loss_explanation(loss));

    size_t untimed = 0;
    GS_ARRAY_FOR_EACH (action, &check->join.actions)
        untimed += action->match == GS_MATCHED && action->captured_ns == GS_NONE;
    if (untimed > 0)
        gs_texts_add(&check->warnings, "RenderDoc has no time for %s, which the sums leave out.",
                     GS_COUNTED(untimed, "matched action"));
    warn_of_devices(check);
}

void gs_cross_check_say_warnings(const struct gs_cross_check *check)
{
    for (size_t i = 0; i < check->warnings.count; i++)
        gs_say("warning: %s", check->warnings.items[i]);
}

/* A single action is a row with no calls. */
static void add_row(struct gs_table *table, const struct gs_joined_shader *row)
{
    const struct gs_joined_action *action = row->slowest;
    const struct gs_action_identity *identity = action->identity;
    const struct gs_captured_action *captured = action->captured;
    bool is_matched = action->match == GS_MATCHED;
    bool is_untimed = captured && is_matched && action->captured_ns == GS_NONE;
    const char *reason = is_untimed ? captured->why_untimed : gs_match_reason(action->match);
    bool has_ratio =
        row->captured_ns != GS_NONE && row->captured_ns != 0 && row->traced_ns != GS_NONE;
    double ratio = has_ratio ? (double)row->traced_ns / (double)row->captured_ns : NAN;
    unsigned unless_action = row->calls ? GS_FOR_JSON : 0;

    const struct gs_cell cells[] = {
        {"event_id", gs_unless_none(GS_AS_NUMBER(captured ? captured->event_id : GS_NONE)), "event",
         .width = NUMBER_WIDTH},
        {"calls", gs_present_if(row->calls, GS_AS_COUNT(row->calls)), row->calls ? "calls" : "",
         .only = GS_FOR_TEXT | GS_FOR_JSON, .optional_in = GS_FOR_JSON, .if_absent = "",
         .width = NUMBER_WIDTH},
        {"kind", GS_AS_WORDS(gs_category_name(identity->category) + strlen("gpu."))},
        {"command", GS_AS_TEXT(identity->command), .hidden_in = unless_action},
        {"name", GS_AS_TEXT(identity->name), "name"},
        {"hash", GS_AS_HASH(identity->has_hash, identity->hash), "hash",
         .width = GS_SHORT_HASH_DIGITS},
        {"labels", GS_AS_TEXT(captured && captured->labels ? captured->labels : ""),
         .hidden_in = unless_action},
        {"reason", GS_AS_TEXT(reason), .hidden_in = *reason ? unless_action : GS_FOR_JSON},
        {"matched", GS_AS_FLAG(is_matched), .only = GS_FOR_CSV},
        {"renderdoc_ns", gs_unless_none(GS_AS_TIME(row->captured_ns)), "RenderDoc",
         .width = TIME_WIDTH},
        {"gpuspan_ns", gs_unless_none(GS_AS_TIME(row->traced_ns)), "gpuspan", .width = TIME_WIDTH},
        {"ratio", GS_AS_REAL(NUMBER, "%.6g", ratio), "ratio",
         .shown = GS_SHORT_TEXT("%.*f", ratio < 100 ? 2 : 0, ratio), .width = NUMBER_WIDTH},
    };
    GS_TABLE_BEGIN_ROW(table, cells);
    if (table->text && !row->calls && *reason) {
        fputs(": ", table->text);
        gs_print_safe(table->text, reason, GS_ANY_WIDTH);
    }
    gs_table_end_row(table);
}

/* Only text is limited by --top. */
static void add_rows(struct gs_table *table, const void *subject)
{
    const struct action_listing *listing = subject;
    size_t top = table->format == GS_FOR_TEXT ? listing->top : SIZE_MAX;
    GS_TABLE_ORDER(table, GS_FOR_TEXT, "*", "hash", "name");
    table->heading_style = GS_STYLE_DIM;
    table->is_placeholder = listing->count == 0;
    if (table->is_placeholder)
        add_row(table, &(struct gs_joined_shader){
                           &(struct gs_joined_action){.identity = &(struct gs_action_identity){0}},
                           listing->has_calls});
    for (size_t i = 0; i < gs_min(listing->count, top); i++)
        add_row(table, &listing->rows[i]);
    if (table->text && listing->count > top)
        gs_print_styled(table->text, GS_STYLE_DIM, "... and %s more; --top 0 shows all\n",
                        GS_COUNT_TEXT(listing->count - top));
}

static int slowest_first(const void *first, const void *second)
{
    const struct gs_joined_shader *a = first;
    const struct gs_joined_shader *b = second;
    return GS_COMPARE(b->traced_ns, a->traced_ns) ?: GS_COMPARE(a->slowest, b->slowest);
}

static void print_sources(FILE *out, const struct gs_cross_check *check)
{
    const struct gs_capture_join *join = &check->join;
    gs_print_line(out, NULL, "%s: the median of %u replay%s by RenderDoc %s", check->capture,
                  check->replays, gs_plural(check->replays), check->renderdoc_version);
    gs_print_safe(out, check->trace, GS_ANY_WIDTH);
    if (join->frame != GS_NONE)
        fprintf(out, ": frame %" PRIu64, join->frame);
    else if (join->first_submit == join->last_submit)
        fprintf(out, ": submit %" PRIu64, join->first_submit);
    else
        fprintf(out, ": submits %" PRIu64 "-%" PRIu64, join->first_submit, join->last_submit);
    fprintf(out, " of process %" PRIu32, join->pid);
    if (join->equal_frames > 1)
        fprintf(out, ", one of %s that match as well", GS_COUNT_TEXT(join->equal_frames));
    fputc('\n', out);
}

static void print_correlation(FILE *out, double correlation, const char *subject,
                              const char *ending)
{
    if (isnan(correlation))
        fprintf(out, "none by %s (too few different times)%s", subject, ending);
    else
        fprintf(out, "%.2f by %s%s", correlation, subject, ending);
}

static void print_totals(FILE *out, const struct gs_cross_check *check)
{
    const struct gs_capture_join *join = &check->join;
    fprintf(out, "\n%s matched, %s unmatched.\n", GS_COUNTED(join->matched, "action"),
            GS_COUNT_TEXT(join->actions.count - join->matched));
    size_t counts[GS_ONLY_TRACED + 1] = {0};
    GS_ARRAY_FOR_EACH (action, &join->actions)
        counts[action->match]++;
    for (enum gs_action_match match = GS_MATCHED + 1; match <= GS_ONLY_TRACED; match++)
        if (counts[match] > 0)
            fprintf(out, "  %s: %s\n", gs_match_reason(match), GS_COUNT_TEXT(counts[match]));
    fputs("Rank correlation: ", out);
    print_correlation(out, join->shader_correlation, "shader", ", ");
    print_correlation(out, join->action_correlation, "action", ".\n");
    for (size_t i = 0; i < check->warnings.count; i++)
        gs_print_warning(out, check->warnings.items[i]);
}

static bool print_text(FILE *out, const struct gs_cross_check *check,
                       const struct action_listing lists[LIST_COUNT])
{
    static const char *const titles[LIST_COUNT] = {
        "Shaders, each with the event of its slowest action", "Actions, slowest first",
        "Unmatched"};
    bool succeeded = true;
    qsort(lists[MATCHED].rows, lists[MATCHED].count, sizeof *lists->rows, slowest_first);
    print_sources(out, check);
    for (size_t i = 0; i < (lists[UNMATCHED].count > 0 ? LIST_COUNT : UNMATCHED); i++) {
        gs_print_styled(out, GS_STYLE_BOLD, "\n%s\n", titles[i]);
        succeeded &= gs_table_print(out, GS_FOR_TEXT, add_rows, &lists[i]);
    }
    print_totals(out, check);
    return succeeded;
}

static bool print_json(FILE *out, const struct gs_cross_check *check,
                       const struct action_listing lists[LIST_COUNT])
{
    const struct gs_capture_join *join = &check->join;
    struct gs_json json;
    if (!gs_json_begin(&json, out, NULL))
        return false;
    GS_JSON_MEMBERS(
        &json, {"schema", GS_AS_NUMBER(SCHEMA)}, {"capture", GS_AS_TEXT(check->capture)},
        {"trace", GS_AS_TEXT(check->trace)}, {"renderdoc", GS_AS_TEXT(check->renderdoc_version)},
        {"replays", GS_AS_COUNT(check->replays)}, {"pid", GS_AS_NUMBER(join->pid)},
        {"frame", gs_unless_none(GS_AS_NUMBER(join->frame))},
        {"first_submit", gs_unless_none(GS_AS_NUMBER(join->first_submit))},
        {"last_submit", gs_unless_none(GS_AS_NUMBER(join->last_submit))},
        {"matched", GS_AS_COUNT(lists[MATCHED].count)},
        {"unmatched", GS_AS_COUNT(lists[UNMATCHED].count)},
        {"rank_correlation", GS_AS_REAL(NUMBER, "%.6g", join->action_correlation)},
        {"shader_rank_correlation", GS_AS_REAL(NUMBER, "%.6g", join->shader_correlation)});
    gs_json_put_texts(&json, "warnings", check->warnings.items, check->warnings.count);
    gs_table_write(&json, "shaders", add_rows, &lists[SHADERS]);
    gs_table_write(&json, "rows", add_rows, &lists[MATCHED]);
    gs_table_write(&json, "unmatched_rows", add_rows, &lists[UNMATCHED]);
    return gs_json_end(&json);
}

bool gs_cross_check_print(FILE *out, const struct gs_cross_check *check, enum gs_view_format format)
{
    const struct gs_capture_join *join = &check->join;
    struct gs_joined_shader *rows = calloc(join->actions.count + 1, sizeof *rows);
    if (!rows)
        return false;
    struct action_listing lists[LIST_COUNT] = {
        [SHADERS] = {join->shaders.items, join->shaders.count, check->top, .has_calls = true},
        [MATCHED] = {rows, 0, check->top},
        [UNMATCHED] = {rows + join->matched, 0, check->top},
    };
    GS_ARRAY_FOR_EACH (action, &join->actions) {
        /* CSV has all actions in one list. */
        struct action_listing *list =
            &lists[action->match == GS_MATCHED || format == GS_FOR_CSV ? MATCHED : UNMATCHED];
        list->rows[list->count++] =
            (struct gs_joined_shader){action, 0, action->captured_ns, action->traced_ns};
    }
    bool succeeded = format == GS_FOR_CSV
                         ? gs_table_print(out, format, add_rows, &lists[MATCHED])
                         : (format == GS_FOR_TEXT ? print_text : print_json)(out, check, lists);
    free(rows);
    if (format == GS_FOR_CSV) {
        gs_flush_results();
        gs_cross_check_say_warnings(check);
    }
    return succeeded && !check->warnings.failed;
}
