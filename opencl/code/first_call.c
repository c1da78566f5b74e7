#include "opencl/code/first_call.h"

#include <stdatomic.h>

#include "base/hash.h"

/* PoCL's grid_width_specialization_limit. */
#define WIDE_GRID 65535
#define MAX_PROBES 32

/* The hashes of the forms that were launched. Zero is a free slot. */
static _Atomic uint64_t forms[GS_CL_MAX_FORMS];

static bool add_form(uint64_t hash)
{
    hash += !hash;
    for (size_t i = 0; i < MAX_PROBES; i++) {
        _Atomic uint64_t *slot = &forms[(hash + i) % GS_CL_MAX_FORMS];
        uint64_t found = atomic_load_explicit(slot, memory_order_relaxed);
        if (!found && atomic_compare_exchange_strong(slot, &found, hash))
            return true;
        if (found == hash)
            return false;
    }
    return false;
}

/* What PoCL's pocl_cache_kernel_cachedir_path tells apart. We can't know a local size that it
 * chooses itself. To guess it from the global size would call most launches of some programs first
 * calls, so all of those are one form. */
static uint64_t specialisation_of(const struct gs_cl_range *range)
{
    uint64_t local = 0;
    bool has_offset = false;
    bool is_wide = false;
    for (uint32_t i = 0; i < GS_CL_MAX_DIMENSIONS; i++) {
        bool is_given = i < range->dimensions;
        if (range->local)
            local = local << 20 | (is_given ? range->local[i] : 1);
        has_offset |= is_given && range->offset && range->offset[i];
        /* It does not look at the depth. */
        is_wide |= is_given && i < 2 && range->global[i] >= WIDE_GRID;
    }
    return local << 2 | (uint64_t)has_offset << 1 | is_wide;
}

static bool is_empty(const struct gs_cl_range *range)
{
    for (uint32_t i = 0; range->global && i < range->dimensions; i++)
        if (range->global[i] == 0)
            return true;
    return !range->global;
}

bool gs_cl_note_launch(const struct gs_named_shader *kernel, struct gs_cl_compiler compiler,
                       const struct gs_cl_range *range)
{
    if (!kernel || is_empty(range))
        return false;
    /* Equal kernels are kept once, so the address tells them apart. */
    const uint64_t form[] = {(uintptr_t)kernel, compiler.device_number,
                             compiler.specialises ? specialisation_of(range) : 0};
    return add_form(gs_hash(form, sizeof form));
}
