/* What a program or library tells the dynamic linker. Any thread may call this, and it never
 * blocks. */
#ifndef GPUSPAN_CLI_LAUNCH_ELF_H
#define GPUSPAN_CLI_LAUNCH_ELF_H

#include "base/array.h"

/* The texts point into the file's bytes. */
struct gs_elf_links {
    const char *rpath; /* This is NULL if there is none, or a RUNPATH overrides it. */
    const char *runpath;
    GS_ARRAY(const char *) needed; /* The caller frees it with GS_ARRAY_FINISH. */
};

/* Returns false unless the bytes are ELF, as wide as this program. Damaged parts are left out. */
bool gs_elf_links_read(struct gs_elf_links *links, const char *bytes, size_t size);

#endif
