/* At the end of the process, this drains the main trace's GPU work and then finishes every trace.
 * That blocks the exiting thread for a bounded time. Any thread may add a drain. */
#ifndef GPUSPAN_WRITER_EXIT_H
#define GPUSPAN_WRITER_EXIT_H

/* Handlers run newest first, so this one runs before all that a driver has added so far. */
void gs_exit_add_drain(void);

#endif
