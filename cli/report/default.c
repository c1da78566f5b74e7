#include "cli/report/default.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/common/messages.h"
#include "model/event.h"

#define PREFIX "gpuspan."
#define RANK_PREFIX PREFIX "rank"

/* gpuspan[.rankRANK][.RUN].pftrace, or a part in the folder that a killed `gpuspan run` left. */
struct candidate {
    const char *name;
    uint64_t rank; /* or GS_NONE */
    uint64_t run;
    struct timespec time;
};

typedef GS_ARRAY(struct candidate) candidates;

static bool describe(const char *name, struct candidate *candidate)
{
    struct stat file;
    if (fnmatch("gpuspan?(.rank+([0-9]))?(.+([0-9])).pftrace?(.parts/*)", name, FNM_EXTMATCH) !=
            0 ||
        stat(name, &file) != 0)
        return false;
    *candidate = (struct candidate){.name = name, .rank = GS_NONE, .time = file.st_mtim};
    char *dot = strchr(name, '.');
    if (strncmp(name, RANK_PREFIX, strlen(RANK_PREFIX)) == 0)
        candidate->rank = strtoull(name + strlen(RANK_PREFIX), &dot, 10);
    candidate->run = strtoull(dot + 1, NULL, 10);
    return true;
}

/* File times are coarse, so of two with the same time, the higher number is the newer. */
static bool is_newer(const struct candidate *a, const struct candidate *b)
{
    if (a->time.tv_sec != b->time.tv_sec)
        return a->time.tv_sec > b->time.tv_sec;
    if (a->time.tv_nsec != b->time.tv_nsec)
        return a->time.tv_nsec > b->time.tv_nsec;
    return a->run > b->run;
}

static int by_rank_newest_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return is_newer(b, a) - is_newer(a, b);
}

static bool add_path(gs_paths *paths, const char *name)
{
    char *path = GS_ARRAY_RESERVE(paths, 1) ? strndup(name, strcspn(name, "/")) : NULL;
    if (path)
        paths->items[paths->count++] = path;
    return gs_check_memory(path != NULL);
}

/* Each rank numbers its own files, so unequal numbers mean jobs of different sizes. */
static bool add_each_rank(gs_paths *paths, candidates *found, const struct candidate newest)
{
    qsort(found->items, found->count, sizeof *found->items, by_rank_newest_first);
    GS_ARRAY_FOR_EACH (next, found) {
        if (next->rank == GS_NONE || (next != found->items && next->rank == next[-1].rank))
            continue;
        if (next->run != newest.run) {
            gs_say("%s and %s may be from different jobs: name the traces to read", newest.name,
                   next->name);
            return false;
        }
        if (!add_path(paths, next->name))
            return false;
    }
    return true;
}

static bool choose(gs_paths *paths, candidates *found)
{
    const struct candidate *newest = NULL;
    GS_ARRAY_FOR_EACH (next, found)
        if (!newest || is_newer(next, newest))
            newest = next;
    if (newest)
        return newest->rank == GS_NONE ? add_path(paths, newest->name)
                                       : add_each_rank(paths, found, *newest);
    gs_say("no gpuspan.pftrace in this folder: name a trace, or make one with "
           "'gpuspan run -- PROGRAM'");
    return false;
}

bool gs_find_default_traces(gs_paths *paths)
{
    glob_t names = {0};
    candidates found = {0};
    glob(PREFIX "*pftrace{,.parts/*.pftrace}", GLOB_BRACE, NULL, &names);
    bool has_memory = GS_ARRAY_RESERVE(&found, names.gl_pathc);
    for (size_t i = 0; i < names.gl_pathc && has_memory; i++)
        found.count += describe(names.gl_pathv[i], &found.items[found.count]);
    bool succeeded = gs_check_memory(has_memory) && choose(paths, &found);
    free(found.items);
    globfree(&names);
    return succeeded;
}
