#include "cuda/cupti/library.h"

#include <stdio.h>

#include "base/array.h"
#include "base/os/library.h"
#include "base/os/loaded_objects.h"
#include "cuda/cupti/call_list.h"
#include "model/options.h"

#define OLDEST_MAJOR 12
#define NEWEST_MAJOR 13
/* cuptiGetVersion counts up to 12.9, and gives 130000 for 13.0. 12.0 gives 18. The members
 * that we read have had the same place in every record since; a new major version may move them. */
#define OLDEST_VERSION 18
#define FIRST_UNKNOWN_VERSION ((NEWEST_MAJOR + 1) * 10000)

struct gs_cupti gs_cupti;

static CUpti_CallbackFunc subscribed_callback;
static int driver_version; /* 13000 for CUDA 13.0 */
static char failure[512];

#define LOOK_UP(name) \
    has_all &= (*(void **)&gs_cupti.name = gs_library_symbol(library, #name)) != NULL;
#define LOOK_UP_V2(name, parameters) LOOK_UP(name)

const char *gs_cupti_result_name(CUptiResult result)
{
    const char *name = NULL;
    return gs_cupti.cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name ? name
                                                                                 : "unknown error";
}

/* A copy of CUPTI that is not loaded yet must not be newer than the driver. */
static int newest_major(void)
{
    return driver_version / 1000 > OLDEST_MAJOR ? NEWEST_MAJOR : OLDEST_MAJOR;
}

/* The first reason stays, since it is about the best copy. */
static void set_failure(const char *what, const char *why)
{
    if (!*failure)
        (void)snprintf(failure, sizeof failure,
                       "%.250s %.80s. Set CUDA_HOME to a CUDA %d toolkit, or in Python run: pip "
                       "install %s",
                       what, why, newest_major(),
                       newest_major() == 12 ? "nvidia-cuda-cupti-cu12" : "'nvidia-cuda-cupti<14'");
}

CUptiResult gs_cupti_subscribe_alone(void)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = gs_cupti.cuptiSubscribe(&subscriber, subscribed_callback, NULL);
    if (result == CUPTI_SUCCESS)
        gs_cupti.subscriber = subscriber;
    return result;
}

static bool subscribe_shared(struct gs_library *library)
{
    bool has_all = true;
    GS_CUPTI_V2_FUNCTIONS(LOOK_UP_V2)
    struct gs_cupti_subscriber_params params = {sizeof params, "gpuspan", .allows_others = 1};
    CUpti_SubscriberHandle subscriber = NULL;
    gs_cupti.is_shared = has_all && gs_cupti.version >= GS_CUPTI_FIRST_SHARED_VERSION &&
                         driver_version >= GS_CUPTI_FIRST_SHARED_DRIVER &&
                         gs_cupti.cuptiSubscribe_v2(&subscriber, subscribed_callback, NULL,
                                                    &params) == CUPTI_SUCCESS;
    if (gs_cupti.is_shared)
        gs_cupti.subscriber = subscriber;
    return gs_cupti.is_shared;
}

void gs_cupti_unsubscribe(void)
{
    gs_cupti.is_shared = false;
    (void)gs_cupti.cuptiUnsubscribe(atomic_exchange(&gs_cupti.subscriber, NULL));
}

/* Returns true to end the search. */
static bool try_library(const char *name)
{
    struct gs_library *library = gs_library_open(name, GS_LIBRARY_NEVER_UNLOAD);
    if (!library)
        return false;
    bool has_all = true;
    GS_CUPTI_FUNCTIONS(LOOK_UP)
    uint32_t version = 0;
    if (!has_all || gs_cupti.cuptiGetVersion(&version) != CUPTI_SUCCESS ||
        version < OLDEST_VERSION || version >= FIRST_UNKNOWN_VERSION) {
        set_failure(name, "is not CUPTI 12 or 13, whose records gpuspan can read");
        return false;
    }

    gs_cupti.version = version;
    CUptiResult result = subscribe_shared(library) ? CUPTI_SUCCESS : gs_cupti_subscribe_alone();
    if (result == CUPTI_SUCCESS) {
        *failure = '\0';
        return true;
    }
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        (void)snprintf(failure, sizeof failure,
                       "CUPTI is taken by another tool, such as nsys, ncu or Proton. Run "
                       "without that tool, or leave cuda out of --api");
        return true;
    }
    char why[80];
    (void)snprintf(why, sizeof why, "would not start (%s)", gs_cupti_result_name(result));
    set_failure(name, why);
    return false;
}

/* What a loaded library tells us of where CUPTI is, the best first. */
enum hint_kind {
    PROTON,   /* the folder of Triton's profiler */
    LOADED,   /* a copy of CUPTI */
    BESIDE,   /* the folder of a library that comes with one */
    PACKAGES, /* Python's site-packages */
};

struct hint {
    enum hint_kind kind;
    char *path;
};

typedef GS_ARRAY(struct hint) hint_list;

/* These patterns each continue one kind of folder. */
static const char *const below_library[] = {"", "../../cuda_cupti/lib", "../../nvidia/*/lib",
                                            "../extras/CUPTI/lib64", NULL};
static const char *const below_packages[] = {"nvidia/*/lib", NULL};
static const char *const below_python[] = {"lib*/python3*/site-packages/nvidia/*/lib", NULL};
static const char *const below_toolkit[] = {"lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64",
                                            NULL};

/* Keeps the list in the order of kinds, and without repeats. */
static void add_hint(hint_list *hints, enum hint_kind kind, const char *path, const char *end)
{
    struct hint hint = {kind, strndup(path, (size_t)(end - path))};
    size_t at = 0;
    bool is_new = hint.path != NULL;
    for (; is_new && at < hints->count && hints->items[at].kind <= kind; at++)
        is_new = hints->items[at].kind != kind || strcmp(hints->items[at].path, hint.path) != 0;
    if (!is_new || !GS_ARRAY_INSERT(hints, at, hint))
        free(hint.path);
}

/* It only collects paths, since no library can be opened from here. */
static bool look_at_loaded(const struct gs_loaded_object *object, void *hints)
{
    const char *path = gs_loaded_object_path(object);
    const char *file = strrchr(path, '/');
    if (!file)
        return false;
    /* Wheels that bundle a library add a hash to its name. */
    if (strstr(file, "/libcupti.") || strstr(file, "/libcupti-"))
        add_hint(hints, LOADED, path, strchr(path, 0));
    if (strcmp(file, "/libproton.so") == 0)
        add_hint(hints, PROTON, path, file);
    if (strstr(file, "/libcudart") || strstr(file, "/libtorch"))
        add_hint(hints, BESIDE, path, file);
    const char *packages = strstr(path, "-packages/");
    if (packages)
        add_hint(hints, PACKAGES, path, packages + strlen("-packages"));
    return false;
}

static bool try_matches(const char *pattern)
{
    struct gs_path_list found;
    gs_path_glob(pattern, &found);
    bool is_accepted = false;
    for (size_t i = found.count; i > 0 && !is_accepted; i--)
        is_accepted = try_library(found.items[i - 1]);
    gs_path_list_finish(&found);
    return is_accepted;
}

/* `folder` is plain text, or NULL; `more` is a pattern that continues it. */
static bool try_below(const char *folder, const char *more, const char *const *patterns)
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
    for (int major = newest_major(); major >= OLDEST_MAJOR; major--)
        for (const char *const *below = patterns; *below; below++) {
            (void)snprintf(pattern + length, sizeof pattern - length, "%s/%s/libcupti.so.%d", more,
                           *below, major);
            if (try_matches(pattern))
                return true;
        }
    return false;
}

/* Proton opens a copy of its own by its path, and throws if it can't subscribe. We can make way for
 * it only if that copy is the one that we use. */
static bool try_from_proton(const char *folder)
{
    const char *chosen = gs_trusted_variable("TRITON_CUPTI_LIB_PATH");
    char path[GS_PATH_SIZE];
    if (chosen && *chosen)
        (void)snprintf(path, sizeof path, "%s/libcupti.so", chosen);
    else
        (void)snprintf(path, sizeof path, "%s/../backends/nvidia/lib/cupti/libcupti.so", folder);
    return try_library(path);
}

static bool try_from_loaded(void)
{
    hint_list hints = {0};
    gs_visit_loaded_objects(look_at_loaded, &hints);
    bool is_done = false;
    GS_ARRAY_FOR_EACH (hint, &hints) {
        if (!is_done && hint->kind <= LOADED)
            is_done = hint->kind == PROTON ? try_from_proton(hint->path) : try_library(hint->path);
        else if (!is_done)
            is_done =
                try_below(hint->path, "", hint->kind == BESIDE ? below_library : below_packages);
        free(hint->path);
    }
    GS_ARRAY_FINISH(&hints);
    return is_done;
}

/* VENV/bin/python needs no activation. It is a link, which /proc/self/exe would follow. */
static bool try_from_own_environment(void)
{
    const char *program = gs_program_path_as_started();
    const char *file = program ? strrchr(program, '/') : NULL;
    char *folder = file ? strndup(program, (size_t)(file - program)) : NULL;
    bool is_accepted = try_below(folder, "/..", below_python);
    free(folder);
    return is_accepted;
}

static bool try_from_loader(void)
{
    for (int major = newest_major(); major >= OLDEST_MAJOR; major--) {
        char name[32];
        (void)snprintf(name, sizeof name, "libcupti.so.%d", major);
        if (try_library(name))
            return true;
    }
    return false;
}

/* What the program would load itself comes first: a later request for the same soname gets ours. */
static bool try_all(void)
{
    return try_from_loaded() || try_from_own_environment() ||
           try_below(gs_trusted_variable("VIRTUAL_ENV"), "", below_python) ||
           try_below(gs_trusted_variable("CONDA_PREFIX"), "", below_python) || try_from_loader() ||
           try_below(gs_trusted_variable("CUDA_HOME"), "", below_toolkit) ||
           try_below(gs_trusted_variable("CUDA_PATH"), "", below_toolkit) ||
           try_below(gs_trusted_variable("CONDA_PREFIX"), "", below_toolkit) ||
           try_below("/usr/local/cuda", "", below_toolkit) ||
           try_below("/usr/local/cuda", "-*", below_toolkit) ||
           try_below("/opt/cuda", "", below_toolkit) ||
           try_below(gs_trusted_variable("HOME"), "/.local", below_python);
}

const char *gs_cupti_open(CUpti_CallbackFunc callback)
{
    subscribed_callback = callback;
    enum gs_cuda_driver_status status = gs_cuda_driver_open();
    if (status == GS_CUDA_DRIVER_ABSENT ||
        (status == GS_CUDA_DRIVER_LOADED &&
         gs_cuda_driver.get_version(&driver_version) != CUDA_SUCCESS))
        return "there is no CUDA driver";
    if (driver_version / 1000 < OLDEST_MAJOR)
        return "the driver is older than CUDA 12. Update it";

    *failure = '\0';
    try_all();
    /* The program must not take our failed look-ups for its own. */
    gs_library_take_error();
    if (gs_cupti.subscriber)
        return NULL;
    set_failure("CUPTI", "was not found");
    return failure;
}

void gs_cupti_watch_calls(bool is_on)
{
    /* An older CUPTI refuses the calls that it doesn't know. Others watch the loads too. */
    for (CUpti_CallbackId id = 0; id < gs_cupti_call_count; id++) {
        enum gs_cupti_call_kind kind = gs_cupti_calls[id].kind;
        if (is_on ? kind != GS_CUPTI_CALL_UNWATCHED
                  : gs_cupti_gives_work(kind) || kind == GS_CUPTI_CALL_QUERY)
            (void)gs_cupti.cuptiEnableCallback(is_on, gs_cupti.subscriber,
                                               CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

CUptiResult gs_cupti_clock_read(uint64_t *cupti_ns)
{
    return GS_CUPTI_CALL(cuptiGetTimestamp, cupti_ns);
}
