#include "writer/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * GS_NS_PER_S + (uint64_t)time.tv_nsec;
}

static struct timespec deadline(clockid_t clock, uint64_t timeout_ns)
{
    uint64_t at_ns = read_clock_ns(clock) + timeout_ns;
    return (struct timespec){(time_t)(at_ns / GS_NS_PER_S), (long)(at_ns % GS_NS_PER_S)};
}

uint64_t gs_now_ns(void)
{
    return read_clock_ns(CLOCK_BOOTTIME);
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

uint32_t gs_thread_id(void)
{
    return (uint32_t)gettid();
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

void gs_thread_name(char *name, size_t size)
{
    GS_KEEP_ERRNO;
    if (pthread_getname_np(pthread_self(), name, size) != 0)
        name[0] = '\0';
}

void gs_host_name(char *name, size_t size)
{
    GS_KEEP_ERRNO;
    name[0] = '\0';
    gethostname(name, size);
    name[size - 1] = '\0';
}

void gs_boot_id(char *id, size_t size)
{
    read_small_file("/proc/sys/kernel/random/boot_id", id, size);
    id[strcspn(id, "\n")] = '\0';
}

void gs_command_line(char *line, size_t size)
{
    size_t length = read_small_file("/proc/self/cmdline", line, size);
    for (size_t i = 0; i + 1 < length; i++)
        if (line[i] == '\0')
            line[i] = ' ';
}

static bool start_without_signals(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* A fault whose signal is blocked kills the process. Capture layers and garbage collectors
     * raise such faults on purpose, and handle them. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
}

bool gs_thread_start(const char *name, void *(*run)(void *), void *argument)
{
    GS_KEEP_ERRNO;
    pthread_t thread;
    if (!start_without_signals(&thread, run, argument))
        return false;
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

bool gs_thread_run_bounded(void *(*run)(void *), void *argument, uint64_t timeout_ns)
{
    GS_KEEP_ERRNO;
    pthread_t thread;
    if (!start_without_signals(&thread, run, argument))
        return false;
    struct timespec until = deadline(CLOCK_REALTIME, timeout_ns);
    if (pthread_timedjoin_np(thread, NULL, &until) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

void gs_thread_tie_here(struct gs_thread_place *place)
{
    GS_KEEP_ERRNO;
    int core = sched_getcpu();
    /* A sandbox may kill the program for sched_setaffinity, as systemd's ~@resources does. */
    if (core < 0 || (place->is_tied && place->core == core) || prctl(PR_GET_SECCOMP) != 0)
        return;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)core, &only);
    if ((place->is_tied ||
         pthread_getaffinity_np(place->thread, sizeof only, &place->cores_before) == 0) &&
        pthread_setaffinity_np(place->thread, sizeof only, &only) == 0) {
        place->is_tied = true;
        place->core = core;
    }
}

void gs_thread_untie(struct gs_thread_place *place)
{
    GS_KEEP_ERRNO;
    if (place->is_tied)
        pthread_setaffinity_np(place->thread, sizeof place->cores_before, &place->cores_before);
    place->is_tied = false;
}

static void (*before_exit)(void);

static void call_before_exit(void *unused)
{
    (void)unused;
    before_exit();
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
/* What C++ compilers call for a thread_local's destructor. */
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
/* If the main thread ends by pthread_exit, its entry is never freed, which would fail a program
 * that runs under LeakSanitizer. */
__attribute__((weak, visibility("default"))) void __lsan_disable(void);
__attribute__((weak, visibility("default"))) void __lsan_enable(void);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void gs_before_main_thread_exits(void (*function)(void))
{
    if (gettid() != getpid() || before_exit)
        return;
    before_exit = function;
    if (__lsan_disable)
        __lsan_disable();
    __cxa_thread_atexit_impl(call_before_exit, NULL, (void *)&before_exit);
    if (__lsan_enable)
        __lsan_enable();
}

void gs_pin_library_at(const void *address)
{
    GS_KEEP_ERRNO;
    Dl_info library;
    if (dladdr(address, &library) &&
        !dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

void gs_sleep(uint64_t duration_ns)
{
    struct timespec until = deadline(CLOCK_MONOTONIC, duration_ns);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

bool gs_mutex_lock_within(pthread_mutex_t *lock, uint64_t timeout_ns)
{
    if (pthread_mutex_trylock(lock) == 0)
        return true;
    struct timespec until = deadline(CLOCK_REALTIME, timeout_ns);
    return pthread_mutex_timedlock(lock, &until) == 0;
}

void gs_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool gs_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t timeout_ns)
{
    /* A thread of the program that was cancelled here would keep our lock. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    struct timespec until = deadline(CLOCK_MONOTONIC, timeout_ns);
    int error = pthread_cond_timedwait(condition, lock, &until);
    pthread_setcancelstate(cancel_state, NULL);
    return error != ETIMEDOUT;
}

int gs_write_quietly(int descriptor, const void *data, size_t size)
{
    GS_KEEP_ERRNO;
    sigset_t raised;
    sigset_t before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);

    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void gs_warn(const char *format, ...)
{
    GS_KEEP_ERRNO;
    char line[2048] = "gpuspan: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);

    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length++] = '\n';
    gs_write_quietly(STDERR_FILENO, line, length);
}
