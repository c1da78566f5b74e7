/* Wakes a thread when a file may have appeared or gone. It misses what another machine does on a
 * network file system, and what happens at the far end of a symbolic link. */
#ifndef GPUSPAN_WRITER_LIVE_FOLDER_WATCH_H
#define GPUSPAN_WRITER_LIVE_FOLDER_WATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros is a closed one. It belongs to the thread that arms it. */
struct gs_folder_watch {
    atomic_uint owner; /* that thread's id */
    int descriptor;
    int folder;
};

/* Watches the folder of an absolute path or, while that is missing, the nearest one above it. Call
 * it again after each wait, and look for the file afterwards. False if the system refuses. */
bool gs_folder_watch_arm(struct gs_folder_watch *watch, const char *path);
void gs_folder_watch_wait(struct gs_folder_watch *watch, uint64_t timeout_ns);
void gs_folder_watch_close(struct gs_folder_watch *watch);

#endif
