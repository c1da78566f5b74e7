#include "cli/run/history.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/system.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/common/stop_signals.h"
#include "cli/common/terminal.h"
#include "cli/launch/variables.h"
#include "model/format/encoder.h"

#define TRIGGER "GPUSPAN_TRIGGER"

enum {
    POLL_MS = 20,
    TAIL_BYTES = GS_ENCODER_TAIL_BYTES,
    /* Until the process has seen the trigger, and the frame under way has ended. */
    QUIET_MS = 200,
    /* A process with no device and no zones does not look at the trigger. */
    UNANSWERED_MS = 2000,
};

/* We install no signal handler, so Ctrl-C loses a history. The way to save one must be there, and
 * be known, before that. */
bool gs_run_offer_trigger(const char *folder)
{
    char path[GS_PATH_SIZE + sizeof GS_PARTS_TRIGGER];
    snprintf(path, sizeof path, "%s/" GS_PARTS_TRIGGER, folder);
    if (!gs_variable(TRIGGER) && !gs_emit_path(gs_launch_set_variable, TRIGGER, path, false))
        return false;
    char *word = gs_shell_quote(gs_variable(TRIGGER));
    gs_say("the history is in the program's memory: Ctrl-C or a crash loses it, unless the program "
           "handles that and exits");
    gs_say("this writes it and then stops the program: kill %d", (int)getpid());
    if (word)
        gs_say("this trigger writes it at any time: touch %s", word);
    free(word);
    return true;
}

static bool touch(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file < 0)
        return false;
    bool is_touched = futimens(file, NULL) == 0;
    close(file);
    return is_touched;
}

static off_t total_size(const struct gs_parts *parts)
{
    off_t size = 0;
    for (size_t i = 0; i < parts->list.count; i++)
        size += parts->list.items[i].size;
    return size;
}

static bool has_answered(const struct gs_part *part)
{
    return part->size != part->size_at_trigger;
}

/* A flight recorder's part ends with a record of counts, or its end record, except during a write.
 * A pause in its growth proves nothing: the disk may be slow. */
static bool is_at_rest(const struct gs_part *part)
{
    char tail[TAIL_BYTES];
    int file = open(part->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t count = pread(file, tail, sizeof tail, size > TAIL_BYTES ? size - TAIL_BYTES : 0);
    close(file);
    return count > 0 && (memmem(tail, (size_t)count, GS_RECORD_COUNTS, strlen(GS_RECORD_COUNTS)) ||
                         memmem(tail, (size_t)count, GS_RECORD_END, strlen(GS_RECORD_END)));
}

static bool are_all_done(const struct gs_parts *parts, uint64_t quiet_ms)
{
    for (size_t i = 0; i < parts->list.count; i++) {
        const struct gs_part *part = &parts->list.items[i];
        if (part->state != GS_PART_OPEN)
            continue;
        if (quiet_ms < (has_answered(part) ? QUIET_MS : UNANSWERED_MS) || !is_at_rest(part))
            return false;
    }
    return true;
}

static void await_writes(struct gs_parts *parts)
{
    const uint64_t start_ms = gs_now_ns() / GS_NS_PER_MS;
    for (uint64_t now_ms = start_ms, grown_ms = start_ms;
         now_ms < start_ms + GS_INTERRUPT_PATIENCE_MS && !gs_stop_signals_pending() &&
         !are_all_done(parts, now_ms - grown_ms);) {
        off_t size = total_size(parts);
        gs_sleep(POLL_MS * GS_NS_PER_MS);
        now_ms = gs_now_ns() / GS_NS_PER_MS;
        gs_parts_refresh(parts, now_ms);
        if (total_size(parts) != size)
            grown_ms = now_ms;
    }
}

void gs_run_save_history(struct gs_parts *parts)
{
    const char *trigger = gs_variable(TRIGGER);
    bool keeps_history = gs_variable("GPUSPAN_HISTORY") || gs_variable("GPUSPAN_HITCH");
    if (!keeps_history || !trigger || gs_parts_count(parts, GS_PART_OPEN) == 0)
        return;
    GS_ARRAY_FOR_EACH (part, &parts->list)
        part->size_at_trigger = part->size;
    bool was_there = gs_path_is_taken(trigger);
    if (touch(trigger))
        await_writes(parts);
    GS_ARRAY_FOR_EACH (part, &parts->list)
        part->has_saved_history = part->size > part->size_at_trigger && is_at_rest(part);
    if (!was_there)
        unlink(trigger);
}
