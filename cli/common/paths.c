#include "cli/common/paths.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    OPEN_FOLDERS = 8
};

bool gs_path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void gs_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void gs_pattern_of_path(const char *path, char *pattern)
{
    for (; *path; path++)
        pattern = *path == '%' ? stpcpy(pattern, "%%") : mempcpy(pattern, path, 1);
    *pattern = '\0';
}
