#include "cuda/code/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/os/library.h"
#include "base/os/thread.h"

#define LIBRARY "libstdc++.so.6"
/* The demangler takes some 70 bytes of the caller's stack for each byte of a name. Newer ones
 * refuse a longer name themselves. */
#define MAX_MANGLED_BYTES 1024

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

static _Atomic(demangler *) demangle;
static void (*release)(void *text);

static void load(void)
{
    /* A copy that we loaded beside the program would take the place of a newer one that the
     * program brings later, as Python's packages do. So ours has a namespace, and a heap, apart. */
    struct gs_library *library = gs_library_open(LIBRARY, GS_LIBRARY_IF_LOADED);
    release = free;
    if (!library) {
        library = gs_library_open(LIBRARY, GS_LIBRARY_ISOLATED);
        release = library ? (void (*)(void *))gs_library_symbol(library, "free") : NULL;
    }
    if (release)
        demangle = (demangler *)gs_library_symbol(library, "__cxa_demangle");
    gs_library_take_error();
}

void gs_demangler_load(void)
{
    static struct gs_once once = GS_ONCE_INIT;
    gs_call_once(&once, load);
}

const char *gs_intern_demangled(const char *name)
{
    /* The demangler also reads types: it would turn a kernel "f" into "float". */
    bool is_mangled = strncmp(name, "_Z", 2) == 0 && strlen(name) <= MAX_MANGLED_BYTES;
    int status = 0;
    char *plain = demangle && is_mangled ? demangle(name, NULL, NULL, &status) : NULL;
    const char *kept = gs_intern_text(plain ? plain : name);
    if (plain)
        release(plain);
    return kept;
}
