/* Keeps secrets out of traces and reports, which people share. The manual's "Sharing a trace" lists
 * what counts as one. Any thread may call these functions. They neither allocate nor block, and
 * their time is linear in the text's length. */
#ifndef GPUSPAN_MODEL_MASKING_H
#define GPUSPAN_MODEL_MASKING_H

#include <stdbool.h>
#include <stddef.h>

#include "base/hash.h"

/* What is kept of a command line. */
enum gs_command_line {
    GS_COMMAND_LINE_MASKED,
    GS_COMMAND_LINE_FULL,
    GS_COMMAND_LINE_NONE,
};

/* In a process record, this argument says that the user asked for the full command line. */
#define GS_ARG_UNMASKED "unmasked"

struct gs_command_text {
    /* It is either a line for a shell, or arguments with a zero between each two. */
    const char *bytes;
    size_t length;
    bool is_cut; /* Then whatever could be the start of a secret at its end counts as one. */
};

/* Writes one terminated line, cut to `size`, which is at least 1. Each secret becomes "***". */
void gs_mask_command(struct gs_command_text command, enum gs_command_line kept, char *line,
                     size_t size);

/* Writes this program's name likewise, since it may have put its command line into its title. */
void gs_mask_program_name(char *name, size_t size);

/* Returns `boot`, unless that is a kernel's boot id. Then it writes a hash, and returns that. */
const char *gs_mask_boot_id(const char *boot, char hash[GS_HASH_TEXT_SIZE]);

#endif
