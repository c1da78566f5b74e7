#include "model/output_path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/log.h"

#define MAX_NAME_ATTEMPTS 1000

bool gs_path_ends_with(const char *path, const char *ending)
{
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

bool gs_path_names_part(const char *path)
{
    const char *file = strrchr(path, '/');
    size_t length = strlen(GS_PARTS_ENDING);
    return file && (size_t)(file - path) >= length &&
           memcmp(file - length, GS_PARTS_ENDING, length) == 0;
}

bool gs_path_names_utrace(const char *path)
{
    return gs_path_ends_with(path, ".utrace.json") || gs_path_ends_with(path, ".utrace.csv");
}

const char *gs_output_rank(void)
{
    /* torchrun first: under Slurm it starts several ranks from one task. */
    static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < GS_COUNT_OF(variables); i++) {
        const char *rank = getenv(variables[i]);
        if (rank && *rank)
            return rank;
    }
    return NULL;
}

static bool is_plain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           strchr("._+-", c);
}

static bool field_value(char field, uint32_t pid, const char *program, char *value, size_t size)
{
    if (field == 'p')
        (void)snprintf(value, size, "%" PRIu32, pid);
    else if (field == 'n')
        (void)snprintf(value, size, "%s", program);
    else if (field == 'h')
        gs_host_name(value, size);
    else if (field == 'r')
        (void)snprintf(value, size, "%s", gs_output_rank() ? gs_output_rank() : "0");
    else
        return false;

    for (char *c = value; *c; c++)
        if (!is_plain(*c) || (c == value && *c == '.'))
            *c = '_';
    return true;
}

bool gs_output_path_expand(const char *pattern, uint32_t pid, const char *program,
                           char path[GS_PATH_SIZE])
{
    size_t length = 0;
    for (; *pattern; pattern++) {
        char value[128] = {*pattern};
        if (*pattern == '%' && *++pattern != '%' &&
            !field_value(*pattern, pid, program, value, sizeof value))
            return false;
        size_t size = strlen(value);
        if (length + size >= GS_PATH_SIZE)
            return false;
        memcpy(path + length, value, size);
        length += size;
    }
    path[length] = '\0';
    return true;
}

const char *gs_output_error_text(int error)
{
    switch (error) {
    case EEXIST:
        return "it exists";
    case ENOENT:
    case ENOTDIR:
        return "no such folder";
    case EACCES:
    case EPERM:
        return "permission denied";
    case ESPIPE:
        return "it exists and is not a regular file";
    case ENOSPC:
        return "disk full";
    case EDQUOT:
        return "disk full (over quota)";
    case EFBIG:
        return "over the file size limit";
    default:
        return strerror(error);
    }
}

/* "a/trace.json" becomes "a/trace.PID.json", then "a/trace.PID-2.json". */
static bool add_pid(const char *wanted, int attempt, char path[GS_PATH_SIZE])
{
    const char *slash = strrchr(wanted, '/');
    const char *name = slash ? slash + 1 : wanted;
    const char *ending = strrchr(name, '.');
    if (!ending || ending == name)
        ending = name + strlen(name);
    char repeat[16] = "";
    if (attempt > 1)
        (void)snprintf(repeat, sizeof repeat, "-%d", attempt);
    return snprintf(path, GS_PATH_SIZE, "%.*s.%" PRIu32 "%s%s", (int)(ending - wanted), wanted,
                    gs_process_id(), repeat, ending) < GS_PATH_SIZE;
}

int gs_output_path_create(struct gs_file *file, char path[GS_PATH_SIZE])
{
    char wanted[GS_PATH_SIZE];
    (void)snprintf(wanted, sizeof wanted, "%s", path);

    int error = gs_file_create(file, path);
    /* Nobody who names /dev/null wants a file beside it. */
    if (error == EEXIST && gs_path_is_special(path))
        return ESPIPE;
    int attempt = 0;
    while (error == EEXIST && attempt < MAX_NAME_ATTEMPTS && add_pid(wanted, ++attempt, path))
        error = gs_file_create(file, path);

    if (!error && attempt > 0)
        gs_warn("%s exists; writing %s instead", wanted, path);
    return error;
}
