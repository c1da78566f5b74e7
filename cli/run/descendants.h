/* The living processes below this one, from /proc. */
#ifndef GPUSPAN_CLI_RUN_DESCENDANTS_H
#define GPUSPAN_CLI_RUN_DESCENDANTS_H

#include <sys/types.h>

#include "base/array.h"

struct gs_descendant {
    pid_t pid;
    pid_t parent;
    char name[16];
};

typedef GS_ARRAY(struct gs_descendant) gs_descendants;

/* Replaces the list with those of now, parents first, leaving out `except`. */
void gs_descendants_list(gs_descendants *list, pid_t except);

/* Keeps only those that have a file in `folder` open. A part's name would not tell: its process
 * may number pids in a namespace of its own. */
void gs_descendants_keep_users_of(gs_descendants *list, const char *folder);

/* "game (pid 12)", "game (pid 12) and 2 more", or words for an empty list. Returns `text`. */
#define GS_DESCENDANTS_TEXT_SIZE 80
const char *gs_descendants_describe(const gs_descendants *list,
                                    char text[GS_DESCENDANTS_TEXT_SIZE]);

#endif
