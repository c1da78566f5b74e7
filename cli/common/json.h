/* What the JSON views share: one object, with each item of a list on a line of its own. */
#ifndef GPUSPAN_CLI_COMMON_JSON_H
#define GPUSPAN_CLI_COMMON_JSON_H

#include <stdio.h>

#include "base/bytes.h"
#include "model/event.h"

/* Set `out`, and the rest to zero. The view opens the object, and prints its first member. */
struct gs_json {
    FILE *out;
    struct gs_bytes text;
    size_t items; /* so far, in the open list */
};

/* Closes the object. False if memory ran out on the way. */
bool gs_json_end(struct gs_json *json);

/* A list that is a further member of the object. */
void gs_json_open_list(struct gs_json *json, const char *name);
void gs_json_start_item(struct gs_json *json);
void gs_json_close_list(const struct gs_json *json);
/* All three, for a list of strings. */
void gs_json_print_strings(struct gs_json *json, const char *name, const char *const *texts,
                           size_t count);

/* `before` as it is, then `text` as a string. */
void gs_json_print_string(struct gs_json *json, const char *before, const char *text);
/* A further member, `hash`, which may be null. */
void gs_json_print_hash(struct gs_json *json, bool has_hash, uint64_t hash);
/* {"vs": "...", "fs": "..."} */
void gs_json_print_stages(struct gs_json *json, const struct gs_shader *shader);

static inline const char *gs_json_boolean(bool value)
{
    return value ? "true" : "false";
}

#endif
