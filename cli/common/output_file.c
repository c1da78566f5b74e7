#include "cli/common/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/system.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "model/output_path.h"

bool gs_output_file_check_error(const struct gs_output_file *file, int error)
{
    if (error != 0)
        gs_say("can't write %s: %s", file->path, gs_output_error_text(error));
    return error == 0;
}

/* The file is put in place by renaming, which must never replace a device, a pipe or a link. */
bool gs_output_file_check(struct gs_output_file *file)
{
    struct stat status;
    if (!gs_path_is_taken(file->path))
        return true;
    if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode)) {
        gs_say("can't write %s: it exists and is not a regular file", file->path);
        return false;
    }
    if (!file->replaces) {
        gs_say("%s exists: choose another name, or replace it with --force", file->path);
        return false;
    }
    char target[GS_PATH_SIZE];
    if (lstat(file->path, &status) != 0 || !S_ISLNK(status.st_mode))
        return true;
    if (!realpath(file->path, target))
        return gs_output_file_check_error(file, errno);
    memcpy(file->path, target, sizeof target);
    return true;
}

bool gs_output_file_publish(const struct gs_output_file *file, const char *finished)
{
    if (!file->replaces && gs_path_is_taken(file->path)) {
        gs_say("can't write %s: something else created it during the run", file->path);
        return false;
    }
    return gs_output_file_check_error(file, rename(finished, file->path) == 0 ? 0 : errno);
}

bool gs_output_draft_open(struct gs_output_draft *draft, const struct gs_output_file *file,
                          const char *folder)
{
    const char *slash = strrchr(file->path, '/');
    size_t length = folder ? strlen(folder) : slash ? (size_t)(slash + 1 - file->path) : 0;
    snprintf(draft->path, sizeof draft->path, "%.*s%sgpuspan-%016" PRIx64 ".tmp", (int)length,
             folder ? folder : file->path, folder ? "/" : "", gs_random());
    /* What replaces a private file is private too. */
    struct stat old;
    mode_t mode = stat(file->path, &old) == 0 ? old.st_mode & 0666 : 0666;
    draft->descriptor = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return gs_output_file_check_error(file, draft->descriptor < 0 ? errno : 0);
}

bool gs_output_draft_close(struct gs_output_draft *draft, const struct gs_output_file *file,
                           bool is_whole)
{
    /* The old file may be the only other copy. */
    if (is_whole && gs_path_is_taken(file->path) && fsync(draft->descriptor) != 0)
        is_whole = gs_output_file_check_error(file, errno);
    if (close(draft->descriptor) != 0 && is_whole)
        is_whole = gs_output_file_check_error(file, errno);
    if (is_whole && gs_output_file_publish(file, draft->path))
        return true;
    unlink(draft->path);
    return false;
}
