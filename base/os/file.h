/* Files and folders, as far as a traced process needs them.
 * Any of these functions may block on the disk and change errno. Any thread may call them, but two
 * must not share an object. A result of type int is 0 or an errno. */
#ifndef GPUSPAN_BASE_OS_FILE_H
#define GPUSPAN_BASE_OS_FILE_H

#include "base/os/system.h"
#include "base/os/types_linux.h"

#define GS_PATH_SIZE 4096

struct gs_path_info {
    bool is_file;
    bool is_folder;
    uint64_t size; /* This is 0 for all but a regular file. */
    uint64_t modified_ns;
    struct gs_file_id id;
};

/* Follows links. If nothing is there, it returns false, sets errno and fills `info` with zeros. */
bool gs_path_get_info(const char *path, struct gs_path_info *info);
bool gs_path_exists(const char *path);
/* Whether it is a device, a pipe, a socket, or a name of a descriptor, such as /dev/stdout. */
bool gs_path_is_special(const char *path);
bool gs_file_id_equals(struct gs_file_id one, struct gs_file_id other);
/* Writes the absolute path without links. Returns false, with errno set, if nothing is there. */
bool gs_path_resolve(const char *path, char resolved[GS_PATH_SIZE]);
/* Ties a relative path to the present working directory, which the program may leave. */
void gs_path_make_absolute(char path[GS_PATH_SIZE]);
/* Gives a file a second name. */
int gs_path_link(const char *existing, const char *path);
/* Creates the folders that lead to `path`, where they are missing and that is allowed. */
void gs_path_make_parents(const char *path);

struct gs_path_list {
    char **items;
    size_t count;
};

/* Lists the paths in a folder whose names `accept` takes, with numbers in the order of their
 * values. A NULL `accept` takes all but "." and "..". Free the list with gs_path_list_finish. */
int gs_folder_list(const char *folder, bool (*accept)(const char *name), struct gs_path_list *list);
/* Lists the paths that match a shell pattern, in order. Free the list likewise. */
void gs_path_glob(const char *pattern, struct gs_path_list *list);
/* Takes out devices and pipes: opening one that is merely in a folder could block for ever. */
void gs_path_list_drop_special(struct gs_path_list *list);
void gs_path_list_finish(struct gs_path_list *list);

/* Creates a file for writing, or fails with EEXIST. While it is open it has a shared lock, which
 * tells other processes that it is in use. After a failure, `file` counts as closed. */
int gs_file_create(struct gs_file *file, const char *path);
/* Opens a file that exists, in the same way. */
int gs_file_open(struct gs_file *file, const char *path);
/* For base/os alone: takes over a descriptor, or the -1 of a call that has set errno. */
int gs_file_adopt(struct gs_file *file, int descriptor);
/* A traced program may close our descriptor and reuse its number. This opens the file again if that
 * has happened. If the file was removed or replaced, it closes it and returns ENOENT. */
int gs_file_revalidate(struct gs_file *file, const char *path);
bool gs_file_is_open(const struct gs_file *file);
struct gs_file_id gs_file_get_id(const struct gs_file *file);
/* Adds to *written the number of bytes that were written, which may be fewer than `size`. */
int gs_file_write_at(const struct gs_file *file, uint64_t offset, const void *data, size_t size,
                     size_t *written);
int gs_file_truncate(const struct gs_file *file, uint64_t size);
/* Closes the descriptor, unless its number now stands for another file. */
void gs_file_close(struct gs_file *file);

/* These two write everything, and raise no signal for a closed pipe or a file size limit. */
int gs_file_write_new(const char *path, const void *data, size_t size);
void gs_write_to_stderr(const void *data, size_t size);

struct gs_mapped_file {
    char *bytes;
    size_t size;
};

/* Maps a regular file that is not empty, or returns false and leaves zeros. Other processes see
 * what is written to a writable mapping. Undo it with gs_mapped_file_finish. */
bool gs_mapped_file_init(struct gs_mapped_file *file, const char *path, bool is_writable);
void gs_mapped_file_finish(struct gs_mapped_file *file);

#endif
