/* --dump-shaders. */
#ifndef GPUSPAN_WRITER_FRONT_END_SHADER_DUMP_H
#define GPUSPAN_WRITER_FRONT_END_SHADER_DUMP_H

#include "model/options.h"

#define GS_DUMP_PATH_SIZE (GS_PATH_SIZE + 64)

void gs_dump_path(const struct gs_options *options, uint64_t hash, const char *ending,
                  char path[GS_DUMP_PATH_SIZE]);

/* Writes the code as HASH + `ending` in the folder that the options name, if they name one and it
 * is not there yet. A failure is said once. */
void gs_dump_shader(const struct gs_options *options, uint64_t hash, const char *ending,
                    const void *code, size_t size);

#endif
