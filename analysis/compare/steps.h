/* The steps of gs_comparison_conclude(). */
#ifndef GPUSPAN_ANALYSIS_COMPARE_STEPS_H
#define GPUSPAN_ANALYSIS_COMPARE_STEPS_H

#include "analysis/compare/comparison.h"

/* Whether each run of one side has more calls than any of the other. */
bool gs_calls_differ(const struct gs_comparison *comparison, const struct gs_change *row);

/* These two return false if memory ran out. */

/* Makes the rows: one for each two shaders that are the same or an edit, and one for each other. */
bool gs_comparison_match(struct gs_comparison *comparison);
/* Gives the rows and the total their changes, intervals and verdicts. */
bool gs_comparison_judge(struct gs_comparison *comparison);

#endif
