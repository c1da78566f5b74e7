#include "cli/report/after_run.h"

#include "cli/report/load.h"

enum {
    ROWS_AFTER_RUN = 10
};

bool gs_report_print_top(const char *path, bool *has_rows)
{
    char *paths[] = {(char *)path};
    struct gs_report report = {
        .paths = paths, .path_count = 1, .top = ROWS_AFTER_RUN, .order = GS_MEASURE_SELF};
    bool succeeded = gs_report_load(&report);
    *has_rows = report.table.rows.count > 0 || report.zones > 0;
    if (succeeded && report.table.rows.count > 0) {
        fputc('\n', stderr);
        gs_report_print_table(stderr, &report);
    }
    if (succeeded && *has_rows) {
        fputc('\n', stderr);
        if (gs_recorded_has_limits(&report.recorded))
            gs_recorded_print(stderr, &report.recorded, "Recorded");
        gs_report_print_zone_hint(stderr, &report);
    }
    if (succeeded)
        gs_report_print_caveats(stderr, &report, *has_rows);
    gs_report_finish(&report);
    return succeeded;
}
