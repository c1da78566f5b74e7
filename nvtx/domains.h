/* A domain keeps one library's ranges and categories apart from another's. */
#ifndef GPUSPAN_NVTX_DOMAINS_H
#define GPUSPAN_NVTX_DOMAINS_H

#include <stdatomic.h>

#include "writer/front_end/front_end.h"

/* Later ones share one. */
#define GS_NVTX_MAX_DOMAINS 256

/* Its address is the program's handle. It is never freed. */
struct gs_nvtx_domain {
    const char *name; /* NULL for the default domain */
    uint32_t index;   /* dense */
    bool is_ours;     /* zones that we forwarded, and have recorded already */
    _Atomic(const struct gs_track *) track;
};

/* Equal names give the same domain, in every binary of the process. */
struct gs_nvtx_domain *gs_nvtx_domain_named(const char *name);
/* NULL is the default domain. */
struct gs_nvtx_domain *gs_nvtx_domain_of(void *handle);
/* For its start/end ranges. */
const struct gs_track *gs_nvtx_domain_track(struct gs_nvtx_domain *domain, struct gs_trace *trace);

void gs_nvtx_name_category(const struct gs_nvtx_domain *domain, uint32_t category,
                           const char *name);
/* NULL if it has none. */
const char *gs_nvtx_category_name(const struct gs_nvtx_domain *domain, uint32_t category);

#endif
