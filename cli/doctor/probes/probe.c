#include "cli/doctor/probes/probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

__attribute__((format(printf, 2, 0))) static void tell_list(const char *key, const char *format,
                                                            va_list arguments)
{
    char value[PATH_MAX];
    vsnprintf(value, sizeof value, format, arguments);
    dprintf(GS_PROBE_DESCRIPTOR, "%s=%s%c", key, value, '\0');
}

void gs_probe_tell(const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell_list(key, format, arguments);
    va_end(arguments);
}

void gs_probe_give_up(const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell_list(key, format, arguments);
    va_end(arguments);
    /* A driver that has just failed may crash or hang in its exit handlers. */
    _exit(EXIT_FAILURE);
}

static void tell_path(const char *key, const char *path)
{
    char real[PATH_MAX];
    gs_probe_tell(key, "%s", realpath(path, real) ? real : path);
}

void *gs_probe_open(const char *name)
{
    gs_probe_tell(GS_FACT_STEP, "dlopen of %s", name);
    void *loader = dlopen(name, RTLD_NOW);
    if (!loader) {
        /* For a damaged file, or a library that it needs, the message starts with another name. */
        const char *why = dlerror();
        if (strncmp(why, name, strlen(name)) == 0 && strstr(why, "No such file"))
            gs_probe_give_up(GS_FACT_NO_LOADER, "%s", name);
        gs_probe_give_up(GS_FACT_ERROR, "%s", why);
    }
    struct link_map *object;
    if (dlinfo(loader, RTLD_DI_LINKMAP, &object) == 0)
        tell_path(GS_FACT_LOADER, object->l_name);
    return loader;
}

void *gs_probe_find(void *loader, const char *function)
{
    void *address = dlsym(loader, function);
    if (!address)
        gs_probe_give_up(GS_FACT_ERROR, "the loader has no %s", function);
    return address;
}

void gs_probe_tell_device(const char *name, bool is_cpu)
{
    gs_probe_tell(GS_FACT_DEVICE, "%.256s", name);
    gs_probe_tell(GS_FACT_IS_CPU, "%d", is_cpu);
}

void gs_probe_check_device(unsigned device, unsigned count)
{
    if (device >= count)
        gs_probe_give_up(GS_FACT_ERROR, "there is no device %u any more", device);
}

static int tell_if_gpuspan(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (strstr(basename(object->dlpi_name), "gpuspan"))
        tell_path(GS_FACT_LIBRARY, object->dlpi_name);
    return 0;
}

void gs_probe_tell_libraries(void)
{
    dl_iterate_phdr(tell_if_gpuspan, NULL);
}

void gs_probe_begin(bool has_its_arguments)
{
    if (!has_its_arguments || fcntl(GS_PROBE_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("This program is a part of 'gpuspan doctor'. Run that.\n", stderr);
        exit(EXIT_FAILURE);
    }
    /* One that hangs in a driver must not outlive a launcher that was killed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int gs_probe_end(void)
{
    gs_probe_tell(GS_FACT_STEP, "exit");
    gs_probe_tell(GS_FACT_DONE, "1");
    return EXIT_SUCCESS;
}
