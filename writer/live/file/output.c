#include "writer/live/file/output.h"

#include <stdio.h>

#include "base/log.h"

/* The thread ends when it has nothing to do, so that it can't keep a finished program alive. */
#define IDLE_NS (200 * GS_NS_PER_MS)
/* For one batch: about 10 MB/s. */
#define QUICK_NS (20 * GS_NS_PER_MS)
#define MAX_YIELDS 4
/* A yield that takes this long gave the core to a third thread. None is tried for CROWDED_FACTOR
 * times as long, so that such yields take a small share of the program's time. */
#define CROWDED_NS (500 * GS_NS_PER_US)
#define CROWDED_FACTOR 20

static void start_thread(struct gs_output *output);

bool gs_output_init(struct gs_output *output, const char *path, struct gs_batch *header)
{
    if (!output->is_set_up) {
        gs_mutex_init(&output->lock);
        gs_condition_init(&output->queued);
        gs_condition_init(&output->progressed);
        output->is_set_up = true;
    }
    gs_mutex_lock(&output->lock);
    start_thread(output);
    bool has_thread = output->has_thread;
    gs_mutex_unlock(&output->lock);
    if (!has_thread) {
        errno = EAGAIN;
        return false;
    }
    (void)snprintf(output->path, sizeof output->path, "%s", path);
    gs_output_put(output, header, true);
    if (!gs_output_wait(output))
        return true;
    int error = output->file.creation_error;
    if (error) {
        gs_output_close(output);
        errno = error;
        return false;
    }
    memcpy(output->path, output->file.path, sizeof output->path);
    return true;
}

bool gs_output_close(struct gs_output *output)
{
    gs_mutex_lock(&output->lock);
    bool is_idle = output->written_count == output->queued_count;
    if (is_idle) {
        gs_trace_file_close(&output->file);
        for (size_t i = 0; i < GS_OUTPUT_QUEUE_LENGTH; i++)
            gs_batch_finish(&output->queue[i]);
        output->is_stalled = false;
    }
    gs_mutex_unlock(&output->lock);
    return is_idle;
}

static void write_batch(struct gs_output *output, struct gs_batch *batch)
{
    if (output->file.path[0] || gs_trace_file_create(&output->file, output->path))
        gs_trace_file_write(&output->file, batch);
    batch->bytes.count = 0;
    batch->event_ends.count = 0;
    batch->tail.count = 0;
}

static void *run_thread(void *argument)
{
    struct gs_output *output = argument;
    gs_mutex_lock(&output->lock);
    gs_affinity_init(&output->place);
    for (;;) {
        if (output->written_count == output->queued_count) {
            output->is_thread_idle = true;
            bool woken = gs_condition_wait(&output->queued, &output->lock, IDLE_NS);
            output->is_thread_idle = false;
            if (!woken && output->written_count == output->queued_count)
                break;
            continue;
        }
        struct gs_batch *batch = &output->queue[output->written_count % GS_OUTPUT_QUEUE_LENGTH];
        gs_mutex_unlock(&output->lock);
        uint64_t start_ns = gs_now_ns();
        write_batch(output, batch);
        uint64_t end_ns = gs_now_ns();
        gs_mutex_lock(&output->lock);
        output->written_count++;
        if (end_ns - start_ns < QUICK_NS) {
            output->is_stalled = false;
            output->behind_since_ns = end_ns;
        }
        gs_condition_broadcast(&output->progressed);
    }
    output->has_thread = false;
    gs_affinity_unpin(&output->place);
    gs_mutex_unlock(&output->lock);
    return NULL;
}

static void start_thread(struct gs_output *output)
{
    if (!output->has_thread)
        output->has_thread = gs_thread_start("gpuspan-write", run_thread, output);
}

static bool wait_until_written(struct gs_output *output, uint64_t count)
{
    if (output->written_count != output->queued_count)
        start_thread(output);
    while (output->written_count < count) {
        gs_affinity_unpin(&output->place);
        /* A stalled output that has caught up gets the time to show that it is quick again. */
        uint64_t until_ns =
            output->behind_since_ns + (output->is_stalled ? QUICK_NS : GS_OUTPUT_STALL_NS);
        uint64_t now_ns = gs_now_ns();
        if (now_ns >= until_ns) {
            output->is_stalled = true;
            GS_WARN_ONCE(
                "writing %s has stalled; events that it can't take are dropped and counted",
                output->path);
            break;
        }
        gs_condition_wait(&output->progressed, &output->lock, until_ns - now_ns);
    }
    return output->written_count >= count;
}

/* Waking a thread on another core, and being woken by it, costs many times what a small write does.
 * So a caller that is about to wait lends the thread its own core, and yields. */
static void place_thread(struct gs_output *output, bool is_awaited)
{
    if (!is_awaited || output->behind_since_ns < output->crowded_until_ns)
        gs_affinity_unpin(&output->place);
    else if (output->is_thread_idle)
        gs_affinity_pin_here(&output->place);
}

static void yield_to_thread(struct gs_output *output, uint64_t count)
{
    for (int i = 0;
         i < MAX_YIELDS && gs_affinity_is_pinned(&output->place) && output->written_count < count;
         i++) {
        gs_mutex_unlock(&output->lock);
        uint64_t start_ns = gs_now_ns();
        gs_thread_yield();
        uint64_t taken_ns = gs_now_ns() - start_ns;
        gs_mutex_lock(&output->lock);
        if (taken_ns >= CROWDED_NS) {
            output->crowded_until_ns = start_ns + CROWDED_FACTOR * taken_ns;
            return;
        }
    }
}

bool gs_output_put(struct gs_output *output, struct gs_batch *batch, bool is_awaited)
{
    gs_mutex_lock(&output->lock);
    bool has_room = output->queued_count < GS_OUTPUT_QUEUE_LENGTH ||
                    wait_until_written(output, output->queued_count - GS_OUTPUT_QUEUE_LENGTH + 1);
    if (has_room) {
        if (output->written_count == output->queued_count)
            output->behind_since_ns = gs_now_ns();
        place_thread(output, is_awaited);
        struct gs_batch *slot = &output->queue[output->queued_count++ % GS_OUTPUT_QUEUE_LENGTH];
        struct gs_batch empty = *slot;
        *slot = *batch;
        *batch = empty;
        start_thread(output);
    }
    gs_mutex_unlock(&output->lock);
    if (has_room)
        gs_condition_signal(&output->queued);
    return has_room;
}

bool gs_output_wait(struct gs_output *output)
{
    gs_mutex_lock(&output->lock);
    uint64_t count = output->queued_count;
    yield_to_thread(output, count);
    bool is_written = wait_until_written(output, count);
    gs_mutex_unlock(&output->lock);
    return is_written;
}
