#include "base/intern.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "base/text.h"

/* A map node, and the allocator's headers for it and the value. */
#define OVERHEAD_BYTES 48

GS_STATIC_GROWING_MAP(values, 16);
GS_STATIC_GROWING_MAP(cache, 14);
GS_LOCK_RESET_BY_FORK(lock);
static size_t interned_bytes;

void gs_warn_of_no_room(void)
{
    GS_WARN_ONCE("no room to remember another shader or name; some work will lack them");
}

static void *add(uint64_t key, const void *value, size_t size)
{
    void *copy =
        size + OVERHEAD_BYTES <= GS_INTERN_MAX_BYTES - interned_bytes ? malloc(size) : NULL;
    if (!copy || !gs_growing_map_put(&values, key, memcpy(copy, value, size))) {
        free(copy);
        gs_warn_of_no_room();
        return NULL;
    }
    interned_bytes += size + OVERHEAD_BYTES;
    return copy;
}

const void *gs_intern(const void *value, size_t size)
{
    uint64_t key = gs_hash(value, size);
    void *interned = gs_growing_map_get(&values, key);
    if (interned)
        return interned;

    GS_KEEP_ERRNO;
    gs_mutex_lock(&lock);
    interned = gs_growing_map_get(&values, key);
    if (!interned)
        interned = add(key, value, size);
    gs_mutex_unlock(&lock);
    return interned;
}

const char *gs_intern_text(const char *text)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t length = gs_text_clean(text, clean);
    return length ? gs_intern(clean, length + 1) : NULL;
}

const char *gs_intern_path(const char *outer, const char *name)
{
    GS_KEEP_ERRNO;
    struct gs_bytes path = {0};
    if (outer) {
        gs_bytes_append_text(&path, outer);
        gs_bytes_append_text(&path, "/");
    }
    gs_label_append(&path, name);
    gs_bytes_append(&path, "", 1);
    const char *interned = path.failed ? NULL : gs_intern_text((const char *)path.items);
    gs_bytes_finish(&path);
    return interned;
}

void gs_intern_cache_put(uint64_t key, const void *interned)
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&lock);
    if (interned && OVERHEAD_BYTES <= GS_INTERN_MAX_BYTES - interned_bytes &&
        gs_growing_map_put(&cache, key, (void *)interned))
        interned_bytes += OVERHEAD_BYTES;
    gs_mutex_unlock(&lock);
}

const void *gs_intern_cache_get(uint64_t key)
{
    return gs_growing_map_get(&cache, key);
}

const char *gs_intern_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return "";
    const char *interned = gs_intern(text, (size_t)length + 1);
    free(text);
    return interned ? interned : "";
}
