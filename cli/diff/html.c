/* A comparison as a page: its JSON view, cut to size, and the words of its text view. */
#include <string.h>

#include "cli/common/html.h"
#include "cli/common/json.h"
#include "cli/common/kernel_names.h"
#include "cli/common/terminal.h"
#include "cli/diff/views.h"

enum {
    /* Of `base_runs_ns` and `new_runs_ns` together: many runs leave room for fewer rows. */
    MAX_RUN_VALUES = 400000,
};

enum rank {
    RANK_VERDICT,
    RANK_OTHER_FINDING,
    RANK_REST,
    RANK_COUNT,
};

static enum rank rank_of(const struct gs_change *row)
{
    if (row->verdict == GS_VERDICT_SLOWER || row->verdict == GS_VERDICT_FASTER)
        return RANK_VERDICT;
    bool is_finding = !gs_change_has_both_sides(row) || row->is_edited || row->has_changed_calls;
    return is_finding ? RANK_OTHER_FINDING : RANK_REST;
}

/* What changed gets its place first, and the rows keep their order. The caller frees them. */
static bool choose_rows(struct gs_comparison *shown, const struct gs_comparison *whole)
{
    size_t runs = whole->sides[GS_SIDE_BASE].run_count + whole->sides[GS_SIDE_NEW].run_count;
    size_t room =
        runs > MAX_RUN_VALUES / GS_HTML_MAX_ROWS ? 1 + MAX_RUN_VALUES / runs : GS_HTML_MAX_ROWS;
    shown->rows.items = calloc(room, sizeof *shown->rows.items);
    shown->rows.count = 0;
    if (!shown->rows.items)
        return false;

    size_t places[RANK_COUNT] = {0};
    for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
        GS_ARRAY_FOR_EACH (row, &whole->rows)
            places[rank] += rank_of(row) == rank && places[rank] < room;
        room -= places[rank];
    }
    GS_ARRAY_FOR_EACH (row, &whole->rows) {
        if (places[rank_of(row)] == 0)
            continue;
        places[rank_of(row)]--;
        shown->rows.items[shown->rows.count++] = *row;
    }
    return true;
}

static bool print_words(FILE *out, const struct gs_diff *shown, const struct gs_diff *whole)
{
    struct gs_json json = {.out = out};
    char text[GS_DIFF_TEXT_SIZE];
    fprintf(out, "{\"all_rows\": %zu", whole->comparison.rows.count);
    gs_json_print_string(&json, ", \"tally\": ", gs_diff_tally(whole, text));
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        char recorded[2 * GS_RECORDED_TEXT_SIZE];
        fprintf(out, ", \"%s_recorded\": ", gs_side_name(side));
        gs_json_print_string(&json, "", gs_format_recorded(&whole->sides[side].recorded, recorded));
    }

    gs_kernel_names kernels = gs_diff_kernel_names(shown, GS_ANY_WIDTH);
    gs_json_open_list(&json, "rows");
    GS_ARRAY_FOR_EACH (row, &shown->comparison.rows) {
        const char *name = gs_change_subject(row)->name;
        gs_json_start_item(&json);
        gs_json_print_string(&json, "{\"remarks\": ", gs_diff_remarks(whole, row, text));
        if (gs_kernel_name(&kernels, name) != name)
            gs_json_print_string(&json, ", \"short_name\": ", gs_kernel_name(&kernels, name));
        fputc('}', out);
    }
    gs_json_close_list(&json);
    gs_kernel_names_finish(&kernels);
    return gs_json_end(&json);
}

bool gs_diff_print_html(FILE *out, const struct gs_diff *diff)
{
    struct gs_diff shown = *diff;
    if (!choose_rows(&shown.comparison, &diff->comparison))
        return false;
    FILE *part;
    gs_html_begin_page(out);
    bool succeeded = (part = gs_html_open_part(out, "comparison")) &&
                     gs_html_close_part(part, gs_diff_print_json(part, &shown)) &&
                     (part = gs_html_open_part(out, "words")) &&
                     gs_html_close_part(part, print_words(part, &shown, diff));
    if (succeeded)
        gs_html_end_page(out);
    free(shown.comparison.rows.items);
    return succeeded;
}
