#include "cli/doctor/probes/probe.h"

#include <stdarg.h>
#include <string.h>

#include "base/os/child.h"
#include "base/os/library.h"
#include "base/os/loaded_objects.h"
#include "base/text.h"

static FILE *facts;
static struct gs_library *loader;

void gs_probe_report(const char *key, const char *format, ...)
{
    char value[GS_PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    fprintf(facts, "%s=%s%c", key, value, '\0');
    fflush(facts);
}

static void report_path(const char *key, const char *path)
{
    char real[GS_PATH_SIZE];
    gs_probe_report(key, "%s", gs_path_resolve(path, real) ? real : path);
}

void gs_probe_open(const char *name)
{
    gs_probe_report(GS_FACT_STEP, "dlopen of %s", name);
    loader = gs_library_open(name, GS_LIBRARY_BIND_NOW);
    if (!loader) {
        /* For a damaged file, or a library that it needs, the message starts with another name. */
        const char *why = gs_library_take_error();
        if (gs_text_starts_with(why, name) && strstr(why, "No such file"))
            GS_GIVE_UP(GS_FACT_NO_LOADER, "%s", name);
        GS_GIVE_UP(GS_FACT_ERROR, "%s", why);
    }
    report_path(GS_FACT_LOADER, gs_library_path(loader));
}

void *gs_probe_find(const char *function)
{
    void *address = gs_library_symbol(loader, function);
    if (!address)
        GS_GIVE_UP(GS_FACT_ERROR, "the loader has no %s", function);
    return address;
}

void gs_probe_report_device(const char *name, bool is_cpu)
{
    gs_probe_report(GS_FACT_DEVICE, "%.256s", name);
    gs_probe_report(GS_FACT_IS_CPU, "%d", is_cpu);
}

void gs_probe_check_device(unsigned device, unsigned count)
{
    if (device >= count)
        GS_GIVE_UP(GS_FACT_ERROR, "there is no device %u any more", device);
}

static bool report_if_gpuspan(const struct gs_loaded_object *object, void *unused)
{
    (void)unused;
    if (strstr(basename(gs_loaded_object_path(object)), "gpuspan"))
        report_path(GS_FACT_LIBRARY, gs_loaded_object_path(object));
    return false;
}

void gs_probe_report_libraries(void)
{
    gs_visit_loaded_objects(report_if_gpuspan, NULL);
}

FILE *gs_probe_begin(bool has_its_arguments)
{
    facts = gs_stream_from_parent(GS_PROBE_DESCRIPTOR);
    if (!has_its_arguments || !facts) {
        fputs("This program is a part of 'gpuspan doctor'. Run that.\n", stderr);
        exit(EXIT_FAILURE);
    }
    /* One that hangs in a driver must not outlive a launcher that was killed. */
    gs_die_with_parent();
    return facts;
}

int gs_probe_end(void)
{
    gs_probe_report(GS_FACT_STEP, "exit");
    gs_probe_report(GS_FACT_DONE, "1");
    return EXIT_SUCCESS;
}
