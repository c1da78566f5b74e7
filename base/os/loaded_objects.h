/* The program and the libraries that it has loaded, as the dynamic linker's tables have them.
 * Any thread may call these functions. They block while another thread changes those tables. */
#ifndef GPUSPAN_BASE_OS_LOADED_OBJECTS_H
#define GPUSPAN_BASE_OS_LOADED_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>

/* It is valid only during a visit, as are the texts that it gives. */
struct gs_loaded_object;

/* Visits the objects in the order of their loading, until `visit` returns true, and returns whether
 * it did. A visit must not open or close a library. */
bool gs_visit_loaded_objects(bool (*visit)(const struct gs_loaded_object *object, void *context),
                             void *context);

/* The path is empty for the program itself. */
const char *gs_loaded_object_path(const struct gs_loaded_object *object);
bool gs_loaded_object_holds(const struct gs_loaded_object *object, const void *address);
/* These give the object's own soname, and that of the first library that it needs, among names that
 * start with `prefix`. The text is empty if there is none. */
const char *gs_loaded_object_soname(const struct gs_loaded_object *object, const char *prefix);
const char *gs_loaded_object_needed(const struct gs_loaded_object *object, const char *prefix);

struct gs_redirect {
    const char *name;
    void (*from)(void); /* This is the library's symbol. An entry with NULL is skipped. */
    void (*to)(void);
};

/* Sends a library's callers to functions of ours, for good, and changes no code. It changes the
 * library's symbols, for all that is looked up later, and what is bound already in each object that
 * needs a library whose name starts with `library`. Calls inside the library, and pointers that
 * were looked up earlier, stay. Returns false if the system forbids any of the changes. */
bool gs_redirect(const char *library, const struct gs_redirect *redirects, size_t count);

#endif
