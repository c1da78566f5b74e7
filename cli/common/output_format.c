#include "cli/common/output_format.h"

#include <stdio.h>

#include "model/output_path.h"

struct gs_output_format gs_output_format_of(const char *path)
{
    struct gs_output_format format = {.is_gzipped = gs_path_ends_with(path, ".gz")};
    char name[GS_PATH_SIZE];
    size_t length = strlen(path) - (format.is_gzipped ? strlen(".gz") : 0);
    snprintf(name, sizeof name, "%.*s", (int)length, path);
    format.is_utrace = gs_path_names_utrace(name);
    if (format.is_utrace)
        format.utrace = gs_path_ends_with(name, ".csv") ? GS_UTRACE_CSV : GS_UTRACE_JSON;
    else
        format.encoding = gs_format_for_path(name);
    return format;
}
