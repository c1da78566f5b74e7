#include "cli/common/output_file.h"

#include <inttypes.h>
#include <string.h>

#include "cli/common/messages.h"
#include "cli/common/paths.h"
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

bool gs_output_file_check_error(const struct gs_output_file *file, int error)
{
    if (error != 0)
        gs_say("can't write %s: %s", file->path, gs_output_error_text(error));
    return error == 0;
}

/* The file is put in place by renaming, which must never replace a device, a pipe or a link. */
bool gs_output_file_check(struct gs_output_file *file)
{
    struct gs_path_info info;
    if (!gs_path_is_taken(file->path))
        return true;
    if (!gs_path_get_info(file->path, &info) || !info.is_file)
        return gs_say_failure("can't write %s: it exists and is not a regular file", file->path);
    if (!file->replaces)
        return gs_say_failure("%s exists: choose another name, or replace it with --force",
                              file->path);
    char target[GS_PATH_SIZE];
    if (!gs_path_is_link(file->path))
        return true;
    if (!gs_path_resolve(file->path, target))
        return gs_output_file_check_error(file, errno);
    memcpy(file->path, target, sizeof target);
    return true;
}

bool gs_output_file_publish(const struct gs_output_file *file, const char *finished)
{
    if (!file->replaces && gs_path_is_taken(file->path))
        return gs_say_failure("can't write %s: something else created it during the run",
                              file->path);
    gs_file_copy_rights(finished, file->path);
    return gs_output_file_check_error(file, rename(finished, file->path) == 0 ? 0 : errno);
}

bool gs_output_draft_open(struct gs_output_draft *draft, const struct gs_output_file *file,
                          const char *folder)
{
    snprintf(draft->path, sizeof draft->path, "%s/gpuspan-%016" PRIx64 ".tmp", folder, gs_random());
    draft->stream = gs_stream_create_like(draft->path, file->path);
    return gs_output_file_check_error(file, draft->stream ? 0 : errno);
}

bool gs_output_draft_close(struct gs_output_draft *draft, const struct gs_output_file *file,
                           bool is_whole)
{
    /* The old file may be the only other copy. */
    if (is_whole && gs_path_is_taken(file->path) && !gs_stream_sync(draft->stream))
        is_whole = gs_output_file_check_error(file, errno);
    if (fclose(draft->stream) != 0 && is_whole)
        is_whole = gs_output_file_check_error(file, errno);
    if (is_whole && gs_output_file_publish(file, draft->path))
        return true;
    remove(draft->path);
    return false;
}
