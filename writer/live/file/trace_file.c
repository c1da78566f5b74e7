#include "writer/live/file/trace_file.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "model/format/encoder.h"
#include "model/output_path.h"

/* For one write, in a program that keeps closing our descriptor. */
#define MAX_REOPENINGS 4

void gs_batch_finish(struct gs_batch *batch)
{
    gs_bytes_finish(&batch->bytes);
    GS_ARRAY_FINISH(&batch->event_ends);
    gs_bytes_finish(&batch->tail);
}

bool gs_trace_file_create(struct gs_trace_file *file, const char *path)
{
    (void)snprintf(file->path, sizeof file->path, "%s", path);
    file->creation_error = gs_output_path_create(&file->handle, file->path);
    if (!file->creation_error)
        gs_path_make_absolute(file->path);
    return !file->creation_error;
}

void gs_trace_file_disown(struct gs_trace_file *file)
{
    gs_file_close(&file->handle);
}

void gs_trace_file_close(struct gs_trace_file *file)
{
    gs_trace_file_disown(file);
    memset(file, 0, sizeof *file);
}

/* Programs close descriptors that they don't know, and the number may be one of theirs by now.
 * A removed file is given up, since nobody can read it and it would go on filling the disk. */
static int check_descriptor(struct gs_trace_file *file)
{
    if (file->creation_error || file->is_gone)
        return file->is_gone ? ENOENT : file->creation_error;
    int error = gs_file_revalidate(&file->handle, file->path);
    file->is_gone = error == ENOENT;
    return error;
}

/* Returns 0 if a call that failed with this error should be made again. */
static int recover(struct gs_trace_file *file, int error, int *reopenings)
{
    if (error == EBADF && ++*reopenings <= MAX_REOPENINGS)
        return check_descriptor(file);
    return error == EINTR ? 0 : error;
}

/* Returns 0 or an errno, and how much was written in *done. */
static int write_at_end(struct gs_trace_file *file, const struct gs_bytes *bytes, size_t *done)
{
    int error = 0;
    int reopenings = 0;
    for (*done = 0; *done < bytes->count && !error;) {
        error = gs_file_write_at(&file->handle, (uint64_t)file->end.offset + *done,
                                 bytes->items + *done, bytes->count - *done, done);
        error = recover(file, error, &reopenings);
    }
    if (file->tail_size < (int64_t)*done)
        file->tail_size = (int64_t)*done;
    return error;
}

static int cut_tail(struct gs_trace_file *file, int64_t tail_size)
{
    int error = 0;
    int reopenings = 0;
    while (!error && file->tail_size > tail_size &&
           (error = gs_file_truncate(&file->handle, (uint64_t)(file->end.offset + tail_size))))
        error = recover(file, error, &reopenings);
    if (!error)
        file->tail_size = tail_size;
    return error;
}

/* All that the file holds after `mark` counts as its tail. */
static void move_end(struct gs_trace_file *file, struct gs_file_mark mark)
{
    file->tail_size += file->end.offset - mark.offset;
    file->end = mark;
}

/* Once `done` bytes of the batch are written after the file's end. */
static void advance_retreat(struct gs_trace_file *file, const struct gs_batch *batch, size_t done)
{
    const struct gs_file_mark start = file->end;
    int64_t limit = start.offset + (int64_t)done - GS_ENCODER_TAIL_BYTES;
    size_t kept = start.offset <= limit ? batch->event_ends.count : 0;
    while (kept && start.offset + (int64_t)batch->event_ends.items[kept - 1] > limit)
        kept--;
    if (kept)
        file->next_retreat = (struct gs_file_mark){
            start.offset + (int64_t)batch->event_ends.items[kept - 1], start.events_before + kept};
    if (file->next_retreat.offset <= limit) {
        file->retreat = file->next_retreat;
        file->next_retreat = (struct gs_file_mark){start.offset + (int64_t)batch->bytes.count,
                                                   start.events_before + batch->event_ends.count};
    }
}

/* Gives up the last events, so that the counts have room on a disk that takes no more. */
static void retreat(struct gs_trace_file *file, uint64_t event_count)
{
    file->lost_events += event_count - file->retreat.events_before;
    move_end(file, file->retreat);
}

static int write_events(struct gs_trace_file *file, const struct gs_batch *batch)
{
    int error = check_descriptor(file);
    /* The old tail goes first: a kill between the two steps must not leave half of it. */
    if (!error && !file->has_failed && batch->bytes.count)
        error = cut_tail(file, 0);
    if (error || file->has_failed) {
        file->lost_events += batch->event_ends.count;
        return error;
    }

    size_t done;
    error = write_at_end(file, &batch->bytes, &done);
    const struct gs_file_mark after = {file->end.offset + (int64_t)done,
                                       file->end.events_before + batch->event_ends.count};
    if (file->end.offset > 0)
        advance_retreat(file, batch, done);
    else if (!error)
        file->retreat = file->next_retreat = after;
    if (error)
        retreat(file, after.events_before);
    else
        move_end(file, after);
    return error;
}

static int write_tail(struct gs_trace_file *file, const struct gs_bytes *tail)
{
    /* With no header, nothing that follows could be read. */
    if (file->end.offset == 0)
        return 0;
    size_t done;
    int error = write_at_end(file, tail, &done);
    if (error && !file->has_failed) {
        retreat(file, file->end.events_before);
        return error;
    }
    int cut_error = cut_tail(file, error ? 0 : (int64_t)done);
    return error ? error : cut_error;
}

static void report_failure(struct gs_trace_file *file, int error)
{
    if (file->is_gone)
        gs_warn("%s has gone; nothing more is traced", file->path);
    else
        gs_warn("can't write %s: %s; %s", file->path, gs_output_error_text(error),
                file->end.offset ? "the trace ends here" : "nothing is traced");
    if (file->end.offset == 0 && !file->creation_error && check_descriptor(file) == 0) {
        (void)remove(file->path);
        gs_file_close(&file->handle);
        file->is_gone = true;
    }
}

void gs_trace_file_write(struct gs_trace_file *file, const struct gs_batch *batch)
{
    bool had_failed = file->has_failed;
    int error = write_events(file, batch);
    /* Else its counts would miss what was just lost. The stream sends a new one. */
    if (!error && !(had_failed && batch->event_ends.count))
        error = write_tail(file, &batch->tail);
    if (error && !atomic_exchange(&file->has_failed, true))
        report_failure(file, error);
}
