/* Pairs the equal items of two sequences, keeping their order. Any thread may call it. */
#ifndef GPUSPAN_ANALYSIS_CAPTURE_ALIGNMENT_H
#define GPUSPAN_ANALYSIS_CAPTURE_ALIGNMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_UNPAIRED SIZE_MAX

/* Items are equal if they are the same pointer. NULL, in the second sequence, equals any item. */
struct gs_sequence {
    const void *const *items;
    size_t count;
};

/* Sets partners[i] to the index in `second` of first.items[i]'s partner, or GS_UNPAIRED. Up to 256
 * unpaired items, no other choice has more pairs. Time is linear. False if memory ran out. */
bool gs_align(struct gs_sequence first, struct gs_sequence second, size_t *partners);

#endif
