/* A small set of texts, in the order in which they came. They may quote a trace. */
#ifndef GPUSPAN_CLI_DIFF_TEXTS_H
#define GPUSPAN_CLI_DIFF_TEXTS_H

#include "base/array.h"

typedef GS_ARRAY(char *) gs_texts;

/* Adds the text unless it is there, or the list has 64. False if memory ran out. */
__attribute__((format(printf, 2, 3))) bool gs_texts_add(gs_texts *texts, const char *format, ...);
void gs_texts_finish(gs_texts *texts);
bool gs_texts_hold(const gs_texts *texts, const char *text);

#endif
