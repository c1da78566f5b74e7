#include "cuda/cupti/search.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/os/loaded_objects.h"
#include "base/os/system.h"
#include "model/options.h"

struct paths {
    GS_ARRAY(char *) list;
};

struct search {
    int newest_major;
    bool (*accept)(const char *name);
    struct paths proton;   /* the folder of Triton's profiler */
    struct paths loaded;   /* copies of CUPTI */
    struct paths beside;   /* folders of libraries that come with one */
    struct paths packages; /* Python's site-packages that are in use */
};

/* Patterns, each below one kind of folder. */
static const char *const below_library[] = {"", "../../cuda_cupti/lib", "../../nvidia/*/lib",
                                            "../extras/CUPTI/lib64", NULL};
static const char *const below_packages[] = {"nvidia/*/lib", NULL};
static const char *const below_python[] = {"lib*/python3*/site-packages/nvidia/*/lib", NULL};
static const char *const below_toolkit[] = {"lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64",
                                            NULL};

static void add_path(struct paths *paths, const char *path, size_t length)
{
    GS_ARRAY_FOR_EACH (known, &paths->list)
        if (strncmp(*known, path, length) == 0 && !(*known)[length])
            return;
    char *copy = GS_ARRAY_RESERVE(&paths->list, 1) ? strndup(path, length) : NULL;
    if (copy)
        paths->list.items[paths->list.count++] = copy;
}

static void finish_paths(struct paths *paths)
{
    GS_ARRAY_FOR_EACH (path, &paths->list)
        free(*path);
    GS_ARRAY_FINISH(&paths->list);
}

/* Only takes notes: dlopen can't be called from here. */
static bool look_at_loaded(const struct gs_loaded_object *object, void *argument)
{
    struct search *search = argument;
    const char *path = gs_loaded_object_path(object);
    const char *file = strrchr(path, '/');
    if (!file)
        return false;
    /* Wheels that bundle a library add a hash to its name. */
    if (strstr(file, "/libcupti.") || strstr(file, "/libcupti-"))
        add_path(&search->loaded, path, strlen(path));
    if (strcmp(file, "/libproton.so") == 0)
        add_path(&search->proton, path, (size_t)(file - path));
    if (strstr(file, "/libcudart") || strstr(file, "/libtorch"))
        add_path(&search->beside, path, (size_t)(file - path));
    const char *packages = strstr(path, "-packages/");
    if (packages)
        add_path(&search->packages, path, (size_t)(packages - path) + strlen("-packages"));
    return false;
}

static bool offer_matches(const struct search *search, const char *pattern)
{
    struct gs_path_list found;
    gs_path_glob(pattern, &found);
    bool is_accepted = false;
    for (size_t i = found.count; i > 0 && !is_accepted; i--)
        is_accepted = search->accept(found.items[i - 1]);
    gs_path_list_finish(&found);
    return is_accepted;
}

/* `folder` is plain text, or NULL; `more` is a pattern that continues it. */
static bool offer_below(const struct search *search, const char *folder, const char *more,
                        const char *const *patterns)
{
    if (!folder || !*folder || strlen(folder) > GS_PATH_SIZE / 4)
        return false;
    char pattern[GS_PATH_SIZE];
    size_t length = 0;
    for (; *folder; folder++) {
        if (strchr("*?[\\", *folder))
            pattern[length++] = '\\';
        pattern[length++] = *folder;
    }
    for (int major = search->newest_major; major >= GS_CUPTI_OLDEST_MAJOR; major--)
        for (const char *const *below = patterns; *below; below++) {
            (void)snprintf(pattern + length, sizeof pattern - length, "%s/%s/libcupti.so.%d", more,
                           *below, major);
            if (offer_matches(search, pattern))
                return true;
        }
    return false;
}

/* Proton opens a copy of its own by its path, and throws if it can't subscribe. We can make way for
 * it only if that copy is the one that we use. */
static bool offer_from_proton(const struct search *search)
{
    if (search->proton.list.count == 0)
        return false;
    const char *chosen = gs_trusted_variable("TRITON_CUPTI_LIB_PATH");
    char path[GS_PATH_SIZE];
    if (chosen && *chosen)
        (void)snprintf(path, sizeof path, "%s/libcupti.so", chosen);
    else
        (void)snprintf(path, sizeof path, "%s/../backends/nvidia/lib/cupti/libcupti.so",
                       search->proton.list.items[0]);
    return search->accept(path);
}

static bool offer_from_loaded(const struct search *search)
{
    GS_ARRAY_FOR_EACH (path, &search->loaded.list)
        if (search->accept(*path))
            return true;
    GS_ARRAY_FOR_EACH (folder, &search->beside.list)
        if (offer_below(search, *folder, "", below_library))
            return true;
    GS_ARRAY_FOR_EACH (folder, &search->packages.list)
        if (offer_below(search, *folder, "", below_packages))
            return true;
    return false;
}

/* VENV/bin/python needs no activation. It is a link, which /proc/self/exe would follow. */
static bool offer_from_own_environment(const struct search *search)
{
    const char *program = gs_program_path_as_started();
    const char *file = program ? strrchr(program, '/') : NULL;
    char *folder = file ? strndup(program, (size_t)(file - program)) : NULL;
    bool is_accepted = offer_below(search, folder, "/..", below_python);
    free(folder);
    return is_accepted;
}

static bool offer_from_loader(const struct search *search)
{
    for (int major = search->newest_major; major >= GS_CUPTI_OLDEST_MAJOR; major--) {
        char name[32];
        (void)snprintf(name, sizeof name, "libcupti.so.%d", major);
        if (search->accept(name))
            return true;
    }
    return false;
}

/* What the program would load itself comes first: a later request for the same soname gets ours. */
static bool offer_all(const struct search *search)
{
    return offer_from_proton(search) || offer_from_loaded(search) ||
           offer_from_own_environment(search) ||
           offer_below(search, gs_trusted_variable("VIRTUAL_ENV"), "", below_python) ||
           offer_below(search, gs_trusted_variable("CONDA_PREFIX"), "", below_python) ||
           offer_from_loader(search) ||
           offer_below(search, gs_trusted_variable("CUDA_HOME"), "", below_toolkit) ||
           offer_below(search, gs_trusted_variable("CUDA_PATH"), "", below_toolkit) ||
           offer_below(search, gs_trusted_variable("CONDA_PREFIX"), "", below_toolkit) ||
           offer_below(search, "/usr/local/cuda", "", below_toolkit) ||
           offer_below(search, "/usr/local/cuda", "-*", below_toolkit) ||
           offer_below(search, "/opt/cuda", "", below_toolkit) ||
           offer_below(search, gs_trusted_variable("HOME"), "/.local", below_python);
}

void gs_cupti_search(int driver_major, bool (*accept)(const char *name))
{
    struct search search = {
        .newest_major = driver_major < GS_CUPTI_NEWEST_MAJOR ? driver_major : GS_CUPTI_NEWEST_MAJOR,
        .accept = accept,
    };
    gs_visit_loaded_objects(look_at_loaded, &search);
    offer_all(&search);
    finish_paths(&search.proton);
    finish_paths(&search.loaded);
    finish_paths(&search.beside);
    finish_paths(&search.packages);
}
