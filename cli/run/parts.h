/* The parts that traced processes write, as seen from outside. A process holds a shared flock on
 * its part for as long as it lives. */
#ifndef GPUSPAN_CLI_RUN_PARTS_H
#define GPUSPAN_CLI_RUN_PARTS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

enum gs_part_state {
    GS_PART_EMPTY, /* just created, or its process could not write and may have removed it */
    GS_PART_OPEN,
    GS_PART_CLOSED,
};

struct gs_part {
    char *path;
    enum gs_part_state state;
    off_t size;
    uint64_t changed_ms;     /* when we first saw it in this state */
    uint64_t interrupted_ms; /* the last interruption that its process lived to see; 0 for none */
    /* Of the launcher's own touch of the trigger, before it passes a signal on. */
    off_t size_at_trigger;
    bool has_saved_history;
};

struct gs_parts {
    const char *folder;
    const char *ending;
    GS_ARRAY(struct gs_part) list; /* by pid */
};

/* In the folder: a flight recorder's trigger, unless the user names one. */
#define GS_PARTS_TRIGGER "write-history"

/* How long a process has to end after Ctrl-C or the like. */
#define GS_INTERRUPT_PATIENCE_MS 5000

/* Finds new parts, and those whose process has ended. False, with errno, if some may be missing. */
bool gs_parts_refresh(struct gs_parts *parts, uint64_t now_ms);
size_t gs_parts_count(const struct gs_parts *parts, enum gs_part_state state);

/* Notes that the run is being interrupted, in each part whose process had not ended before. */
void gs_parts_interrupt(struct gs_parts *parts, uint64_t now_ms);
/* Whether an interruption, and not a crash at some other time, is why a part may lack its end. */
bool gs_part_was_interrupted(const struct gs_part *part);

/* Deletes the parts and their folder. */
void gs_parts_remove(const struct gs_parts *parts);
void gs_parts_finish(struct gs_parts *parts);

#endif
