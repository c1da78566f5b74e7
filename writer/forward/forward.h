/* Passes the program's zones on to NVTX and ROCTX tools. A set of tools has bit 1 << gpuspan_tool
 * for each. Any thread may call these functions. The first two may block to load a library. */
#ifndef GPUSPAN_WRITER_FORWARD_FORWARD_H
#define GPUSPAN_WRITER_FORWARD_FORWARD_H

#include "writer/include/gpuspan.h"

/* Returns the tools that the options ask for and that listen. Call it once, before the rest. */
unsigned gs_forward_find(void);
/* Returns NULL if the tool listens now, and else why not. */
const char *gs_forward_connect(gpuspan_tool tool);

/* All of `tools` must listen, and names must be static. */
void gs_forward_push(unsigned tools, const char *name);
void gs_forward_pop(unsigned tools);
void gs_forward_mark(unsigned tools, const char *name);
void gs_forward_name_thread(unsigned tools, const char *name);
/* `id` and the address of `name` pair these two. An end that had no begin is ignored. */
void gs_forward_async_begin(unsigned tools, const char *name, uint64_t id);
void gs_forward_async_end(const char *name, uint64_t id);

#endif
