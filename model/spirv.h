#ifndef GPUSPAN_MODEL_SPIRV_H
#define GPUSPAN_MODEL_SPIRV_H

#include <stddef.h>
#include <stdint.h>

/* The name, without its folders, of the source file that a module's debug information gives, or
 * NULL. It points into `code`, which may be any bytes. */
const char *gs_spirv_source_name(const uint32_t *code, size_t size);

#endif
