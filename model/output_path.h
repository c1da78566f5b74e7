/* From the --output pattern to a file that is ours alone. Any thread may call these functions.
 * Only gs_output_path_create blocks, on the disk, and its caller closes the file. */
#ifndef GPUSPAN_MODEL_OUTPUT_PATH_H
#define GPUSPAN_MODEL_OUTPUT_PATH_H

#include "base/os/file.h"

/* Replaces %p (pid), %n (program), %h (host), %r (rank, 0 if none is set) and %%. In what is put
 * in, characters other than letters, digits and "._+-" become '_'. Returns false for any other '%',
 * or a result that is too long. */
bool gs_output_path_expand(const char *pattern, uint32_t pid, const char *program,
                           char path[GS_PATH_SIZE]);

/* Upper and lower case count as the same. */
bool gs_path_ends_with(const char *path, const char *ending);
/* Whether it names one of Mesa's formats, which only the command line writes. */
bool gs_path_names_utrace(const char *path);

/* This ends the name of the folder in which each process under 'gpuspan run' writes its part. */
#define GS_PARTS_ENDING ".parts"
bool gs_path_names_part(const char *path);

/* In a pattern, this tells the files of a job's ranks apart. */
#define GS_RANK_TAG ".rank%r"

/* Returns the rank that Open MPI, Slurm or torchrun gave this process, or NULL. */
const char *gs_output_rank(void);

/* Says why a trace could not be created or written, given errno: "no such folder", "disk full". */
const char *gs_output_error_text(int error);

/* Creates `path`. If that is taken, it adds the pid to the name, logs that, and leaves the new name
 * in `path`. Returns 0 or an errno, which is ESPIPE for a device or a pipe. */
int gs_output_path_create(struct gs_file *file, char path[GS_PATH_SIZE]);

#endif
