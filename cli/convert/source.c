#include "cli/convert/source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/common/messages.h"
#include "model/output_path.h"

struct file_source {
    struct gs_event_source source;
    struct gs_file_pass pass;
    char *const *paths;
    FILE *copies[]; /* of the inputs that can be read only once */
};

static void say_why(const struct gs_file_pass *pass, const char *path, const char *name)
{
    const char *error = gs_reader_error(pass->reader);
    if (strncmp(error, path, strlen(path)) == 0)
        gs_say("%s%s", name, error + strlen(path));
    else
        gs_say("%s", error);
}

enum gs_read_status gs_file_pass_read(struct gs_file_pass *pass, const char *path, const char *name,
                                      gs_event_callback *callback, void *context)
{
    if (!pass->reader)
        pass->reader = gs_reader_create(callback, context);
    if (!pass->reader) {
        gs_say("out of memory");
        return GS_READ_FAILED;
    }
    gs_progress_follow(pass->reader);
    enum gs_read_status status = gs_reader_read(pass->reader, path);
    if (status == GS_READ_FAILED)
        say_why(pass, path, name);
    return status;
}

void gs_file_pass_finish(struct gs_file_pass *pass)
{
    gs_progress_clear();
    gs_reader_destroy(pass->reader);
    pass->reader = NULL;
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static enum gs_read_status read_input(struct gs_event_source *source, size_t input,
                                      gs_event_callback *callback, void *context)
{
    struct file_source *files = (struct file_source *)source;
    const char *path = files->paths[input];
    const char *name = is_standard_input(path) ? "standard input" : path;
    char copy[32];
    if (files->copies[input]) {
        snprintf(copy, sizeof copy, "/proc/self/fd/%d", fileno(files->copies[input]));
        path = copy;
    }
    enum gs_read_status status = gs_file_pass_read(&files->pass, path, name, callback, context);
    if (status != GS_READ_EMPTY)
        return status;
    say_why(&files->pass, path, name);
    return GS_READ_FAILED;
}

static void rewind_inputs(struct gs_event_source *source)
{
    gs_file_pass_finish(&((struct file_source *)source)->pass);
}

static bool copy_stream(FILE *from, FILE *to)
{
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;)
        if (fwrite(block, 1, size, to) != size)
            return false;
    return !ferror(from) && fflush(to) == 0;
}

static bool copy_input(const char *path, FILE **copy)
{
    FILE *from = is_standard_input(path) ? stdin : fopen(path, "re");
    *copy = from ? tmpfile() : NULL;
    bool is_copied = *copy && copy_stream(from, *copy);
    if (!is_copied)
        gs_say("can't copy %s to a temporary file: %s", path, gs_output_error_text(errno));
    if (from && from != stdin)
        fclose(from);
    return is_copied;
}

struct gs_event_source *gs_file_source_create(char *const *paths, size_t count)
{
    struct file_source *files = calloc(1, sizeof *files + count * sizeof(FILE *));
    if (!files) {
        gs_say("out of memory");
        return NULL;
    }
    files->source = (struct gs_event_source){count, count == 1, read_input, rewind_inputs, NULL};
    files->paths = paths;
    for (size_t i = 0; i < count; i++) {
        struct stat file = {0};
        bool is_stream =
            is_standard_input(paths[i]) || (stat(paths[i], &file) == 0 && S_ISFIFO(file.st_mode));
        if (S_ISDIR(file.st_mode))
            files->source.is_one_trace = false;
        if (is_stream && !copy_input(paths[i], &files->copies[i])) {
            gs_file_source_destroy(&files->source);
            return NULL;
        }
    }
    return &files->source;
}

void gs_file_source_destroy(struct gs_event_source *source)
{
    struct file_source *files = (struct file_source *)source;
    for (size_t i = 0; i < source->input_count; i++)
        if (files->copies[i])
            fclose(files->copies[i]);
    free(files);
}
