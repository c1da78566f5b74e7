#include "base/os/folder_watch.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/os/thread.h"

#define CHANGES (IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR)

/* The program may close our descriptor, and open another under its number. All inotify instances
 * share one inode, so ours is told by its owner, to whom no signal goes without O_ASYNC. */
static bool is_open(const struct gs_folder_watch *watch)
{
    struct f_owner_ex owner;
    return watch->owner && fcntl(watch->descriptor, F_GETOWN_EX, &owner) == 0 &&
           owner.type == F_OWNER_TID && (unsigned)owner.pid == watch->owner;
}

static bool open_watch(struct gs_folder_watch *watch)
{
    watch->owner = 0;
    watch->folder = -1;
    watch->descriptor = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watch->descriptor < 0)
        return false;
    const struct f_owner_ex owner = {F_OWNER_TID, (pid_t)gs_thread_id()};
    if (fcntl(watch->descriptor, F_SETOWN_EX, &owner) == 0)
        watch->owner = (unsigned)owner.pid;
    else
        close(watch->descriptor);
    return watch->owner != 0;
}

static int watch_nearest_folder(int descriptor, const char *path)
{
    char folder[GS_PATH_SIZE];
    (void)snprintf(folder, sizeof folder, "%s", path);
    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        slash[1] = '\0';
        int watched = inotify_add_watch(descriptor, folder, CHANGES);
        if (watched >= 0 || (errno != ENOENT && errno != ENOTDIR))
            return watched;
    }
    return -1;
}

bool gs_folder_watch_arm(struct gs_folder_watch *watch, const char *path)
{
    if (!is_open(watch) && !open_watch(watch))
        return false;
    /* A nearer folder may have been made just before this one was watched. */
    for (int folder; (folder = watch_nearest_folder(watch->descriptor, path)) != watch->folder;) {
        if (watch->folder >= 0)
            inotify_rm_watch(watch->descriptor, watch->folder);
        watch->folder = folder;
    }
    return watch->folder >= 0;
}

void gs_folder_watch_wait(struct gs_folder_watch *watch, uint64_t timeout_ns)
{
    char changes[4096];
    struct pollfd wanted = {.fd = watch->descriptor, .events = POLLIN};
    if (poll(&wanted, 1, (int)(timeout_ns / GS_NS_PER_MS)) > 0 && is_open(watch))
        (void)!read(watch->descriptor, changes, sizeof changes);
}

void gs_folder_watch_close(struct gs_folder_watch *watch)
{
    bool was_open = is_open(watch);
    watch->owner = 0;
    if (was_open)
        close(watch->descriptor);
}
