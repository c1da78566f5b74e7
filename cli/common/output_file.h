/* A file that appears whole or not at all, and replaces another only if the user said so.
 * Whatever returns false has said why. */
#ifndef GPUSPAN_CLI_COMMON_OUTPUT_FILE_H
#define GPUSPAN_CLI_COMMON_OUTPUT_FILE_H

#include "model/options.h"

struct gs_output_file {
    char path[GS_PATH_SIZE];
    bool replaces;
};

/* True for an errno of 0. */
bool gs_output_file_check_error(const struct gs_output_file *file, int error);

/* Refuses what is in the way. Where that is a link to a file, `path` becomes the file's. */
bool gs_output_file_check(struct gs_output_file *file);
/* Moves a finished file of the same file system to `path`. */
bool gs_output_file_publish(const struct gs_output_file *file, const char *finished);

/* The file under a temporary name, which no command takes for a part. */
struct gs_output_draft {
    char path[GS_PATH_SIZE + 32];
    int descriptor;
};

/* In `folder`, or beside the file if that is NULL. */
bool gs_output_draft_open(struct gs_output_draft *draft, const struct gs_output_file *file,
                          const char *folder);
/* Publishes it if `is_whole`, else removes it. True if it is in place. */
bool gs_output_draft_close(struct gs_output_draft *draft, const struct gs_output_file *file,
                           bool is_whole);

#endif
