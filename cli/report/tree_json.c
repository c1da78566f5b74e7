/* The tree as JSON: a list of tracks, each with its children nested. */
#include <inttypes.h>

#include "cli/report/json.h"

static void print_track(struct gs_json *json, const struct gs_tree_track *track)
{
    gs_json_print_string(json, ", \"process\": ", track->process.name);
    fprintf(json->out, ", \"pid\": %" PRIu32, track->process.pid);
    if (track->kind == GS_TRACK_THREAD)
        fprintf(json->out, ", \"tid\": %" PRIu32, track->tid);
    if (track->api)
        gs_json_print_string(json, ", \"api\": ", track->api);
    fprintf(json->out, ", \"frames\": %" PRIu64 ", \"frame_ns\": %.15g", track->frames,
            track->frame_ns);
}

/* Returns the index of the line after its descendants. */
static size_t print_node(struct gs_json *json, const struct gs_tree_lines *lines, size_t index)
{
    const struct gs_tree_line *line = &lines->list.items[index++];
    const struct gs_tree_node *node = line->node;
    gs_json_print_string(json, "{\"name\": ", node->name);
    gs_json_print_string(json, ", \"category\": ", node->category);
    if (node->depth == 0)
        print_track(json, line->track);
    else
        gs_json_print_hash(json, node->has_hash, node->hash);
    if (node->lacks_time)
        fputs(", \"mean_ns\": null, \"percent\": null, \"min_ns\": null, \"max_ns\": null, "
              "\"total_ns\": null",
              json->out);
    else
        fprintf(json->out,
                ", \"mean_ns\": %.15g, \"percent\": %.6f, \"min_ns\": %" PRIu64
                ", \"max_ns\": %" PRIu64 ", \"total_ns\": %" PRIu64,
                node->mean_ns, node->percent, node->min_ns, node->max_ns, node->total_ns);
    fprintf(json->out, ", \"calls\": %.15g, \"total_calls\": %" PRIu64, node->calls,
            node->total_calls);
    fprintf(json->out, ", \"hidden_by_depth\": %zu, \"hidden_by_time\": %zu, \"children\": [",
            line->too_deep, line->short_children);
    for (const char *separator = "";
         index < lines->list.count && lines->list.items[index].node->depth > node->depth;
         separator = ",") {
        fprintf(json->out, "%s\n%*s", separator, 6 + 2 * (int)node->depth, "");
        index = print_node(json, lines, index);
    }
    fputs("]}", json->out);
    return index;
}

bool gs_report_print_tree_json(FILE *out, const struct gs_report *report)
{
    const struct gs_tree_lines *lines = &report->tree_lines;
    struct gs_json json = gs_json_begin_report(out, report);
    fprintf(out, ",\n  \"hidden_by_depth\": %zu,\n  \"hidden_by_time\": %zu", lines->too_deep,
            lines->too_short);
    gs_json_open_list(&json, "tracks");
    for (size_t next = 0; next < lines->list.count;) {
        gs_json_start_item(&json);
        next = print_node(&json, lines, next);
    }
    gs_json_close_list(&json);
    return gs_json_end(&json);
}
