/* Small chores with files and their names. */
#ifndef GPUSPAN_CLI_COMMON_PATHS_H
#define GPUSPAN_CLI_COMMON_PATHS_H

#include <stdbool.h>

/* A link that leads nowhere counts. */
bool gs_path_is_taken(const char *path);

/* As far as it can, and without following links. */
void gs_remove_tree(const char *folder);

/* The pattern for --output that names `path`. It may be twice as long. */
void gs_pattern_of_path(const char *path, char *pattern);

#endif
