/* Reads Mesa's u_trace files, as JSON or CSV. docs/reference/other-formats.md describes them.
 * It blocks on the file, and each input belongs to one thread. */
#ifndef GPUSPAN_READER_UTRACE_UTRACE_H
#define GPUSPAN_READER_UTRACE_UTRACE_H

#include "reader/common/input.h"

/* These look at the unread bytes, of which there should be this many. */
#define GS_UTRACE_SNIFF_BYTES 4096
bool gs_is_utrace_json(const struct gs_input *input);
bool gs_is_utrace_csv(const struct gs_input *input);

/* These read to the end of the input, leave the status there, and free all that they allocate. */
void gs_read_utrace_json(struct gs_input *input);
void gs_read_utrace_csv(struct gs_input *input);

#endif
