#include "base/os/system.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

/* Reused pids could make the chain of parents a loop. */
#define MAX_ANCESTORS 256

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * GS_NS_PER_S + (uint64_t)time.tv_nsec;
}

uint64_t gs_now_ns(void)
{
    return read_clock_ns(CLOCK_BOOTTIME);
}

uint64_t gs_monotonic_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

uint64_t gs_wall_clock_ns(void)
{
    return read_clock_ns(CLOCK_REALTIME);
}

static size_t read_small_file(const char *path, char *text, size_t size)
{
    GS_KEEP_ERRNO;
    ssize_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        length = read(descriptor, text, size - 1);
        close(descriptor);
    }
    if (length < 0)
        length = 0;
    text[length] = '\0';
    return (size_t)length;
}

uint64_t gs_process_start_ns(void)
{
    /* proc(5): field 22, counted from the end of field 2, a name that may hold anything. */
    char stat[1024];
    read_small_file("/proc/self/stat", stat, sizeof stat);
    const char *at = strrchr(stat, ')');
    for (int field = 2; at && field < 22; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return gs_now_ns();
    return strtoull(at, NULL, 10) * (GS_NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
}

uint32_t gs_process_id(void)
{
    return (uint32_t)getpid();
}

void gs_sleep(uint64_t duration_ns)
{
    struct timespec time = {(time_t)(duration_ns / GS_NS_PER_S), (long)(duration_ns % GS_NS_PER_S)};
    clock_nanosleep(CLOCK_MONOTONIC, 0, &time, NULL);
}

size_t gs_page_size(void)
{
    return (size_t)getpagesize();
}

const char *gs_trusted_variable(const char *name)
{
    return secure_getenv(name);
}

bool gs_set_variable(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

uint64_t gs_random(void)
{
    GS_KEEP_ERRNO;
    uint64_t value;
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) != (ssize_t)sizeof value)
        value = gs_wall_clock_ns() * gs_process_id();
    return value;
}

const char *gs_program_name(void)
{
    return program_invocation_short_name;
}

const char *gs_program_path_as_started(void)
{
    return (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
}

void gs_host_name(char *name, size_t size)
{
    GS_KEEP_ERRNO;
    name[0] = '\0';
    gethostname(name, size);
    name[size - 1] = '\0';
}

void gs_system_name(char *name, size_t size)
{
    struct utsname system = {0};
    uname(&system);
    (void)snprintf(name, size, "%s %s %s", system.sysname, system.release, system.machine);
}

void gs_boot_id(char *id, size_t size)
{
    read_small_file("/proc/sys/kernel/random/boot_id", id, size);
    id[strcspn(id, "\n")] = '\0';
}

size_t gs_program_arguments(char *arguments, size_t size)
{
    size_t length = read_small_file("/proc/self/cmdline", arguments, size);
    return length > 0 && arguments[length - 1] == '\0' ? length - 1 : length;
}

uint32_t gs_find_ancestor(const char *name)
{
    GS_KEEP_ERRNO;
    long pid = getppid();
    for (int depth = 0; pid > 0 && depth < MAX_ANCESTORS; depth++) {
        char path[64];
        char status[128]; /* "PID (NAME) STATE PARENT ..." */
        (void)snprintf(path, sizeof path, "/proc/%ld/stat", pid);
        read_small_file(path, status, sizeof status);
        const char *start = strchr(status, '(');
        char *end = strrchr(status, ')');
        if (!start || !end || strlen(end) <= strlen(") S "))
            return 0;
        *end = '\0';
        if (strcmp(start + 1, name) == 0)
            return (uint32_t)pid;
        pid = strtol(end + strlen(") S "), NULL, 10);
    }
    return 0;
}

void gs_date_text(uint64_t wall_clock_ns, bool is_local, char *date, size_t size)
{
    GS_KEEP_ERRNO;
    time_t seconds = (time_t)(wall_clock_ns / GS_NS_PER_S);
    struct tm parts;
    if (!(is_local ? localtime_r : gmtime_r)(&seconds, &parts) ||
        !strftime(date, size, is_local ? "%F %T %Z" : "%FT%TZ", &parts))
        *date = '\0';
}
