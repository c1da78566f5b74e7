#include "cli/launch/variables.h"

#include <errno.h>
#include <unistd.h>

#include "base/bytes.h"
#include "cli/common/installation.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"

bool gs_launch_set_variable(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

const char *gs_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool gs_emit(gs_variable_sink *sink, const char *name, const char *value)
{
    if (sink(name, value))
        return true;
    gs_say("can't set %s: %s", name, strerror(errno));
    return false;
}

/* Takes over `value`, which has no terminator yet. */
static bool emit_bytes(gs_variable_sink *sink, const char *name, struct gs_bytes *value)
{
    gs_bytes_append(value, "", 1);
    bool emitted =
        gs_check_memory(!value->failed) && gs_emit(sink, name, (const char *)value->items);
    gs_bytes_finish(value);
    return emitted;
}

/* The OpenCL layer of any gpuspan counts: with two, each command would be recorded twice. */
static bool is_ours(const char *entry, size_t length, const char *ours)
{
    if (length == strlen(ours) && memcmp(entry, ours, length) == 0)
        return true;
    const char *slash = memrchr(entry, '/', length);
    const char *name = slash ? slash + 1 : entry;
    size_t name_length = (size_t)(entry + length - name);
    return name_length == strlen(GS_OPENCL_LAYER_NAME) &&
           memcmp(name, GS_OPENCL_LAYER_NAME, name_length) == 0;
}

/* Ours goes first, so that it wins over another installed gpuspan, and stands there only once. An
 * empty entry stays: in LD_LIBRARY_PATH it is the working directory. */
bool gs_emit_list(gs_variable_sink *sink, const char *name, const char *ours, const char *separator,
                  const char *others)
{
    struct gs_bytes list = {0};
    gs_bytes_append_text(&list, ours);
    while (others) {
        size_t length = strcspn(others, separator);
        if (!is_ours(others, length, ours)) {
            gs_bytes_append_text(&list, separator);
            gs_bytes_append(&list, others, length);
        }
        others = others[length] ? others + length + 1 : NULL;
    }
    return emit_bytes(sink, name, &list);
}

bool gs_find_for_list(const char *place, char path[GS_PATH_SIZE])
{
    if (!gs_installed_path(place, path)) {
        gs_say("can't find my own files from /proc/self/exe: %s", strerror(errno));
        return false;
    }
    if (strchr(path, ':')) {
        gs_say("a search path can't hold %s: move gpuspan to a path without ':'", path);
        return false;
    }
    return true;
}

bool gs_emit_search_path(gs_variable_sink *sink, const char *name, const char *place,
                         const char *default_list)
{
    char folder[GS_PATH_SIZE];
    return gs_find_for_list(place, folder) &&
           gs_emit_list(sink, name, folder, ":",
                        gs_variable(name) ? gs_variable(name) : default_list);
}

bool gs_emit_path(gs_variable_sink *sink, const char *name, const char *path, bool is_pattern)
{
    struct gs_bytes whole = {0};
    if (path[0] != '/') {
        char folder[GS_PATH_SIZE];
        char pattern[2 * GS_PATH_SIZE];
        if (!getcwd(folder, sizeof folder)) {
            gs_say("can't find the working directory, which %s is in: %s", path, strerror(errno));
            return false;
        }
        gs_pattern_of_path(folder, pattern);
        gs_bytes_append_text(&whole, is_pattern ? pattern : folder);
        gs_bytes_append_text(&whole, strcmp(folder, "/") == 0 ? "" : "/");
    }
    gs_bytes_append_text(&whole, path);
    if (whole.count < GS_PATH_SIZE)
        return emit_bytes(sink, name, &whole);
    gs_say("the path for %s is longer than %d bytes", name, GS_PATH_SIZE - 1);
    gs_bytes_finish(&whole);
    return false;
}
