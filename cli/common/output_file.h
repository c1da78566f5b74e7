/* A file that appears whole or not at all, and replaces another only if the user said so, and the
 * formats in which the command writes a trace. Only the main thread may call these functions. They
 * block on the disk, and whatever returns false has printed why. */
#ifndef GPUSPAN_CLI_COMMON_OUTPUT_FILE_H
#define GPUSPAN_CLI_COMMON_OUTPUT_FILE_H

#include "base/os/filesystem.h"
#include "model/format/encoder.h"

enum gs_utrace_format {
    GS_UTRACE_JSON,
    GS_UTRACE_CSV,
};

struct gs_output_format {
    bool is_utrace;
    enum gs_utrace_format utrace;
    enum gs_format encoding; /* With is_utrace, this is Perfetto's. */
    bool is_gzipped;
    bool compresses_packets; /* This is Perfetto's own compression. */
    bool is_object;          /* This is Chrome's {"traceEvents": [...]}. */
};

/* It goes by the ending: .json, .utrace.json, .utrace.csv or else Perfetto's, and then .gz. */
struct gs_output_format gs_output_format_of(const char *path);

/* Returns whether a traced process can write it itself. */
static inline bool gs_output_format_is_plain(const struct gs_output_format *format)
{
    return !format->is_utrace && !format->is_gzipped && !format->compresses_packets &&
           !format->is_object;
}

struct gs_output_file {
    char path[GS_PATH_SIZE];
    bool replaces;
};

/* Returns true for an errno of 0. */
bool gs_output_file_check_error(const struct gs_output_file *file, int error);
/* Refuses what is in the way. Where that is a link to a file, `path` becomes the file's. */
bool gs_output_file_check(struct gs_output_file *file);
/* Moves a finished file of the same file system to `path`, with the rights of any that it replaces.
 */
bool gs_output_file_publish(const struct gs_output_file *file, const char *finished);

/* The file under a temporary name, which no command takes for a part. */
struct gs_output_draft {
    char path[GS_PATH_SIZE + 32];
    FILE *stream;
};

/* Opens it in `folder`. If that succeeds, the caller must close it. */
bool gs_output_draft_open(struct gs_output_draft *draft, const struct gs_output_file *file,
                          const char *folder);
/* Publishes it if `is_whole`, and else removes it. Returns whether it is in place. */
bool gs_output_draft_close(struct gs_output_draft *draft, const struct gs_output_file *file,
                           bool is_whole);

#endif
