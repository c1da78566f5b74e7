/* The CSV and JSON views of a comparison with RenderDoc. Both hold every action. */
#include <inttypes.h>
#include <math.h>

#include "cli/common/csv.h"
#include "cli/common/json.h"
#include "cli/common/messages.h"
#include "cli/renderdoc/views.h"

static void print_number(FILE *out, const char *before, uint64_t number, const char *none)
{
    if (number == GS_NONE)
        fprintf(out, "%s%s", before, none);
    else
        fprintf(out, "%s%" PRIu64, before, number);
}

static void print_ratio(FILE *out, const char *before, uint64_t captured_ns, uint64_t traced_ns,
                        const char *none)
{
    if (gs_has_ratio(captured_ns, traced_ns))
        fprintf(out, "%s%.6g", before, (double)traced_ns / (double)captured_ns);
    else
        fprintf(out, "%s%s", before, none);
}

static uint64_t event_id_of(const struct gs_joined_action *action)
{
    return action->captured ? action->captured->event_id : GS_NONE;
}

static const char *labels_of(const struct gs_joined_action *action)
{
    return action->captured && action->captured->labels ? action->captured->labels : "";
}

static const char *reason_of(const struct gs_joined_action *action)
{
    bool is_untimed = action->match == GS_MATCHED && action->captured_ns == GS_NONE;
    return is_untimed ? action->captured->why_untimed : gs_match_reason(action->match);
}

bool gs_cross_check_print_csv(FILE *out, const struct gs_cross_check *check)
{
    fputs("event_id,kind,command,name,hash,labels,reason,matched,renderdoc_ns,gpuspan_ns,ratio\n",
          out);
    GS_ARRAY_FOR_EACH (action, &check->join.actions) {
        const struct gs_action_identity *identity = action->identity;
        print_number(out, "", event_id_of(action), "");
        fprintf(out, ",%s,", gs_action_kind(identity));
        gs_csv_print_field(out, identity->command);
        gs_csv_print_field(out, identity->name);
        gs_csv_print_hash(out, identity->has_hash, identity->hash);
        gs_csv_print_field(out, labels_of(action));
        gs_csv_print_field(out, reason_of(action));
        fputs(gs_json_boolean(action->match == GS_MATCHED), out);
        print_number(out, ",", action->captured_ns, "");
        print_number(out, ",", action->traced_ns, "");
        print_ratio(out, ",", action->captured_ns, action->traced_ns, "");
        fputc('\n', out);
    }
    gs_flush_results();
    gs_cross_check_say_warnings(check);
    return true;
}

static void start_row(struct gs_json *json, const struct gs_joined_action *action,
                      uint64_t captured_ns, uint64_t traced_ns)
{
    gs_json_start_item(json);
    print_number(json->out, "{\"event_id\": ", event_id_of(action), "null");
    gs_json_print_string(json, ", \"kind\": ", gs_action_kind(action->identity));
    gs_json_print_string(json, ", \"name\": ", action->identity->name);
    gs_json_print_hash(json, action->identity->has_hash, action->identity->hash);
    print_number(json->out, ", \"renderdoc_ns\": ", captured_ns, "null");
    print_number(json->out, ", \"gpuspan_ns\": ", traced_ns, "null");
    print_ratio(json->out, ", \"ratio\": ", captured_ns, traced_ns, "null");
}

static void print_actions(struct gs_json *json, const char *name,
                          const struct gs_capture_join *join, bool are_matched)
{
    gs_json_open_list(json, name);
    GS_ARRAY_FOR_EACH (action, &join->actions) {
        if ((action->match == GS_MATCHED) != are_matched)
            continue;
        start_row(json, action, action->captured_ns, action->traced_ns);
        gs_json_print_string(json, ", \"command\": ", action->identity->command);
        gs_json_print_string(json, ", \"labels\": ", labels_of(action));
        if (*reason_of(action))
            gs_json_print_string(json, ", \"reason\": ", reason_of(action));
        fputc('}', json->out);
    }
    gs_json_close_list(json);
}

static void print_correlation(FILE *out, const char *name, double correlation)
{
    if (isnan(correlation))
        fprintf(out, ",\n  \"%s\": null", name);
    else
        fprintf(out, ",\n  \"%s\": %.6g", name, correlation);
}

bool gs_cross_check_print_json(FILE *out, const struct gs_cross_check *check)
{
    const struct gs_capture_join *join = &check->join;
    struct gs_json json = {.out = out};
    gs_json_print_string(&json, "{\n  \"schema\": 1,\n  \"capture\": ", check->capture);
    gs_json_print_string(&json, ",\n  \"trace\": ", check->trace);
    gs_json_print_string(&json, ",\n  \"renderdoc\": ", check->renderdoc_version);
    fprintf(out, ",\n  \"replays\": %u,\n  \"pid\": %" PRIu32, check->replays, join->pid);
    print_number(out, ",\n  \"frame\": ", join->frame, "null");
    print_number(out, ",\n  \"first_submit\": ", join->first_submit, "null");
    print_number(out, ",\n  \"last_submit\": ", join->last_submit, "null");
    fprintf(out, ",\n  \"matched\": %zu,\n  \"unmatched\": %zu", join->matched,
            join->actions.count - join->matched);
    print_correlation(out, "rank_correlation", join->action_correlation);
    print_correlation(out, "shader_rank_correlation", join->shader_correlation);

    gs_json_open_list(&json, "warnings");
    for (size_t i = 0; i < check->warning_count; i++) {
        gs_json_start_item(&json);
        gs_json_print_string(&json, "", check->warnings[i]);
    }
    gs_json_close_list(&json);
    gs_json_open_list(&json, "shaders");
    GS_ARRAY_FOR_EACH (shader, &join->shaders) {
        start_row(&json, shader->slowest, shader->captured_ns, shader->traced_ns);
        fprintf(out, ", \"calls\": %" PRIu64 "}", shader->calls);
    }
    gs_json_close_list(&json);
    print_actions(&json, "rows", join, true);
    print_actions(&json, "unmatched_rows", join, false);
    return gs_json_end(&json);
}
