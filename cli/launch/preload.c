#include "cli/launch/preload.h"

#include "base/text.h"
#include "cli/common/paths.h"
#include "cli/launch/elf.h"

#define LOADER_STEM "libOpenCL"
#define LOADER_SONAME LOADER_STEM ".so.1"
#define WORD_ENDS " \t\r\n;&|()<>`="

/* A command with a long list of files must still start at once. */
enum {
    MAX_WORDS = 1024,
    MAX_FILES = 1024,
    MAX_DEPTH = 32,
    MAX_SHEBANG_SIZE = 256
};

struct search {
    struct gs_file_id seen[MAX_FILES];
    size_t seen_count;
    size_t word_count;
    size_t depth;
};

struct object {
    const struct object *user; /* This one needs it. A program has none. */
    const char *folder;
    struct gs_elf_links links;
};

/* Looks in each of a list of folders, where $ORIGIN stands for `origin`. */
static bool find_file(const char *folders, const char *origin, const char *name,
                      enum gs_access wanted, char path[GS_PATH_SIZE])
{
    for (const char *folder; (folder = gs_next_entry(&folders, ":"));) {
        size_t variable_length = gs_text_starts_with(folder, "$ORIGIN")     ? strlen("$ORIGIN")
                                 : gs_text_starts_with(folder, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                                            : 0;
        const char *start = variable_length ? origin : *folder ? "" : ".";
        struct gs_path_info info;
        if (snprintf(path, GS_PATH_SIZE, "%s%s/%s", start, folder + variable_length, name) <
                GS_PATH_SIZE &&
            gs_path_get_info(path, &info) && info.is_file && gs_path_allows(path, wanted))
            return true;
    }
    return false;
}

static bool find_by_rpath(const struct object *object, const char *name, char path[GS_PATH_SIZE])
{
    if (object->links.runpath)
        return false;
    for (; object; object = object->user) {
        if (find_file(object->links.rpath, object->folder, name, GS_ACCESS_READ, path))
            return true;
    }
    return false;
}

/* Leaves out the system's libraries, which have no RPATH to a loader. */
static bool find_library(const struct object *object, const char *name, char path[GS_PATH_SIZE])
{
    if (strchr(name, '/'))
        return snprintf(path, GS_PATH_SIZE, "%s", name) < GS_PATH_SIZE;
    return find_by_rpath(object, name, path) ||
           find_file(getenv("LD_LIBRARY_PATH"), object->folder, name, GS_ACCESS_READ, path) ||
           find_file(object->links.runpath, object->folder, name, GS_ACCESS_READ, path);
}

/* Returns false for a file that was seen before. */
static bool map_once(struct search *search, const char *path, struct gs_mapped_file *file)
{
    struct gs_path_info info;
    if (search->seen_count == MAX_FILES || !gs_path_get_info(path, &info))
        return false;
    for (size_t i = 0; i < search->seen_count; i++) {
        if (gs_file_id_equals(search->seen[i], info.id))
            return false;
    }
    search->seen[search->seen_count++] = info.id;
    return gs_mapped_file_init(file, path, false);
}

/* A loader with layers has the name of their variable among its strings. */
static bool lacks_layers(struct search *search, const char *loader)
{
    struct gs_mapped_file file;
    if (!map_once(search, loader, &file))
        return false;
    bool has_layers = memmem(file.bytes, file.size, "OPENCL_LAYERS", strlen("OPENCL_LAYERS"));
    gs_mapped_file_finish(&file);
    return !has_layers;
}

static bool file_needs_preload(struct search *search, const char *path, const struct object *user);

static bool object_needs_preload(struct search *search, const struct object *object)
{
    /* It counts even if it doesn't link the loader: it may load it later, as conda's Python does.
     */
    char path[GS_PATH_SIZE];
    if (object->links.rpath && find_by_rpath(object, LOADER_SONAME, path) &&
        lacks_layers(search, path))
        return true;
    GS_ARRAY_FOR_EACH (name, &object->links.needed) {
        if (strcmp(*name, LOADER_SONAME) == 0 || !find_library(object, *name, path))
            continue;
        bool is_renamed_loader = gs_text_starts_with(*name, LOADER_STEM);
        if (is_renamed_loader ? lacks_layers(search, path)
                              : file_needs_preload(search, path, object))
            return true;
    }
    return false;
}

static bool word_needs_preload(struct search *search, const char *word)
{
    char found[GS_PATH_SIZE];
    char program[GS_PATH_SIZE];
    if (!*word || search->word_count++ >= MAX_WORDS)
        return false;
    if (!strchr(word, '/')) {
        if (!find_file(getenv("PATH"), "", word, GS_ACCESS_RUN, found))
            return false;
        word = found;
    }
    /* A program's $ORIGIN is where its links lead. */
    return gs_path_allows(word, GS_ACCESS_RUN) && gs_path_resolve(word, program) &&
           file_needs_preload(search, program, NULL);
}

/* Splits the text roughly as a shell would. */
static bool line_needs_preload(struct search *search, const char *line)
{
    while (*line) {
        char word[GS_PATH_SIZE];
        size_t length = 0;
        char quote = '\0';
        for (; *line && (quote || !strchr(WORD_ENDS, *line)); line++) {
            if (quote ? *line == quote : *line == '"' || *line == '\'')
                quote = quote ? '\0' : *line;
            else if (length < sizeof word - 1)
                word[length++] = *line;
        }
        word[length] = '\0';
        if (word_needs_preload(search, word))
            return true;
        line += strspn(line, WORD_ENDS);
    }
    return false;
}

static bool file_needs_preload(struct search *search, const char *path, const struct object *user)
{
    struct gs_mapped_file file;
    if (search->depth == MAX_DEPTH || !map_once(search, path, &file))
        return false;
    struct object object = {user, .folder = gs_folder_of(path)};
    const char *start = gs_intern_format(
        "%.*s", file.size < MAX_SHEBANG_SIZE ? (int)file.size : MAX_SHEBANG_SIZE, file.bytes);
    search->depth++;
    bool needs_preload = gs_text_starts_with(start, "#!")
                             ? line_needs_preload(search, gs_next_entry(&start, "\n") + 2)
                             : gs_elf_links_read(&object.links, file.bytes, file.size) &&
                                   object_needs_preload(search, &object);
    search->depth--;
    GS_ARRAY_FINISH(&object.links.needed);
    gs_mapped_file_finish(&file);
    return needs_preload;
}

bool gs_launch_needs_preload(char *const *command)
{
    struct search search = {0};
    for (; *command; command++) {
        if (word_needs_preload(&search, *command) || line_needs_preload(&search, *command))
            return true;
    }
    return false;
}
