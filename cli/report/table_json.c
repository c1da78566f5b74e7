/* The table of shaders as JSON. */
#include <inttypes.h>

#include "cli/report/json.h"

static void print_identity(struct gs_json *json, const struct gs_row *row)
{
    gs_json_print_string(json, "{\"api\": ", row->api);
    gs_json_print_string(json, ", \"kind\": ", row->kind);
    gs_json_print_string(json, ", \"name\": ", row->name);
    gs_json_print_hash(json, row->has_shader, row->shader.hash);
    fputs(", \"stages\": ", json->out);
    gs_json_print_stages(json, &row->shader);
}

static void print_members(struct gs_json *json, const struct gs_row *pass, size_t limit)
{
    size_t count = pass->members.count < limit ? pass->members.count : limit;
    fprintf(json->out, ", \"has_other_shaders\": %s, \"shaders\": [",
            gs_json_boolean(pass->has_unlisted_members || count < pass->members.count));
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n      " : "\n      ", json->out);
        print_identity(json, pass->members.items[i]->row);
        fprintf(json->out, ", \"calls\": %" PRIu64 "}", pass->members.items[i]->calls);
    }
    fputc(']', json->out);
}

static void print_row(struct gs_json *json, const struct gs_shader_table *table,
                      const struct gs_row *row, size_t max_members)
{
    gs_json_start_item(json);
    print_identity(json, row);
    for (enum gs_measure measure = 0; measure < GS_MEASURE_COUNT; measure++) {
        fprintf(json->out, ", \"%s\": ", gs_measure_key(measure));
        /* Sums stay numbers, so that they can be added up. */
        if (measure < GS_MEASURE_MIN || gs_row_has(row, measure))
            fprintf(json->out, "%" PRIu64, row->measures[measure]);
        else
            fputs("null", json->out);
    }
    fprintf(json->out, ", \"share\": %.6f, \"exact\": %s, \"has_other_names\": %s",
            gs_shader_table_share(table, row->measures[GS_MEASURE_SELF]),
            gs_json_boolean(row->is_exact), gs_json_boolean(row->has_other_names));
    gs_json_print_string(json, ", \"timing\": ", row->timing);
    if (row->hash_of)
        gs_json_print_string(json, ", \"hash_of\": ", row->hash_of);
    fprintf(json->out, ", \"upper_bound_calls\": %" PRIu64, row->upper_bound_calls);
    fprintf(json->out, ", \"compile_ns\": %" PRIu64 ", \"remainder\": %s, \"ranked\": %s",
            row->compile_ns, gs_json_boolean(row->cost_kind == GS_COST_REMAINDER),
            gs_json_boolean(!row->is_part));
    if (row->has_bytes)
        fprintf(json->out, ", \"bytes\": %" PRIu64, row->bytes);
    double bytes_per_second;
    if (gs_row_bandwidth(row, &bytes_per_second))
        fprintf(json->out, ", \"bytes_per_second\": %.0f", bytes_per_second);
    if (row->cost_kind == GS_COST_PASS)
        print_members(json, row, max_members);
    fputc('}', json->out);
}

bool gs_report_print_json(FILE *out, const struct gs_report *report)
{
    const struct gs_shader_table *table = &report->table;
    struct gs_json json = gs_json_begin_report(out, report);
    gs_json_open_list(&json, "rows");
    for (size_t i = 0; i < gs_report_top_of(report, table->measured.count); i++)
        print_row(&json, table, table->measured.items[i], 0);
    gs_json_close_list(&json);
    gs_json_open_list(&json, "passes");
    for (size_t i = 0; i < gs_report_shown_rows(report); i++)
        if (table->rows.items[i]->cost_kind == GS_COST_PASS)
            print_row(&json, table, table->rows.items[i], SIZE_MAX);
    gs_json_close_list(&json);
    return gs_json_end(&json);
}

bool gs_report_print_ranking_json(FILE *out, const struct gs_report *report)
{
    enum {
        MAX_MEMBERS = 20000 /* over all passes */
    };
    size_t shown = gs_report_shown_rows(report);
    struct gs_json json = gs_json_begin_report(out, report);
    gs_json_open_list(&json, "rows");
    for (size_t i = 0; i < shown; i++)
        print_row(&json, &report->table, report->table.rows.items[i], MAX_MEMBERS / shown);
    gs_json_close_list(&json);
    return gs_json_end(&json);
}
