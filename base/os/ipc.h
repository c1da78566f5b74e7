/* Messages, open files and memory that pass between the processes of one machine.
 * Any thread may call these functions, and they raise no signal. A result of type int is 0 or an
 * errno. The caller closes each socket and file that it gets. */
#ifndef GPUSPAN_BASE_OS_IPC_H
#define GPUSPAN_BASE_OS_IPC_H

#include "base/os/file.h"

#define GS_MAX_PASSED_FILES 2

/* A server has a name in the network namespace, which needs no access to files, and the same name
 * in a folder, for clients in another network namespace. Any user may connect to either. A folder
 * that can't hold a socket gets an empty file of that name. */
struct gs_ipc_server {
    struct gs_socket by_name;
    struct gs_socket by_path;
};

int gs_ipc_listen(struct gs_ipc_server *server, const char *folder, const char *name);
/* Blocks until a client comes. It fails with ECANCELED once the server is shut down. */
int gs_ipc_accept(const struct gs_ipc_server *server, struct gs_socket *client,
                  uint64_t timeout_ns);
/* Refuses further clients, and wakes a thread that waits for one. */
void gs_ipc_shut_down(const struct gs_ipc_server *server);

/* Here and in gs_ipc_accept, the timeout limits each later step of the connection. */
int gs_ipc_connect(struct gs_socket *server, const char *folder, const char *name,
                   uint64_t timeout_ns);
int gs_ipc_send(const struct gs_socket *peer, const void *message, size_t size,
                const struct gs_file *files, size_t file_count);
/* A message of another size is refused. Files that did not come are closed ones. With a NULL
 * `files`, any that came are dropped. */
int gs_ipc_receive(const struct gs_socket *peer, void *message, size_t size,
                   struct gs_file files[GS_MAX_PASSED_FILES]);
void gs_ipc_close(const struct gs_socket *peer);

/* Shows a short text without blanks, for as long as this process lives, to the processes that may
 * also read its environment. */
void gs_ipc_publish(const char *text);
/* Reads the text that a process has published, or returns false. */
bool gs_ipc_read_published(uint32_t pid, char *text, size_t size);

/* Creates zeroed memory of a fixed size, whose pages cost nothing until they are used. The creator
 * keeps `own`, and passes `lent` to another process. */
int gs_shared_memory_create(size_t size, struct gs_file *own, struct gs_file *lent);
/* Returns NULL on failure. The mapping outlives the file, and a forked child does not get it. */
void *gs_shared_memory_map(const struct gs_file *file, size_t size);
void gs_shared_memory_unmap(void *memory, size_t size);
/* Returns whether the lent file is still open or mapped anywhere. That ends when the borrower
 * exits, is killed or calls exec, but not when it closes its descriptors. */
bool gs_shared_memory_is_lent(const struct gs_file *own);

#endif
