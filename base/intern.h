/* Immutable values that stay for the life of the process, each stored once. A program may destroy a
 * pipeline or kernel as soon as its work is done, and we name that work later; so what describes a
 * shader is kept here, and recording a draw needs no reference count. */
#ifndef GPUSPAN_BASE_INTERN_H
#define GPUSPAN_BASE_INTERN_H

#include <stddef.h>
#include <stdint.h>

/* About 200,000 distinct pipelines. Work with later ones has no name and no hash. */
#define GS_INTERN_MAX_BYTES (128 << 20)

/* Values are compared as bytes, so their padding must be zero. NULL if there is no room, which is
 * said once. Takes no lock for a value that is there already. */
const void *gs_intern(const void *value, size_t size);
/* NULL for a NULL or empty text too. */
const char *gs_intern_text(const char *text);
/* Formats as printf does. Without room it returns an empty text. */
__attribute__((format(printf, 1, 2), returns_nonnull)) const char *
gs_intern_format(const char *format, ...);
/* A path such as gs_work.labels with one more name. `outer` may be NULL. */
const char *gs_intern_path(const char *outer, const char *name);

/* Says that once, for what is remembered elsewhere. */
void gs_warn_of_no_room(void);

/* A cache of kept values, by the hash of what they were made from. Recalling takes no lock. */
void gs_intern_cache_put(uint64_t key, const void *kept);
const void *gs_intern_cache_get(uint64_t key);

#endif
