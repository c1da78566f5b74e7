#include "base/os/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A program that closes our descriptor gets low numbers for its own files next. From 64 on, the
 * kernel would have to grow the table, which holds up a program with threads. */
#define HIGH_DESCRIPTOR 48

static struct gs_file_id id_of(const struct stat *status)
{
    return (struct gs_file_id){status->st_dev, status->st_ino};
}

bool gs_path_get_info(const char *path, struct gs_path_info *info)
{
    struct stat status;
    *info = (struct gs_path_info){0};
    if (stat(path, &status) != 0)
        return false;
    info->is_file = S_ISREG(status.st_mode);
    info->is_folder = S_ISDIR(status.st_mode);
    info->size = info->is_file ? (uint64_t)status.st_size : 0;
    info->modified_ns =
        (uint64_t)status.st_mtim.tv_sec * GS_NS_PER_S + (uint64_t)status.st_mtim.tv_nsec;
    info->id = id_of(&status);
    return true;
}

bool gs_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool gs_path_is_special(const char *path)
{
    static const char descriptors[] = "/proc/self/fd/";
    char target[sizeof descriptors] = "";
    struct gs_path_info info;
    return (gs_path_get_info(path, &info) && !info.is_file && !info.is_folder) ||
           (readlink(path, target, sizeof target - 1) > 0 && strcmp(target, descriptors) == 0);
}

bool gs_file_id_equals(struct gs_file_id one, struct gs_file_id other)
{
    return one.device == other.device && one.inode == other.inode;
}

bool gs_path_resolve(const char *path, char resolved[GS_PATH_SIZE])
{
    return realpath(path, resolved) != NULL;
}

void gs_path_make_absolute(char path[GS_PATH_SIZE])
{
    char folder[GS_PATH_SIZE];
    char whole[GS_PATH_SIZE];
    if (path[0] && path[0] != '/' && getcwd(folder, sizeof folder) &&
        snprintf(whole, sizeof whole, "%s/%s", folder, path) < GS_PATH_SIZE)
        memcpy(path, whole, sizeof whole);
}

int gs_path_link(const char *existing, const char *path)
{
    return link(existing, path) == 0 ? 0 : errno;
}

void gs_path_make_parents(const char *path)
{
    char folder[GS_PATH_SIZE];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
}

int gs_folder_list(const char *folder, bool (*accept)(const char *name), struct gs_path_list *list)
{
    *list = (struct gs_path_list){0};
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return errno;
    list->items = calloc((size_t)count + 1, sizeof *list->items);
    int error = list->items ? 0 : ENOMEM;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (list->items && !error && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            (!accept || accept(name))) {
            error = asprintf(&list->items[list->count], "%s/%s", folder, name) < 0 ? ENOMEM : 0;
            list->count += !error;
        }
        free(entries[i]);
    }
    free(entries);
    if (error)
        gs_path_list_finish(list);
    return error;
}

void gs_path_glob(const char *pattern, struct gs_path_list *list)
{
    glob_t found = {0};
    *list = (struct gs_path_list){0};
    if (glob(pattern, 0, NULL, &found) == 0)
        list->items = calloc(found.gl_pathc, sizeof *list->items);
    for (size_t i = 0; list->items && i < found.gl_pathc; i++)
        if ((list->items[list->count] = strdup(found.gl_pathv[i])))
            list->count++;
    globfree(&found);
}

void gs_path_list_drop_special(struct gs_path_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (gs_path_is_special(list->items[i]))
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

void gs_path_list_finish(struct gs_path_list *list)
{
    for (size_t i = 0; list->items && i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct gs_path_list){0};
}

static int move_up(int opened)
{
    if (opened < 0)
        return -1;
    int descriptor = fcntl(opened, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    /* In a program that has closed stdout, its prints would land in the trace. */
    if (descriptor < 0 && opened > STDERR_FILENO)
        return opened;
    close(opened);
    return descriptor;
}

static int open_for_writing(const char *path, int flags)
{
    int descriptor = move_up(open(path, O_WRONLY | O_CLOEXEC | flags, 0666));
    if (descriptor >= 0)
        flock(descriptor, LOCK_SH | LOCK_NB);
    return descriptor;
}

static int identify(struct gs_file *file, int descriptor)
{
    struct stat status;
    file->descriptor = descriptor;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return errno;
    file->id = id_of(&status);
    return 0;
}

int gs_file_create(struct gs_file *file, const char *path)
{
    return identify(file, open_for_writing(path, O_CREAT | O_EXCL));
}

int gs_file_open(struct gs_file *file, const char *path)
{
    return identify(file, open_for_writing(path, 0));
}

int gs_file_adopt(struct gs_file *file, int descriptor)
{
    return identify(file, move_up(descriptor));
}

static bool is_open(const struct gs_file *file, struct stat *status)
{
    return fstat(file->descriptor, status) == 0 && gs_file_id_equals(id_of(status), file->id);
}

int gs_file_revalidate(struct gs_file *file, const char *path)
{
    struct stat status;
    if (is_open(file, &status)) {
        /* Some network file systems count no links at all. */
        if (status.st_nlink > 0 || gs_path_exists(path))
            return 0;
    } else {
        file->descriptor = open_for_writing(path, 0);
        if (file->descriptor < 0)
            return errno;
        if (is_open(file, &status))
            return 0;
    }
    close(file->descriptor);
    file->descriptor = -1;
    return ENOENT;
}

bool gs_file_is_open(const struct gs_file *file)
{
    struct stat status;
    return is_open(file, &status);
}

struct gs_file_id gs_file_get_id(const struct gs_file *file)
{
    return file->id;
}

int gs_file_write_at(const struct gs_file *file, uint64_t offset, const void *data, size_t size,
                     size_t *written)
{
    ssize_t count = pwrite(file->descriptor, data, size, (off_t)offset);
    if (count < 0)
        return errno;
    *written += (size_t)count;
    return 0;
}

int gs_file_truncate(const struct gs_file *file, uint64_t size)
{
    return ftruncate(file->descriptor, (off_t)size) == 0 ? 0 : errno;
}

void gs_file_close(struct gs_file *file)
{
    struct stat status;
    if (is_open(file, &status))
        close(file->descriptor);
    file->descriptor = -1;
}

static int write_without_signals(int descriptor, const void *data, size_t size)
{
    sigset_t raised;
    sigset_t before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);

    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int gs_file_write_new(const char *path, const void *data, size_t size)
{
    int descriptor = open_for_writing(path, O_CREAT | O_EXCL);
    if (descriptor < 0)
        return errno;
    int error = write_without_signals(descriptor, data, size);
    close(descriptor);
    if (error)
        unlink(path);
    return error;
}

void gs_write_to_stderr(const void *data, size_t size)
{
    write_without_signals(STDERR_FILENO, data, size);
}

bool gs_mapped_file_init(struct gs_mapped_file *file, const char *path, bool is_writable)
{
    *file = (struct gs_mapped_file){0};
    /* Even opening a pipe or a device has effects. */
    struct gs_path_info info;
    gs_path_get_info(path, &info);
    int descriptor = info.is_file ? open(path, (is_writable ? O_RDWR : O_RDONLY) | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    void *bytes = mmap(NULL, (size_t)info.size, is_writable ? PROT_READ | PROT_WRITE : PROT_READ,
                       is_writable ? MAP_SHARED : MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes != MAP_FAILED)
        *file = (struct gs_mapped_file){bytes, (size_t)info.size};
    return bytes != MAP_FAILED;
}

void gs_mapped_file_finish(struct gs_mapped_file *file)
{
    if (file->bytes)
        munmap(file->bytes, file->size);
    *file = (struct gs_mapped_file){0};
}
