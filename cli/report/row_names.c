#include "cli/report/row_names.h"

#include <string.h>

gs_kernel_names gs_row_names(const struct gs_report *report, size_t width)
{
    gs_kernel_names names = {0};
    for (size_t i = 0; i < gs_report_shown_rows(report); i++) {
        const struct gs_row *row = report->table.rows.items[i];
        if (row->is_cxx_kernel)
            gs_kernel_names_add(&names, row->name);
    }
    gs_kernel_names_shorten(&names, width);
    return names;
}

const char *gs_row_name(const gs_kernel_names *names, const struct gs_row *row)
{
    return row->is_cxx_kernel ? gs_kernel_name(names, row->name) : row->name;
}

/* A text has no more columns than bytes, but for escapes. */
static int compare_before_cut(const void *left, const void *right, void *width)
{
    return strncmp(*(const char *const *)left, *(const char *const *)right, *(size_t *)width - 1);
}

bool gs_row_names_are_distinct(const struct gs_report *report, size_t width)
{
    const char **texts = calloc(gs_report_shown_rows(report) + 1, sizeof *texts);
    if (!texts)
        return false;
    gs_kernel_names names = gs_row_names(report, width);
    size_t count = 0;
    for (size_t i = 0; i < gs_report_shown_rows(report); i++) {
        const struct gs_row *row = report->table.rows.items[i];
        if (row->is_cxx_kernel)
            texts[count++] = gs_kernel_name(&names, row->name);
    }
    qsort_r(texts, count, sizeof *texts, compare_before_cut, &width);
    size_t next = 1;
    while (next < count && compare_before_cut(&texts[next - 1], &texts[next], &width))
        next++;
    gs_kernel_names_finish(&names);
    free(texts);
    return next >= count;
}
