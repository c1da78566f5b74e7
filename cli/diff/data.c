/* The views for programs: JSON and CSV. */
#include <inttypes.h>

#include "base/hash.h"
#include "cli/common/csv.h"
#include "cli/common/json.h"
#include "cli/common/messages.h"
#include "cli/diff/views.h"

enum {
    SCHEMA = 1
};

static void print_texts(struct gs_json *json, const char *name, const gs_texts *texts)
{
    fprintf(json->out, ", \"%s\": [", name);
    for (size_t i = 0; i < texts->count; i++)
        gs_json_print_string(json, i ? ", " : "", texts->items[i]);
    fputc(']', json->out);
}

static void print_side(struct gs_json *json, const struct gs_diff *diff, enum gs_side which)
{
    const struct gs_diff_side *side = &diff->sides[which];
    const struct gs_comparison_side *runs = &diff->comparison.sides[which];
    fprintf(json->out, ",\n  \"%s\": ", gs_side_name(which));
    gs_json_print_string(json, "{\"source\": ", side->source);
    fprintf(json->out,
            ", \"runs\": %zu, \"incomplete_runs\": %zu, \"dropped\": %" PRIu64
            ", \"untimed\": %" PRIu64 ", \"frames\": [",
            runs->run_count, side->incomplete_runs, side->dropped, side->untimed);
    for (size_t i = 0; i < runs->frames.count; i++)
        fprintf(json->out, "%s%" PRIu64, i ? ", " : "", runs->frames.items[i]);
    fputc(']', json->out);
    print_texts(json, "devices", &side->devices);
    print_texts(json, "settings", &side->settings);
    gs_recorded_print_json(json, &side->recorded, ", ");
    fputc('}', json->out);
}

/* One for each run, with null where the shader did not run. */
static void print_times(FILE *out, const struct gs_series *series, size_t run_count)
{
    size_t next = 0;
    for (size_t run = 0; run < run_count; run++) {
        fputs(run ? ", " : "", out);
        if (next < series->runs.count && series->runs.items[next].run == run)
            fprintf(out, "%" PRIu64, series->runs.items[next++].time_ns);
        else
            fputs("null", out);
    }
}

static void print_figures(FILE *out, const struct gs_diff *diff, const struct gs_change *row)
{
    fprintf(out, ", \"verdict\": \"%s\"", gs_verdict_name(row->verdict));
    if (gs_change_has_both_sides(row))
        fprintf(out, ", \"change\": %.9g", row->change);
    else
        fputs(", \"change\": null", out);
    if (gs_change_has_interval(row))
        fprintf(out, ", \"interval\": [%.9g, %.9g], \"p_value\": %.6g", row->low, row->high,
                row->p_value);
    else
        fputs(", \"interval\": null, \"p_value\": null", out);
    fprintf(out, ", \"calls_changed\": %s", gs_json_boolean(row->has_changed_calls));

    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        const struct gs_series *series = row->sides[side];
        const char *name = gs_side_name(side);
        struct gs_run_value median = series ? series->median : (struct gs_run_value){0};
        if (series)
            fprintf(out, ", \"%s_ns\": %" PRIu64, name, median.time_ns);
        else
            fprintf(out, ", \"%s_ns\": null", name);
        fprintf(out, ", \"%s_calls\": %" PRIu64 ", \"%s_self_ns\": %" PRIu64 ", \"%s_runs_ns\": [",
                name, median.calls, name, median.self_ns, name);
        if (series)
            print_times(out, series, diff->comparison.sides[side].run_count);
        fputc(']', out);
    }
    fputc('}', out);
}

static void print_identity(struct gs_json *json, const char *prefix, const struct gs_series *series)
{
    char hash[GS_HASH_TEXT_SIZE];
    fprintf(json->out, "\"%sname\": ", prefix);
    gs_json_print_string(json, "", series->name);
    if (series->has_shader)
        fprintf(json->out, ", \"%shash\": \"%s\"", prefix,
                gs_hash_format(series->shader.hash, hash));
    else
        fprintf(json->out, ", \"%shash\": null", prefix);
    fprintf(json->out, ", \"%sstages\": ", prefix);
    gs_json_print_stages(json, &series->shader);
}

static void print_row(struct gs_json *json, const struct gs_diff *diff, const struct gs_change *row)
{
    const struct gs_series *subject = gs_change_subject(row);
    gs_json_start_item(json);
    fputc('{', json->out);
    print_identity(json, "", subject);
    gs_json_print_string(json, ", \"api\": ", subject->api);
    gs_json_print_string(json, ", \"kind\": ", subject->kind);
    fprintf(json->out, ", \"matched_by\": \"%s\", \"ambiguous\": %s, \"edited\": %s",
            gs_match_name(row->match), gs_json_boolean(row->is_ambiguous),
            gs_json_boolean(row->is_edited));
    fprintf(json->out, ", \"per_call\": \"%s\"", subject->uses_mean ? "mean" : "median");
    if (gs_change_has_both_sides(row)) {
        fputs(", ", json->out);
        print_identity(json, "base_", row->sides[GS_SIDE_BASE]);
    }
    print_figures(json->out, diff, row);
}

bool gs_diff_print_json(FILE *out, const struct gs_diff *diff)
{
    const struct gs_comparison *comparison = &diff->comparison;
    struct gs_json json = {.out = out};
    bool was_interrupted = comparison->sides[GS_SIDE_BASE].run_count < diff->planned_runs;
    fprintf(out, "{\n  \"schema\": %d,\n  \"test\": \"%s\",\n  \"interrupted\": %s", SCHEMA,
            comparison->is_paired ? "paired" : "welch", gs_json_boolean(was_interrupted));
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        print_side(&json, diff, side);
    gs_json_print_strings(&json, "warnings", (const char *const *)diff->warnings.items,
                          diff->warnings.count);
    fprintf(out, ",\n  \"total\": {\"per\": \"%s\"",
            comparison->is_total_per_frame ? "frame" : "run");
    print_figures(out, diff, &comparison->total);
    gs_json_open_list(&json, "rows");
    GS_ARRAY_FOR_EACH (row, &comparison->rows)
        print_row(&json, diff, row);
    gs_json_close_list(&json);
    return gs_json_end(&json);
}

static void print_csv_hash(FILE *out, const struct gs_series *series)
{
    gs_csv_print_hash(out, series && series->has_shader, series ? series->shader.hash : 0);
}

/* From the hashes on. */
static void print_csv_figures(FILE *out, const struct gs_change *row)
{
    print_csv_hash(out, gs_change_subject(row));
    print_csv_hash(out, row->sides[GS_SIDE_BASE]);
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        if (row->sides[side])
            fprintf(out, "%" PRIu64, row->sides[side]->median.time_ns);
        fputc(',', out);
    }
    if (gs_change_has_both_sides(row))
        fprintf(out, "%.6f", row->change);
    if (gs_change_has_interval(row))
        fprintf(out, ",%.6f,%.6f", row->low, row->high);
    else
        fputs(",,", out);
    fprintf(out, ",%s,%s,%s,%s", gs_verdict_name(row->verdict), gs_match_name(row->match),
            gs_json_boolean(row->is_edited), gs_json_boolean(row->has_changed_calls));
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        fprintf(out, ",%" PRIu64, row->sides[side] ? row->sides[side]->median.calls : 0);
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        fprintf(out, ",%zu", row->sides[side] ? row->sides[side]->runs.count : 0);
    fputc('\n', out);
}

bool gs_diff_print_csv(FILE *out, const struct gs_diff *diff)
{
    fputs("api,kind,name,hash,base_hash,base_ns,new_ns,change,interval_low,interval_high,verdict,"
          "matched_by,edited,calls_changed,base_calls,new_calls,base_runs,new_runs\n",
          out);
    GS_ARRAY_FOR_EACH (row, &diff->comparison.rows) {
        const struct gs_series *subject = gs_change_subject(row);
        gs_csv_print_field(out, subject->api);
        gs_csv_print_field(out, subject->kind);
        gs_csv_print_field(out, subject->name);
        print_csv_figures(out, row);
    }
    fprintf(out, ",total,%s,", gs_diff_total_name(diff));
    print_csv_figures(out, &diff->comparison.total);
    gs_flush_results();
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        gs_recorded_print(stderr, &diff->sides[side].recorded, gs_side_name(side));
    GS_ARRAY_FOR_EACH (warning, &diff->warnings)
        gs_say("warning: %s", *warning);
    return true;
}
