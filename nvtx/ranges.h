/* NVTX's marks and ranges, and the domains that keep one library's apart from another's.
 * These are NVTX's own functions in their most general form. Any thread may call them, and they
 * keep errno. Only the first to record anything blocks, to open the trace. */
#ifndef GPUSPAN_NVTX_RANGES_H
#define GPUSPAN_NVTX_RANGES_H

#include "model/nvtx_abi.h"

/* Its address is the program's handle, and NULL is the default domain. It is never freed. */
struct gs_nvtx_domain;

/* Equal names give the same domain, in every binary of the process. */
struct gs_nvtx_domain *gs_nvtx_create_domain(const char *name);
void gs_nvtx_name_category(struct gs_nvtx_domain *handle, uint32_t category, const char *name);
void gs_nvtx_mark(struct gs_nvtx_domain *handle, const struct gs_nvtx_attributes *attributes);

/* These ranges may overlap, and may end on another thread. An id is never 0. */
uint64_t gs_nvtx_start(struct gs_nvtx_domain *handle, const struct gs_nvtx_attributes *attributes);
void gs_nvtx_end(uint64_t id);

/* These ranges nest in each thread and domain. Both return the level, from 0, or -1 on failure. */
int gs_nvtx_push(struct gs_nvtx_domain *handle, const struct gs_nvtx_attributes *attributes);
int gs_nvtx_pop(struct gs_nvtx_domain *handle);

#endif
