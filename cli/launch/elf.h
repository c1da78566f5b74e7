/* What a program or library tells the dynamic linker. */
#ifndef GPUSPAN_CLI_LAUNCH_ELF_H
#define GPUSPAN_CLI_LAUNCH_ELF_H

#include <stdio.h>

#include "base/array.h"

struct gs_elf_links {
    char *rpath; /* NULL if there is none, or a RUNPATH overrides it */
    char *runpath;
    GS_ARRAY(char *) needed;
};

/* False unless the file is ELF, as wide as this program. What is damaged in it is left out. */
bool gs_elf_links_init(struct gs_elf_links *links, FILE *file);
void gs_elf_links_finish(struct gs_elf_links *links);

#endif
