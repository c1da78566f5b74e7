/* A page is cli/page/, which the build embeds, followed by its data: what other views print, each
 * as the text of a <template>. Nothing from a trace is ever markup or script. */
#ifndef GPUSPAN_CLI_COMMON_HTML_H
#define GPUSPAN_CLI_COMMON_HTML_H

#include <stdbool.h>
#include <stdio.h>

/* Rows beyond these are counted and left out, so that any page opens quickly. */
#define GS_HTML_MAX_ROWS 2000

void gs_html_begin_page(FILE *out);
void gs_html_end_page(FILE *out);

/* A stream whose text the page's script gets from `part(id)`. NULL if memory ran out. Nothing else
 * may be printed to `out` until it is closed. */
FILE *gs_html_open_part(FILE *out, const char *id);
/* Returns `was_printed`, so that it can wrap the call that prints. */
bool gs_html_close_part(FILE *part, bool was_printed);

#endif
