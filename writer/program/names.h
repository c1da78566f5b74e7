/* Turns the names and arguments that a program passes to gpuspan.h into the model's.
 * Names are interned and never freed. Any thread may call these functions, and none blocks. */
#ifndef GPUSPAN_WRITER_PROGRAM_NAMES_H
#define GPUSPAN_WRITER_PROGRAM_NAMES_H

#include "writer/include/gpuspan.h"
#include "writer/intake/thread_log.h"

/* What gpuspan_track points to. */
struct gpuspan_interned_track {
    const char *name;
    uintptr_t is_gpu; /* as wide as the name, since an interned value has no padding */
};

/* One place is left for the frame, or for `unfinished`. */
#define GS_MAX_PROGRAM_ARGS (GS_EVENT_MAX_ARGS - 1)

extern const struct gpuspan_interned gs_unnamed;

static inline gpuspan_name gs_or_unnamed(gpuspan_name name)
{
    return name ? name : &gs_unnamed;
}

/* Returns how many it converted. They borrow their texts from `args`. */
size_t gs_program_args(const gpuspan_arg *args, size_t count,
                       struct gs_arg converted[GS_MAX_PROGRAM_ARGS]);

#endif
