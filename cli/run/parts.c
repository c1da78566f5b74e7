#include "cli/run/parts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/system.h"

/* A signal to the whole group can end a process a moment before we have taken note of it. */
#define SIGNAL_LATENCY_MS 20

static int compare_parts(const void *a, const void *b)
{
    return strverscmp(((const struct gs_part *)a)->path, ((const struct gs_part *)b)->path);
}

static bool add_if_new(struct gs_parts *parts, size_t sorted_count, const char *name)
{
    const char *ending = strrchr(name, '.');
    if (!ending || strcmp(ending, parts->ending) != 0)
        return true;
    struct gs_part part = {0};
    if (asprintf(&part.path, "%s/%s", parts->folder, name) < 0)
        return false;
    bool is_known = sorted_count > 0 &&
                    bsearch(&part, parts->list.items, sorted_count, sizeof part, compare_parts);
    struct gs_part *slot = is_known ? NULL : GS_ARRAY_PUSH(&parts->list);
    if (slot)
        *slot = part;
    else
        free(part.path);
    return is_known || slot;
}

static bool find_new_parts(struct gs_parts *parts)
{
    DIR *folder = opendir(parts->folder);
    if (!folder)
        return false;
    size_t sorted_count = parts->list.count;
    bool found_all = true;
    for (const struct dirent *entry; found_all && (entry = readdir(folder));)
        found_all = add_if_new(parts, sorted_count, entry->d_name);
    closedir(folder);
    if (parts->list.count > sorted_count)
        qsort(parts->list.items, parts->list.count, sizeof(struct gs_part), compare_parts);
    return found_all;
}

static enum gs_part_state probe(struct gs_part *part)
{
    const char *path = part->path;
    /* A process takes its lock before it writes. Until then, our own lock would be in its way. */
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size == 0)
        return GS_PART_EMPTY;
    /* A process that has closed all its descriptors opens its part again to write more. */
    if (part->state == GS_PART_CLOSED && part->size == status.st_size)
        return GS_PART_CLOSED;
    part->size = status.st_size;
    /* NFS grants an exclusive lock only to a writer. */
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return GS_PART_CLOSED;
    bool is_locked = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return is_locked ? GS_PART_OPEN : GS_PART_CLOSED;
}

bool gs_parts_refresh(struct gs_parts *parts, uint64_t now_ms)
{
    bool found_all = find_new_parts(parts);
    GS_KEEP_ERRNO;
    /* Even if the folder has gone, or we would wait for its parts for ever. */
    GS_ARRAY_FOR_EACH (part, &parts->list) {
        enum gs_part_state state = probe(part);
        if (state != part->state)
            part->changed_ms = now_ms;
        part->state = state;
    }
    return found_all;
}

size_t gs_parts_count(const struct gs_parts *parts, enum gs_part_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < parts->list.count; i++)
        count += parts->list.items[i].state == state;
    return count;
}

void gs_parts_interrupt(struct gs_parts *parts, uint64_t now_ms)
{
    gs_parts_refresh(parts, now_ms);
    GS_ARRAY_FOR_EACH (part, &parts->list) {
        if (part->state != GS_PART_CLOSED || part->changed_ms + SIGNAL_LATENCY_MS >= now_ms)
            part->interrupted_ms = now_ms;
    }
}

bool gs_part_was_interrupted(const struct gs_part *part)
{
    return part->interrupted_ms != 0 &&
           (part->state != GS_PART_CLOSED ||
            part->changed_ms <= part->interrupted_ms + GS_INTERRUPT_PATIENCE_MS);
}

void gs_parts_remove(const struct gs_parts *parts)
{
    for (size_t i = 0; i < parts->list.count; i++)
        unlink(parts->list.items[i].path);
    char *trigger;
    if (asprintf(&trigger, "%s/" GS_PARTS_TRIGGER, parts->folder) >= 0) {
        unlink(trigger);
        free(trigger);
    }
    rmdir(parts->folder);
}

void gs_parts_finish(struct gs_parts *parts)
{
    GS_ARRAY_FOR_EACH (part, &parts->list)
        free(part->path);
    GS_ARRAY_FINISH(&parts->list);
}
