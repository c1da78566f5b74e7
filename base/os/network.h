/* Hides the ports that a program opens from the rest of the machine and the network. */
#ifndef GPUSPAN_BASE_OS_NETWORK_H
#define GPUSPAN_BASE_OS_NETWORK_H

#include <stdbool.h>

/* Leaves this process only a loopback interface of its own. It must have one thread, and keeps its
 * user and group. This does not block. A failure sets errno, to ENOSPC at the system's limit. */
bool gs_private_network_enter(void);

#endif
