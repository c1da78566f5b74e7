/* Clocks, and facts about this process and its machine.
 * Any thread may call these functions. They keep errno, and only gs_sleep blocks. */
#ifndef GPUSPAN_BASE_OS_SYSTEM_H
#define GPUSPAN_BASE_OS_SYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_NS_PER_US UINT64_C(1000)
#define GS_NS_PER_MS UINT64_C(1000000)
#define GS_NS_PER_S UINT64_C(1000000000)

/* Reads the clock of every event, which is CLOCK_BOOTTIME on Linux. */
uint64_t gs_now_ns(void);
/* Reads a clock that stands still while the machine is suspended, for timeouts. */
uint64_t gs_monotonic_ns(void);
uint64_t gs_wall_clock_ns(void);
/* Returns when this process started, to 10 ms, or the present time if the system doesn't say. */
uint64_t gs_process_start_ns(void);
void gs_sleep(uint64_t duration_ns);

uint32_t gs_process_id(void);
uint64_t gs_random(void);
size_t gs_page_size(void);
const char *gs_program_name(void);
/* Returns the path by which the program was started, with its links not followed, or NULL. */
const char *gs_program_path_as_started(void);
/* Returns the id of this process's nearest ancestor of that name, or 0. */
uint32_t gs_find_ancestor(const char *name);
/* Like getenv, but a set-user-ID program gets NULL, since its caller chose the value. */
const char *gs_trusted_variable(const char *name);
/* A NULL value unsets it. Unlike the rest, this is not thread-safe, and sets errno if it fails. */
bool gs_set_variable(const char *name, const char *value);

/* Each of these writes a terminated text that is cut to `size`, and empty if it is unknown. */
void gs_host_name(char *name, size_t size);
void gs_system_name(char *name, size_t size); /* "Linux 6.1.0 x86_64" */
void gs_boot_id(char *id, size_t size);       /* It stays the same while gs_now_ns() counts on. */
/* This has a zero between each two arguments, and returns the length of them all. */
size_t gs_program_arguments(char *arguments, size_t size);
/* The date is "2026-03-01 14:05:09 CET" if `is_local`, and else "2026-03-01T13:05:09Z". */
void gs_date_text(uint64_t wall_clock_ns, bool is_local, char *date, size_t size);

static inline uint64_t gs_now_ms(void)
{
    return gs_now_ns() / GS_NS_PER_MS;
}

static inline void gs_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Gives errno its present value back at the end of the enclosing block. */
#define GS_KEEP_ERRNO \
    __attribute__((cleanup(gs_restore_errno), unused)) const int kept_errno = errno

#endif
