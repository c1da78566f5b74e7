/* Immutable values that stay for the life of the process, each stored once. A program may destroy a
 * pipeline or kernel as soon as its work is done, and we name that work later. What describes a
 * shader is therefore interned here, and recording a draw needs no reference count. Any thread may
 * call these functions. Only adding a value takes a lock. Never free a result. */
#ifndef GPUSPAN_BASE_INTERN_H
#define GPUSPAN_BASE_INTERN_H

#include <stddef.h>
#include <stdint.h>

/* This holds about 200,000 pipelines. Work with later ones has no name and no hash. */
#define GS_INTERN_MAX_BYTES (128 << 20)

/* Values are compared as bytes, so their padding must be zero. If there is no room, it logs that
 * once and returns NULL. */
const void *gs_intern(const void *value, size_t size);
/* This also returns NULL for a NULL or empty text. */
const char *gs_intern_text(const char *text);
/* Formats as printf does. Without room it returns an empty text. */
__attribute__((format(printf, 1, 2), returns_nonnull)) const char *
gs_intern_format(const char *format, ...);
/* Adds a name to a path such as gs_work.labels. `outer` may be NULL. */
const char *gs_intern_path(const char *outer, const char *name);

/* Logs the same warning, for a caller whose own table is full. */
void gs_warn_of_no_room(void);

/* This cache finds interned values by the hash of what they were made from. */
void gs_intern_cache_put(uint64_t key, const void *interned);
const void *gs_intern_cache_get(uint64_t key);

#endif
