#include "cli/common/paths.h"

#include <stdlib.h>
#include <string.h>

const char *gs_own_program(void)
{
    char path[GS_PATH_SIZE];
    gs_program_path(path);
    return gs_intern_format("%s", path);
}

const char *gs_installed_path(const char *place)
{
    const char *program = gs_own_program();
    const char *name = strrchr(program, '/');
    const char *bin = name ? memrchr(program, '/', (size_t)(name - program)) : NULL;
    return gs_intern_format("%.*s%s", bin ? (int)(bin - program) : 0, program, place);
}

const char *gs_folder_of(const char *path)
{
    return gs_intern_format("%.*s.", (int)(basename(path) - path), path);
}

bool gs_path_is_taken(const char *path)
{
    return gs_path_exists(path) || gs_path_is_link(path);
}

const char *gs_pattern_of_path(const char *path)
{
    const char *pattern = gs_next_entry(&path, "%");
    while (path)
        pattern = gs_intern_format("%s%%%%%s", pattern, gs_next_entry(&path, "%"));
    return pattern;
}

const char *gs_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *gs_next_entry(const char **list, const char *separators)
{
    const char *entry = *list;
    if (!entry)
        return NULL;
    size_t length = strcspn(entry, separators);
    *list = entry[length] ? entry + length + 1 : NULL;
    return gs_intern_format("%.*s", (int)length, entry);
}

size_t gs_read_tail(FILE *stream, char *text, size_t size)
{
    if (fseek(stream, 1 - (long)size, SEEK_END) != 0)
        rewind(stream);
    size_t length = fread(text, 1, size - 1, stream);
    text[length] = '\0';
    return length;
}
