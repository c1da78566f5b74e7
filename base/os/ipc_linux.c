#include "base/os/ipc.h"

#include <fcntl.h>
#include <poll.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef int address_user(int descriptor, const struct sockaddr *address, socklen_t size);

static int bind_and_listen(int descriptor, const struct sockaddr *address, socklen_t size)
{
    return bind(descriptor, address, size) == 0 ? listen(descriptor, SOMAXCONN) : -1;
}

static int connect_despite_signals(int descriptor, const struct sockaddr *address, socklen_t size)
{
    return (int)TEMP_FAILURE_RETRY(connect(descriptor, address, size));
}

static void set_timeouts(int descriptor, uint64_t timeout_ns)
{
    const struct timeval time = {(time_t)(timeout_ns / GS_NS_PER_S),
                                 (suseconds_t)(timeout_ns % GS_NS_PER_S / GS_NS_PER_US)};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof time);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
}

/* A NULL folder stands for the network namespace. An address holds only 108 bytes, so a folder is
 * named by a descriptor. */
static int open_socket(struct gs_socket *opened, const char *folder, const char *name,
                       uint64_t timeout_ns, address_user *use)
{
    opened->descriptor = -1;
    int base = folder ? open(folder, O_PATH | O_CLOEXEC) : -1;
    if (folder && base < 0)
        return errno;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = folder ? snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s",
                                   base, name)
                        : snprintf(address.sun_path, sizeof address.sun_path, "%c%s", 0, name);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + (size_t)length);
    opened->descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int error = opened->descriptor < 0 ? errno : 0;
    if (!error) {
        set_timeouts(opened->descriptor, timeout_ns);
        error = use(opened->descriptor, (struct sockaddr *)&address, size) == 0 ? 0 : errno;
    }
    if (error) {
        gs_ipc_close(opened);
        opened->descriptor = -1;
    }
    if (folder)
        close(base);
    return error;
}

int gs_ipc_listen(struct gs_ipc_server *server, const char *folder, const char *name)
{
    int error = open_socket(&server->by_name, NULL, name, 0, bind_and_listen);
    if (error)
        return error;
    char path[GS_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    if (open_socket(&server->by_path, folder, name, 0, bind_and_listen) == 0)
        chmod(path, 0666);
    else
        gs_file_write_new(path, "", 0);
    return 0;
}

int gs_ipc_accept(const struct gs_ipc_server *server, struct gs_socket *client, uint64_t timeout_ns)
{
    struct pollfd sockets[] = {{server->by_name.descriptor, POLLIN | POLLRDHUP, 0},
                               {server->by_path.descriptor, POLLIN, 0}};
    if (poll(sockets, 2, -1) < 0)
        return errno;
    if (sockets[0].revents & ~POLLIN)
        return ECANCELED;
    client->descriptor = accept4(sockets[sockets[1].revents != 0].fd, NULL, NULL, SOCK_CLOEXEC);
    if (client->descriptor < 0)
        return errno;
    set_timeouts(client->descriptor, timeout_ns);
    return 0;
}

void gs_ipc_shut_down(const struct gs_ipc_server *server)
{
    shutdown(server->by_name.descriptor, SHUT_RDWR);
    shutdown(server->by_path.descriptor, SHUT_RDWR);
}

int gs_ipc_connect(struct gs_socket *server, const char *folder, const char *name,
                   uint64_t timeout_ns)
{
    int error = open_socket(server, NULL, name, timeout_ns, connect_despite_signals);
    return error == ECONNREFUSED
               ? open_socket(server, folder, name, timeout_ns, connect_despite_signals)
               : error;
}

struct passed_files {
    alignas(struct cmsghdr) char bytes[CMSG_SPACE(GS_MAX_PASSED_FILES * sizeof(int))];
};

int gs_ipc_send(const struct gs_socket *peer, const void *message, size_t size,
                const struct gs_file *files, size_t file_count)
{
    struct passed_files passed = {0};
    struct msghdr header = {.msg_iov = &(struct iovec){(void *)message, size}, .msg_iovlen = 1};
    if (file_count) {
        header.msg_control = passed.bytes;
        header.msg_controllen = CMSG_SPACE(file_count * sizeof(int));
        struct cmsghdr *control = CMSG_FIRSTHDR(&header);
        control->cmsg_len = CMSG_LEN(file_count * sizeof(int));
        control->cmsg_level = SOL_SOCKET;
        control->cmsg_type = SCM_RIGHTS;
        for (size_t i = 0; i < file_count && i < GS_MAX_PASSED_FILES; i++)
            memcpy(passed.bytes + CMSG_LEN(i * sizeof(int)), &files[i].descriptor, sizeof(int));
    }
    return TEMP_FAILURE_RETRY(sendmsg(peer->descriptor, &header, MSG_NOSIGNAL)) < 0 ? errno : 0;
}

int gs_ipc_receive(const struct gs_socket *peer, void *message, size_t size,
                   struct gs_file files[GS_MAX_PASSED_FILES])
{
    struct passed_files passed = {0};
    struct msghdr header = {.msg_iov = &(struct iovec){message, size},
                            .msg_iovlen = 1,
                            .msg_control = passed.bytes,
                            .msg_controllen = files ? sizeof passed.bytes : 0};
    /* A timer's signal would start the timeout again and again, so there is a deadline too. */
    struct timeval timeout = {0};
    getsockopt(peer->descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){sizeof timeout});
    uint64_t deadline_ns = gs_monotonic_ns() + (uint64_t)timeout.tv_sec * GS_NS_PER_S +
                           (uint64_t)timeout.tv_usec * GS_NS_PER_US;
    ssize_t length;
    do
        length = recvmsg(peer->descriptor, &header, MSG_CMSG_CLOEXEC | MSG_TRUNC);
    while (length < 0 && errno == EINTR && gs_monotonic_ns() < deadline_ns);
    int error = length < 0 ? errno : (size_t)length != size ? EPROTO : 0;

    const struct cmsghdr *control = length < 0 ? NULL : CMSG_FIRSTHDR(&header);
    size_t count = control && control->cmsg_type == SCM_RIGHTS
                       ? (control->cmsg_len - CMSG_LEN(0)) / sizeof(int)
                       : 0;
    for (size_t i = 0; files && i < GS_MAX_PASSED_FILES; i++) {
        int descriptor = -1;
        if (i < count)
            memcpy(&descriptor, CMSG_DATA(control) + i * sizeof(int), sizeof(int));
        gs_file_adopt(&files[i], descriptor);
    }
    return error;
}

void gs_ipc_close(const struct gs_socket *peer)
{
    if (peer->descriptor >= 0)
        close(peer->descriptor);
}

/* The text is the name of an empty file in memory, which shows among the process's descriptors. */
#define PUBLISHED "gpuspan="

void gs_ipc_publish(const char *text)
{
    char name[200];
    (void)snprintf(name, sizeof name, PUBLISHED "%s", text);
    memfd_create(name, MFD_CLOEXEC);
}

bool gs_ipc_read_published(uint32_t pid, char *text, size_t size)
{
    static const char start[] = "/memfd:" PUBLISHED;
    char path[256];
    (void)snprintf(path, sizeof path, "/proc/%u/fd", (unsigned)pid);
    struct gs_path_list links;
    gs_folder_list(path, NULL, &links);
    bool is_found = false;
    for (size_t i = 0; i < links.count && !is_found; i++) {
        memset(path, 0, sizeof path);
        is_found = readlink(links.items[i], path, sizeof path - 1) > 0 &&
                   strncmp(path, start, strlen(start)) == 0;
    }
    gs_path_list_finish(&links);
    const char *found = path + strlen(start);
    if (is_found)
        (void)snprintf(text, size, "%.*s", (int)strcspn(found, " "), found);
    return is_found;
}

/* A lock belongs to one opening of a file, and a mapping keeps that opening alive. So the lent
 * file is a second opening, whose lock goes only with the borrower's address space. */
int gs_shared_memory_create(size_t size, struct gs_file *own, struct gs_file *lent)
{
    int error = gs_file_adopt(own, memfd_create("gpuspan", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (error)
        return error;
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", own->descriptor);
    bool is_sized =
        ftruncate(own->descriptor, (off_t)size) == 0 &&
        fcntl(own->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    error = is_sized ? gs_file_adopt(lent, open(path, O_RDWR | O_CLOEXEC)) : errno;
    if (!error && flock(lent->descriptor, LOCK_SH | LOCK_NB) != 0) {
        error = errno;
        gs_file_close(lent);
    }
    if (error)
        gs_file_close(own);
    return error;
}

void *gs_shared_memory_map(const struct gs_file *file, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    /* A core dump would fill in every page. */
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

void gs_shared_memory_unmap(void *memory, size_t size)
{
    munmap(memory, size);
}

bool gs_shared_memory_is_lent(const struct gs_file *own)
{
    return flock(own->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}
