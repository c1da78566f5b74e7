/* How a program uses a shader, by which it is recognised after an edit. */
#ifndef GPUSPAN_ANALYSIS_COMPARE_USAGE_H
#define GPUSPAN_ANALYSIS_COMPARE_USAGE_H

#include "analysis/tree/costs.h"
#include "base/map.h"

struct gs_usage {
    uint64_t label; /* a hash of the innermost label, or else zone; 0 for none, or several */
    uint64_t size;  /* the groups or vertices of its largest call; a pass's width and height */
    uint64_t vertex_stage; /* of a pass that is ranked whole: that of its first draw, or 0 */
};

void gs_usage_merge(struct gs_usage *usage, struct gs_usage more);

/* Finish the map with free(). False if memory ran out. */
bool gs_usages_add(struct gs_map *usages, const struct gs_cost *cost);
struct gs_usage gs_usage_of(const struct gs_map *usages, uint64_t shader_hash);

#endif
