/* The table of shaders as CSV. */
#include <inttypes.h>

#include "base/hash.h"
#include "cli/common/csv.h"
#include "cli/report/views.h"

/* A member is of `pass`, which is otherwise NULL, and has only its calls there. */
static void print_row(FILE *out, const struct gs_shader_table *table, struct gs_pass_member line,
                      const struct gs_row *pass)
{
    const struct gs_row *row = line.row;
    char hash[GS_HASH_TEXT_SIZE];
    gs_csv_print_field(out, row->api);
    gs_csv_print_field(out, row->kind);
    gs_csv_print_field(out, row->name);
    gs_csv_print_hash(out, row->has_shader, row->shader.hash);

    const char *separator = "";
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++) {
        if (!(row->shader.stage_mask >> stage & 1))
            continue;
        fprintf(out, "%s%s=%s", separator, gs_stage_name(stage),
                gs_hash_format(row->shader.stage_hashes[stage], hash));
        separator = " ";
    }
    fprintf(out, ",%" PRIu64 ",", line.calls);
    for (enum gs_measure measure = GS_MEASURE_SELF; measure < GS_MEASURE_COUNT; measure++) {
        if (!pass && gs_row_has(row, measure))
            fprintf(out, "%" PRIu64, row->measures[measure]);
        fputc(',', out);
    }
    if (!pass && gs_row_has(row, GS_MEASURE_SELF))
        fprintf(out, "%.6f", gs_shader_table_share(table, row->measures[GS_MEASURE_SELF]));
    fputc(',', out);
    if (!pass && row->has_bytes)
        fprintf(out, "%" PRIu64, row->bytes);
    fputc(',', out);
    double bytes_per_second;
    if (!pass && gs_row_bandwidth(row, &bytes_per_second))
        fprintf(out, "%.0f", bytes_per_second);
    fputc(',', out);
    gs_csv_print_field(out, row->timing);
    gs_csv_print_field(out, row->hash_of ? row->hash_of : "");
    char pass_hash[GS_HASH_TEXT_SIZE];
    fprintf(out, "%" PRIu64 ",%" PRIu64 ",%s\n", row->upper_bound_calls, pass ? 0 : row->compile_ns,
            pass && pass->has_shader ? gs_hash_format(pass->shader.hash, pass_hash) : "");
}

bool gs_report_print_csv(FILE *out, const struct gs_report *report)
{
    fputs("api,kind,name,hash,stages", out);
    for (enum gs_measure measure = 0; measure < GS_MEASURE_COUNT; measure++)
        fprintf(out, ",%s", gs_measure_key(measure));
    fputs(",share,bytes,bytes_per_second,timing,hash_of,upper_bound_calls,compile_ns,pass_hash\n",
          out);
    for (size_t i = 0; i < gs_report_shown_rows(report); i++) {
        struct gs_row *row = report->table.rows.items[i];
        print_row(out, &report->table,
                  (struct gs_pass_member){row, row->measures[GS_MEASURE_CALLS]}, NULL);
        GS_ARRAY_FOR_EACH (member, &row->members)
            print_row(out, &report->table, **member, row);
    }
    gs_report_print_beside_csv(report);
    return true;
}
