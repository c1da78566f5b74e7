/* What the opaque types of this folder hold on Linux. Only this folder may look inside them. */
#ifndef GPUSPAN_BASE_OS_TYPES_LINUX_H
#define GPUSPAN_BASE_OS_TYPES_LINUX_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct gs_mutex {
    pthread_mutex_t native;
};

struct gs_condition {
    pthread_cond_t native;
};

struct gs_once {
    pthread_once_t native;
};

struct gs_thread_key {
    pthread_key_t native;
    bool exists;
};

struct gs_file_id {
    uint64_t device;
    uint64_t inode;
};

struct gs_file {
    int descriptor;
    struct gs_file_id id;
};

struct gs_socket {
    int descriptor;
};

struct gs_folder_watch {
    atomic_uint owner; /* The id of the thread that armed it. */
    int descriptor;
    int folder;
};

struct gs_native_child {
    int pid;
    int channel;
    int on_stop;
    uint64_t timeout_ns;
};

// clang-format off
#define GS_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define GS_RECURSIVE_MUTEX_INIT {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}
#define GS_ONCE_INIT {PTHREAD_ONCE_INIT}
// clang-format on

#endif
