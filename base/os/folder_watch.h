/* Wakes a thread when a file may have appeared or gone. It misses what another machine does on a
 * network file system, and what happens at the far end of a symbolic link.
 * A watch of all zeros is closed. It belongs to the thread that arms it, and only waiting blocks.
 */
#ifndef GPUSPAN_BASE_OS_FOLDER_WATCH_H
#define GPUSPAN_BASE_OS_FOLDER_WATCH_H

#include "base/os/file.h"

/* Watches the folder of an absolute path or, while that is missing, the nearest one above it. Call
 * it again after each wait, and look for the file afterwards. False if the system refuses. */
bool gs_folder_watch_arm(struct gs_folder_watch *watch, const char *path);
void gs_folder_watch_wait(struct gs_folder_watch *watch, uint64_t timeout_ns);
void gs_folder_watch_close(struct gs_folder_watch *watch);

#endif
