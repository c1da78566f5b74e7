/* One line on stderr that says how far long work is. It shows only on a terminal and once the work
 * has taken half a second, and is redrawn a few times a second. gs_say clears it first. */
#ifndef GPUSPAN_CLI_COMMON_PROGRESS_H
#define GPUSPAN_CLI_COMMON_PROGRESS_H

#include "reader/reader.h"

/* "Comparing [#####---------------] 5 of 20". It draws at once, for a caller that is about to block
 * on a step. */
void gs_progress_count(const char *label, uint64_t done, uint64_t total);

/* "Reading a.pftrace [##########----------] 50% of 1.20 GB", for all that `reader` reads. */
void gs_progress_follow(struct gs_reader *reader);

/* Takes the line off the screen until the next update. */
void gs_progress_clear(void);
/* Likewise, and the next update starts new work. Call it before printing a result. */
void gs_progress_end(void);

#endif
