#include "cuda/code/kernels.h"

#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "cuda/code/demangle.h"
#include "cuda/code/index.h"

/* With more, all are forgotten, and identified again as they are launched. */
#define MAX_RECALLED (1 << 18)

GS_LOCK_AWAITED_BY_FORK(lock);
GS_STATIC_MAP(recalled, 14);
static GS_ARRAY(uint64_t) recalled_keys;
static _Atomic uint64_t times_forgotten;
static atomic_bool is_index_stale;

void gs_cuda_kernels_start(void)
{
    GS_KEEP_ERRNO;
    gs_demangler_load();
}

void gs_cuda_kernels_lose_sight_of_code(void)
{
    is_index_stale = true;
}

/* Both are addresses, so one is scrambled to keep pairs apart. */
static uint64_t key_of(CUcontext context, const void *handle)
{
    return (uintptr_t)handle ^ (uintptr_t)context * UINT64_C(0xff51afd7ed558ccd);
}

const struct gs_named_shader *gs_cuda_recall_kernel(CUcontext context, const void *handle)
{
    return gs_map_get(&recalled, key_of(context, handle));
}

static void forget_all(void)
{
    GS_ARRAY_FOR_EACH (key, &recalled_keys)
        gs_map_remove(&recalled, *key);
    recalled_keys.count = 0;
    times_forgotten++;
}

void gs_cuda_forget_handles(void)
{
    gs_mutex_lock(&lock);
    forget_all();
    gs_mutex_unlock(&lock);
}

/* Not if code was unloaded since `forgotten_before`: the handle may be another kernel's by now. */
static void remember(uint64_t key, const struct gs_named_shader *kernel, uint64_t forgotten_before)
{
    gs_mutex_lock(&lock);
    if (recalled_keys.count == MAX_RECALLED)
        forget_all();
    if (times_forgotten == forgotten_before && GS_ARRAY_RESERVE(&recalled_keys, 1)) {
        if (!gs_map_get(&recalled, key))
            recalled_keys.items[recalled_keys.count++] = key;
        gs_map_set(&recalled, key, kernel);
    }
    gs_mutex_unlock(&lock);
}

static const struct gs_named_shader *describe(const char *mangled_name, uint64_t name_hash,
                                              uint64_t code_hash, const char *hash_of)
{
    uint64_t hash = gs_hash_words((uint64_t[]){code_hash, name_hash}, 2);
    const struct gs_named_shader *kernel = gs_intern_cache_get(hash);
    if (kernel)
        return kernel;

    kernel = gs_intern_kernel(gs_intern_demangled(mangled_name), hash_of, hash, code_hash);
    gs_intern_cache_put(hash, kernel);
    return kernel;
}

const struct gs_named_shader *gs_cuda_identify_kernel(CUcontext context, const void *handle,
                                                      const char *mangled_name)
{
    if (!mangled_name || !mangled_name[0])
        return NULL;
    GS_KEEP_ERRNO;
    uint64_t forgotten_before = times_forgotten;
    uint64_t name_hash = gs_hash(mangled_name, strlen(mangled_name));
    uint64_t code_hash = name_hash;
    bool has_code = !is_index_stale &&
                    (handle ? gs_cuda_index_find_loaded(context, name_hash,
                                                        gs_cuda_origin_of(handle), &code_hash)
                            : gs_cuda_index_find_past(context, name_hash, &code_hash));
    const struct gs_named_shader *kernel =
        describe(mangled_name, name_hash, code_hash, has_code ? "machine-code" : "name");
    if (handle && kernel)
        remember(key_of(context, handle), kernel, forgotten_before);
    return kernel;
}
