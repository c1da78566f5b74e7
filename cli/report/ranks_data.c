/* The ranks as JSON and as CSV. */
#include <inttypes.h>

#include "cli/common/csv.h"
#include "cli/report/json.h"

static void print_json_share(struct gs_json *json, const struct gs_rank_table *table,
                             const char *name, struct gs_rank_share share)
{
    fprintf(json->out, ", \"%s\": ", name);
    gs_json_print_string(json, "{\"rank\": ", table->ranks.items[share.place]->name);
    fprintf(json->out, ", \"calls\": %" PRIu64 ", \"self_ns\": %" PRIu64 "}", (uint64_t)share.calls,
            share.self_ns);
}

static void print_json_kernel(struct gs_json *json, const struct gs_rank_table *table,
                              const struct gs_rank_kernel *kernel)
{
    gs_json_start_item(json);
    gs_json_print_string(json, "{\"api\": ", kernel->row->api);
    gs_json_print_string(json, ", \"kind\": ", kernel->row->kind);
    gs_json_print_string(json, ", \"name\": ", kernel->row->name);
    gs_json_print_hash(json, kernel->row->has_shader, kernel->row->shader.hash);
    print_json_share(json, table, "slowest", kernel->spread.slowest);
    print_json_share(json, table, "fastest", kernel->spread.fastest);
    fprintf(json->out, ", \"median_ns\": %" PRIu64 ", \"ranks\": %zu, \"missing\": [",
            kernel->spread.median_ns, kernel->shares.count);
    struct gs_rank_gap gap;
    for (size_t cursor = 0, gaps = 0; gs_rank_next_gap(table, kernel, &cursor, &gap); gaps++) {
        gs_json_print_string(json, gaps ? ", {\"first\": " : "{\"first\": ", gap.first->name);
        gs_json_print_string(json, ", \"last\": ", gap.last->name);
        fputc('}', json->out);
    }
    fputs("]}", json->out);
}

static void print_json_sums(FILE *out, const struct gs_rank *rank)
{
    fprintf(out, "\"processes\": %" PRIu64 ", \"calls\": %" PRIu64 ", \"self_ns\": %" PRIu64 "}",
            rank->processes, rank->calls, rank->self_ns);
}

bool gs_report_print_ranks_json(FILE *out, const struct gs_report *report)
{
    const struct gs_rank_table *table = &report->rank_table;
    struct gs_json json = gs_json_begin_report(out, report);
    gs_json_open_list(&json, "ranks");
    GS_ARRAY_FOR_EACH (rank, &table->ranks) {
        gs_json_start_item(&json);
        gs_json_print_string(&json, "{\"rank\": ", (*rank)->name);
        gs_json_print_string(&json, ", \"host\": ", (*rank)->host);
        fprintf(out, ", \"has_other_hosts\": %s, \"complete\": %s, ",
                gs_json_boolean((*rank)->has_other_hosts),
                gs_json_boolean((*rank)->unfinished == 0));
        print_json_sums(out, *rank);
    }
    gs_json_close_list(&json);
    fprintf(out, ",\n  \"absent_ranks\": %" PRIu64 ",\n  \"unranked\": {", table->absent_ranks);
    print_json_sums(out, &table->unranked);
    gs_json_open_list(&json, "by_rank");
    for (size_t i = 0; i < gs_report_top_of(report, table->kernels.count); i++)
        print_json_kernel(&json, table, table->kernels.items[i]);
    gs_json_close_list(&json);
    return gs_json_end(&json);
}

/* From `rank` to `fastest_ns`. */
static void print_csv_share(FILE *out, const struct gs_rank_table *table,
                            struct gs_rank_share share, const struct gs_rank_spread *spread)
{
    const struct gs_rank *rank = table->ranks.items[share.place];
    gs_csv_print_field(out, rank->name);
    gs_csv_print_field(out, rank->host);
    fprintf(out, "%s,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", gs_json_boolean(rank->unfinished == 0),
            (uint64_t)share.calls, share.self_ns, spread->median_ns);
    gs_csv_print_field(out, table->ranks.items[spread->fastest.place]->name);
    fprintf(out, "%" PRIu64 ",%" PRIu64 ",", (uint64_t)spread->fastest.calls,
            spread->fastest.self_ns);
}

static bool print_csv_kernel(FILE *out, const struct gs_rank_table *table,
                             const struct gs_rank_kernel *kernel)
{
    const struct gs_row *row = kernel->row;
    char *missing = gs_report_missing_ranks(table, kernel, SIZE_MAX);
    if (!missing)
        return false;
    gs_csv_print_field(out, row->api);
    gs_csv_print_field(out, row->kind);
    gs_csv_print_field(out, row->name);
    gs_csv_print_hash(out, row->has_shader, row->shader.hash);
    print_csv_share(out, table, kernel->spread.slowest, &kernel->spread);
    gs_csv_print_field(out, missing);
    fprintf(out, "%zu\n", kernel->shares.count);
    free(missing);
    return true;
}

bool gs_report_print_ranks_csv(FILE *out, const struct gs_report *report)
{
    const struct gs_rank_table *table = &report->rank_table;
    fputs("api,kind,name,hash,rank,host,complete,calls,self_ns,median_ns,fastest_rank,"
          "fastest_calls,fastest_ns,missing,ranks\n",
          out);
    for (size_t i = 0; i < gs_report_top_of(report, table->kernels.count); i++)
        if (!print_csv_kernel(out, table, table->kernels.items[i]))
            return false;
    GS_ARRAY_FOR_EACH (rank, &table->ranks) {
        struct gs_rank_share total = {(*rank)->self_ns, (*rank)->calls, (*rank)->place};
        fputs(",total,,,", out);
        print_csv_share(out, table, total, &table->spread);
        fprintf(out, ",%zu\n", table->ranks.count);
    }
    gs_report_print_beside_csv(report);
    return true;
}
