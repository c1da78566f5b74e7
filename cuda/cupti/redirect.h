/* Sends a shared library's callers to a function of ours, through the dynamic loader's own tables.
 * No code is changed. Calls inside the library, and pointers that dlsym gave earlier, stay. */
#ifndef GPUSPAN_CUDA_CUPTI_REDIRECT_H
#define GPUSPAN_CUDA_CUPTI_REDIRECT_H

#include <stdbool.h>
#include <stddef.h>

struct gs_redirect {
    const char *name;
    void (*from)(void); /* as dlsym gave it; NULL is skipped */
    void (*to)(void);
};

/* Changes the library's symbols, for dlsym and for all that is bound later, and what is bound
 * already in each object that needs a library whose name starts with `library`. It is never undone.
 * False if some callers still get through, as when the system forbids the change. */
bool gs_redirect(const char *library, const struct gs_redirect *redirects, size_t count);

#endif
