/* Gives each traced process its part and its journal, and finishes the part when the process is
 * gone. A thread of its own answers the processes. Only the main thread may call these functions,
 * and they block on the disk. There is one server, which is never freed. */
#ifndef GPUSPAN_CLI_RUN_SERVER_H
#define GPUSPAN_CLI_RUN_SERVER_H

#include <stdbool.h>
#include <stddef.h>

/* Starts to listen, and sets the variable that leads processes here. If that fails, processes
 * create their parts themselves, as they do without a launcher. */
void gs_server_open(const char *folder, const char *ending);
/* Starts the thread. Call it after the last fork. */
void gs_server_start(void);
/* Finishes the parts of the processes that have ended, and returns how many are still alive. */
size_t gs_server_finish_ended(void);
/* Does that a last time. A process that comes later is told that the run is over. */
void gs_server_close(void);

#endif
