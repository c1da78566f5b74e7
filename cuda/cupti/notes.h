/* What only the launching thread knows of a launch, kept until CUPTI's record of it comes. */
#ifndef GPUSPAN_CUDA_CUPTI_NOTES_H
#define GPUSPAN_CUDA_CUPTI_NOTES_H

#include <cuda.h>

#include "model/named_shader.h"

enum gs_cupti_work {
    GS_CUPTI_KERNEL,
    GS_CUPTI_COPY, /* memsets too */
    GS_CUPTI_GRAPH,
};

/* A record can come before its call returns, so a call leaves one note as it begins and another,
 * which replaces it, as it ends. */
enum gs_cupti_stage {
    GS_CUPTI_CALLED,
    GS_CUPTI_LAUNCHED,
    GS_CUPTI_NOT_LAUNCHED, /* refused, captured into a graph, or counted already */
    GS_CUPTI_OUTSIDE,      /* of the window; the call's only note */
};

struct gs_cupti_note {
    uint32_t correlation;
    enum gs_cupti_work work : 8;
    enum gs_cupti_stage stage : 8;
    CUcontext context;
    const char *call;
    uint64_t called_ns;
    uint64_t frame;
    uint64_t submit;
    const char *labels;
    const char *zone;
    const struct gs_named_shader *kernel;
    uint64_t record_count; /* the collector's */
};

/* Once, before all else. False if memory ran out. */
bool gs_cupti_notes_start(void);

/* From any thread, without a lock. If the collector is far behind, the note is left out, and the
 * work appears without what it says. */
void gs_cupti_note_add(const struct gs_cupti_note *note);

/* So far, inside the window or not. */
uint64_t gs_cupti_notes_added(void);
/* A number that changes with each launch inside the window. */
uint64_t gs_cupti_notes_mark(void);

/* The rest is for one thread at a time. */

/* Takes in new notes, and lets go of old ones; both are shown. False if a thread is half-way
 * through adding one, so that those after it can't be found yet. */
bool gs_cupti_notes_update(void (*on_new)(struct gs_cupti_note *note),
                           void (*on_old)(struct gs_cupti_note *note));
/* The call's latest, or NULL. It is valid until the next update. */
struct gs_cupti_note *gs_cupti_note_find(uint32_t correlation);
/* Oldest first. */
void gs_cupti_notes_visit(void (*visit)(struct gs_cupti_note *note, void *context), void *context);

#endif
