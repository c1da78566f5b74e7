/* The params of a u_trace start and end, as an event's hashes and arguments. Of two with one name,
 * the later counts. Results point into the params. Nothing here allocates or keeps state. */
#ifndef GPUSPAN_READER_UTRACE_PARAMS_H
#define GPUSPAN_READER_UTRACE_PARAMS_H

#include "base/bytes.h"
#include "model/event.h"

/* Accepts only digits, of a number below 2^63. Else it leaves *number as it was. */
bool gs_utrace_parse_number(const char *text, uint64_t *number);

/* These return NULL, or GS_NONE, if there is no such param. */
const char *gs_utrace_text(const struct gs_bytes *params, const char *name);
uint64_t gs_utrace_number(const struct gs_bytes *params, const char *name);

/* Returns the name of a stage's hash that is not hexadecimal, or NULL. */
const char *gs_utrace_find_bad_hash(const struct gs_bytes *params);

/* What an event points to. */
struct gs_utrace_details {
    struct gs_shader shader;
    struct gs_arg args[GS_EVENT_MAX_ARGS];
    char name[GS_STAGE_COUNT * 32];
};

/* Gives the event its arguments. One that has hashes gets its shader too, and its name unless
 * gpuspan wrote it. */
void gs_utrace_apply_params(struct gs_event *event, const struct gs_bytes *params,
                            struct gs_utrace_details *details);

#endif
