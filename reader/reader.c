#include "reader/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "model/format/perfetto_fields.h"
#include "model/options.h"
#include "reader/source.h"
#include "reader/utrace/utrace.h"

/* Enough to hold the first control byte of a Perfetto file. */
#define SNIFF_BYTES 64

struct gs_reader {
    struct gs_catalog catalog;
    char error[GS_PATH_SIZE + 512];
};

struct gs_reader *gs_reader_create(gs_event_callback *callback, void *context)
{
    struct gs_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->catalog.callback = callback;
    reader->catalog.context = context;
    return reader;
}

void gs_reader_destroy(struct gs_reader *reader)
{
    if (reader)
        gs_catalog_finish(&reader->catalog);
    free(reader);
}

void gs_reader_set_progress(struct gs_reader *reader, gs_progress_callback *callback)
{
    reader->catalog.progress.callback = callback;
}

const char *gs_reader_error(const struct gs_reader *reader)
{
    return reader->error;
}

static void set_error(struct gs_reader *reader, const char *path, const char *place,
                      const char *cause)
{
    snprintf(reader->error, sizeof reader->error, "%.*s: %s%s%s", GS_PATH_SIZE, path, place,
             *place ? ": " : "", cause);
}

static bool starts_with(const struct gs_input *input, const char *mark)
{
    size_t size = strlen(mark);
    return (size_t)(input->end - input->at) >= size && memcmp(input->at, mark, size) == 0;
}

/* A Perfetto file may start "\n[" too, but control bytes soon follow. */
static bool looks_like_json(const struct gs_input *input)
{
    uint8_t first = 0;
    for (const uint8_t *at = input->at; at < input->end && at < input->at + SNIFF_BYTES; at++) {
        bool is_space = *at == ' ' || *at == '\t' || *at == '\r' || *at == '\n';
        if (*at < ' ' && !is_space)
            return false;
        if (!first && !is_space)
            first = *at;
    }
    return !first || first == '[' || first == '{';
}

static void read_source(struct gs_source *source)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct gs_input *input = &source->input;
    gs_input_need(input, GS_UTRACE_SNIFF_BYTES);
    if (input->status == GS_READ_FAILED)
        return;
    if (starts_with(input, byte_order_mark))
        input->at += strlen(byte_order_mark);

    if (starts_with(input, "RDOC"))
        gs_input_fail(input, "this is a RenderDoc capture; make a trace of it first, with "
                             "'gpuspan convert CAPTURE.rdc -o TRACE' on the plain file alone");
    else if (gs_is_utrace_csv(input))
        gs_read_utrace_csv(source);
    else if (looks_like_json(input) && gs_is_utrace_json(input))
        gs_read_utrace_json(source);
    else if (looks_like_json(input))
        gs_read_chrome(source);
    else if (*input->at == (GS_PF_TRACE_PACKET << 3 | GS_WIRE_BYTES))
        gs_read_perfetto(source);
    else if (starts_with(input, "\xff\xfe") || starts_with(input, "\xfe\xff"))
        gs_input_fail(input, "the text is UTF-16 or UTF-32; save it as UTF-8");
    else
        gs_input_fail(input, "not a trace: it starts like neither Perfetto's format, JSON nor "
                             "u_trace's CSV (frame,batch,time_ns,event,)");
}

static enum gs_read_status read_file(struct gs_reader *reader, const char *path)
{
    struct gs_source source;
    uint64_t size = 0;
    if (gs_source_open(&source, &reader->catalog, path)) {
        read_source(&source);
        size = gs_input_size_so_far(&source.input);
    }
    enum gs_read_status status = gs_source_close(&source);
    if (status == GS_READ_FAILED)
        set_error(reader, path, source.input.place, source.input.cause);
    else if (status == GS_READ_EMPTY)
        set_error(reader, path, "", size ? "it ends before its first event" : "the file is empty");
    return status;
}

static int is_part(const struct dirent *entry)
{
    static const char *const patterns[] = {"*.pftrace", "*.json", "*.pftrace.gz",
                                           "*.json.gz", "*.csv",  "*.csv.gz"};
    for (size_t i = 0; i < GS_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static enum gs_read_status read_part(struct gs_reader *reader, const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0) {
        set_error(reader, folder, "", "out of memory");
        return GS_READ_FAILED;
    }
    enum gs_read_status status = read_file(reader, path);
    free(path);
    return status;
}

static uint64_t size_of_parts(const char *folder, struct dirent **parts, int count)
{
    uint64_t size = 0;
    for (int i = 0; i < count; i++) {
        char path[GS_PATH_SIZE + sizeof parts[i]->d_name];
        struct stat file;
        snprintf(path, sizeof path, "%s/%s", folder, parts[i]->d_name);
        size += stat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
    }
    return size;
}

static enum gs_read_status read_folder(struct gs_reader *reader, const char *path)
{
    struct dirent **parts;
    int count = scandir(path, &parts, is_part, versionsort);
    if (count < 0) {
        set_error(reader, path, "", strerror(errno));
        return GS_READ_FAILED;
    }
    reader->catalog.progress.total = size_of_parts(path, parts, count);
    enum gs_read_status worst = GS_READ_COMPLETE;
    bool has_events = false;
    for (int i = 0; i < count; i++) {
        if (worst <= GS_READ_EMPTY) {
            enum gs_read_status status = read_part(reader, path, parts[i]->d_name);
            has_events |= gs_read_succeeded(status);
            worst = status > worst ? status : worst;
        }
        free(parts[i]);
    }
    free(parts);
    if (count == 0) {
        set_error(reader, path, "", "the folder holds no .pftrace, .json or .csv file");
        return GS_READ_EMPTY;
    }
    return worst == GS_READ_EMPTY && has_events ? GS_READ_CUT : worst;
}

enum gs_read_status gs_reader_read(struct gs_reader *reader, const char *path)
{
    struct stat file = {0};
    reader->error[0] = '\0';
    bool is_folder = stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    struct gs_input_progress *progress = &reader->catalog.progress;
    progress->path = path;
    progress->done = 0;
    progress->total = S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
    return is_folder ? read_folder(reader, path) : read_file(reader, path);
}
