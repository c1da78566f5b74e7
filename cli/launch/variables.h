/* Values for variables: search paths and absolute paths. A false gs_emit*() has said why. */
#ifndef GPUSPAN_CLI_LAUNCH_VARIABLES_H
#define GPUSPAN_CLI_LAUNCH_VARIABLES_H

#include "model/options.h"

/* `value` is NULL for a variable that must not be set. False, with errno, on failure. */
typedef bool gs_variable_sink(const char *name, const char *value);

/* A gs_variable_sink that changes this process's environment. */
bool gs_launch_set_variable(const char *name, const char *value);

/* NULL for a variable that is unset or empty. */
const char *gs_variable(const char *name);

bool gs_emit(gs_variable_sink *sink, const char *name, const char *value);
/* `ours`, then `others`, which may be NULL. */
bool gs_emit_list(gs_variable_sink *sink, const char *name, const char *ours, const char *separator,
                  const char *others);
/* The installed `place`, then what the variable holds, or else `default_list`. */
bool gs_emit_search_path(gs_variable_sink *sink, const char *name, const char *place,
                         const char *default_list);
/* Made absolute, since the program may change its working directory. */
bool gs_emit_path(gs_variable_sink *sink, const char *name, const char *path, bool is_pattern);

/* The installed `place`, if a search path can hold it. False after a message. */
bool gs_find_for_list(const char *place, char path[GS_PATH_SIZE]);

#endif
