/* What the libraries need of the system beyond C11 and POSIX threads. All of it keeps errno. */
#ifndef GPUSPAN_WRITER_OS_H
#define GPUSPAN_WRITER_OS_H

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_CACHE_LINE 64

#define GS_NS_PER_US UINT64_C(1000)
#define GS_NS_PER_MS UINT64_C(1000000)
#define GS_NS_PER_S UINT64_C(1000000000)

/* CLOCK_BOOTTIME, the clock of every event. */
uint64_t gs_now_ns(void);
uint64_t gs_wall_clock_ns(void);
/* When this process started, to 10 ms; now, if the system doesn't say. */
uint64_t gs_process_start_ns(void);

uint32_t gs_process_id(void);
uint32_t gs_thread_id(void);
uint64_t gs_random(void);
const char *gs_program_name(void);
/* Each gives a terminated text, cut to `size`, and empty if unknown. */
void gs_thread_name(char *name, size_t size);
void gs_host_name(char *name, size_t size);
void gs_boot_id(char *id, size_t size); /* the same for as long as gs_now_ns() counts on */
void gs_command_line(char *line, size_t size);

/* Starts a detached thread that blocks all signals but those that a fault raises. */
bool gs_thread_start(const char *name, void *(*run)(void *), void *argument);
/* Runs `run` on such a thread, and waits for it no longer than timeout_ns. False if it isn't done.
 */
bool gs_thread_run_bounded(void *(*run)(void *), void *argument, uint64_t timeout_ns);

/* Where one of our threads may run. Zero but for `thread`, it is wherever it could before. */
struct gs_thread_place {
    pthread_t thread;
    bool is_tied;
    int core;
    cpu_set_t cores_before;
};

/* Ties the thread to the core that the caller is on, if the system allows. */
void gs_thread_tie_here(struct gs_thread_place *place);
void gs_thread_untie(struct gs_thread_place *place);

/* If this is the main thread, has it call `function` first of all when it calls exit or returns:
 * before any atexit handler or C++ static destructor. Only the first such call counts. */
void gs_before_main_thread_exits(void (*function)(void));

/* Keeps the library that holds this address loaded for good. */
void gs_pin_library_at(const void *address);

void gs_sleep(uint64_t duration_ns);

/* False if it timed out. */
bool gs_mutex_lock_within(pthread_mutex_t *lock, uint64_t timeout_ns);

void gs_condition_init(pthread_cond_t *condition);
/* False if it timed out. */
bool gs_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t timeout_ns);

/* Writes all of it, and raises no SIGPIPE or SIGXFSZ in the program. Returns 0 or an errno. */
int gs_write_quietly(int descriptor, const void *data, size_t size);

/* One line on stderr. Control characters in it are replaced. */
__attribute__((format(printf, 1, 2))) void gs_warn(const char *format, ...);

/* Makes the call the first time that this line is reached. */
#define GS_ONCE(call)                                  \
    do {                                               \
        static atomic_flag is_done = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&is_done))       \
            (call);                                    \
    } while (0)

#define GS_WARN_ONCE(...) GS_ONCE(gs_warn(__VA_ARGS__))

/* For memory that another core had last, and that this one will soon write. */
static inline void gs_prefetch(const void *start, size_t size)
{
    for (size_t at = 0; start && at < size; at += GS_CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 1);
}

static inline void gs_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Gives errno its present value back at the end of the enclosing block. */
#define GS_KEEP_ERRNO \
    __attribute__((cleanup(gs_restore_errno), unused)) const int kept_errno = errno

#endif
