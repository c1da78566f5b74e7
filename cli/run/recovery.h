/* Finishes the part of a process that is gone, from its journal.
 * Any thread may call these functions, each for a part of its own. They block on the disk. */
#ifndef GPUSPAN_CLI_RUN_RECOVERY_H
#define GPUSPAN_CLI_RUN_RECOVERY_H

#include "model/launcher.h"

struct gs_served_part {
    char path[GS_PATH_SIZE];
    uint32_t pid;
    char program[256];
    bool has_history;
    struct gs_file memory; /* It is closed if there is no journal, or once the part is finished. */
};

/* Writes the events that the part lacks, counts the work that was still under way, and ends it. */
void gs_recover_part(const struct gs_served_part *part);
/* Fills an empty part with the reason why its process was not traced, and leaves it incomplete. */
void gs_explain_untraced_part(const struct gs_served_part *part, const char *reason);

#endif
