#include "cli/common/installation.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool gs_installed_path(const char *place, char path[GS_PATH_SIZE])
{
    char program[GS_PATH_SIZE] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return false;
    const char *tree = dirname(dirname(program));
    errno = ENAMETOOLONG;
    return snprintf(path, GS_PATH_SIZE, "%s%s", strcmp(tree, "/") == 0 ? "" : tree, place) <
           GS_PATH_SIZE;
}
