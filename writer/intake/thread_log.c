#include "writer/intake/thread_log.h"

#include <string.h>

#include "model/event_copy.h"

#define BLOCK_WORDS 2048
#define JUMP_WORDS 2
#define FRAME_WORDS 2
/* The reader is woken after each MiB. */
#define BLOCKS_BETWEEN_WAKES 64
/* Spare blocks are freed about once a second. */
#define DRAINS_BETWEEN_TRIMS 100

struct gs_log_block {
    struct gs_log_block *next_spare;
    size_t word_count;
    union gs_log_word words[];
};

static size_t size_of_block(size_t word_count)
{
    return sizeof(struct gs_log_block) + word_count * sizeof(union gs_log_word);
}

static struct gs_log_block *create_block(struct gs_thread_logs *all, size_t word_count)
{
    struct gs_log_block *block = malloc(size_of_block(word_count));
    if (block) {
        block->word_count = word_count;
        all->total_bytes += size_of_block(word_count);
    }
    return block;
}

static void destroy_block(struct gs_thread_logs *all, struct gs_log_block *block)
{
    all->total_bytes -= size_of_block(block->word_count);
    free(block);
}

static struct gs_log_block *take_spare(struct gs_thread_log *log)
{
    GS_LOCK_GUARD(&log->spares_lock);
    struct gs_log_block *block = log->spares;
    if (block)
        log->spares = block->next_spare;
    return block;
}

static void write_in(struct gs_thread_log *log, struct gs_log_block *block)
{
    log->end = block->words + block->word_count - JUMP_WORDS;
    atomic_store_explicit(&log->at, block->words, memory_order_release);
}

struct gs_thread_log *gs_thread_log_create(struct gs_thread_logs *all, const struct gs_track *track,
                                           uint64_t recording)
{
    struct gs_thread_log *log = calloc(1, sizeof *log);
    struct gs_log_block *block = log ? create_block(all, BLOCK_WORDS) : NULL;
    if (!block) {
        free(log);
        return NULL;
    }
    log->recording = recording;
    log->track = track;
    log->all = all;
    gs_mutex_init(&log->spares_lock);
    log->block = block;
    log->read_at = block->words;
    write_in(log, block);
    log->next = all->added;
    while (!atomic_compare_exchange_weak(&all->added, &log->next, log))
        continue;
    return log;
}

__attribute__((noinline)) static enum gs_loss go_to_new_block(struct gs_thread_log *log,
                                                              size_t word_count, bool is_for_end)
{
    GS_KEEP_ERRNO;
    if (log->has_lost_an_end)
        return GS_LOSS_NO_MEMORY;
    size_t needed = word_count + JUMP_WORDS;
    size_t usual = needed > BLOCK_WORDS ? needed : BLOCK_WORDS;
    struct gs_log_block *block = usual == BLOCK_WORDS ? take_spare(log) : NULL;
    if (!block) {
        /* Any thread may have two blocks, however many threads there are. */
        bool is_full =
            log->unread_blocks && log->all->total_bytes + size_of_block(usual) > GS_LOGS_MAX_BYTES;
        if (is_full && !is_for_end)
            return GS_LOSS_BACKLOG;
        /* Room to spare would let in a begin, whose end would need another block. */
        block = create_block(log->all, is_full ? needed : usual);
    }

    union gs_log_word *at = atomic_load_explicit(&log->at, memory_order_relaxed);
    if (!block && is_for_end) {
        /* Later ends would close the wrong zones, so the log takes no more. */
        log->has_lost_an_end = true;
        log->end = at;
    }
    if (!block)
        return GS_LOSS_NO_MEMORY;
    at[0].number = GS_LOG_JUMP;
    at[1].pointer = block;
    bool is_filling_up = ++log->unread_blocks % BLOCKS_BETWEEN_WAKES == 0;
    write_in(log, block);
    if (is_filling_up)
        log->all->wake_reader(log->all);
    return GS_LOSS_NONE;
}

enum gs_loss gs_thread_log_write(struct gs_thread_log *log, const struct gs_event *event,
                                 uint64_t frame)
{
    struct gs_event_copy_plan plan;
    gs_event_copy_plan(&plan, event);
    size_t copy_words = 1 + plan.size / sizeof(union gs_log_word);
    size_t word_count = copy_words + (frame != log->frame ? FRAME_WORDS : 0);
    union gs_log_word *at = atomic_load_explicit(&log->at, memory_order_relaxed);
    if ((size_t)(log->end - at) < word_count) {
        enum gs_loss loss = go_to_new_block(log, word_count, event->kind == GS_EVENT_END);
        if (loss)
            return loss;
        at = atomic_load_explicit(&log->at, memory_order_relaxed);
    }
    if (frame != log->frame) {
        at++->number = GS_LOG_FRAME;
        at++->number = log->frame = frame;
    }
    at->number = GS_LOG_COPY;
    gs_event_copy_write(&plan, (struct gs_event_copy *)(at + 1));
    atomic_store_explicit(&log->at, at + copy_words, memory_order_release);
    return GS_LOSS_NONE;
}

static void leave_block(struct gs_thread_log *log, struct gs_log_block *next)
{
    struct gs_log_block *block = log->block;
    log->block = next;
    log->unread_blocks--;
    /* Spares count against the limit, and other threads may need the room. */
    if (block->word_count != BLOCK_WORDS || log->all->total_bytes > GS_LOGS_MAX_BYTES / 2) {
        destroy_block(log->all, block);
        return;
    }
    GS_LOCK_GUARD(&log->spares_lock);
    block->next_spare = log->spares;
    log->spares = block;
}

void gs_event_prepend_frame(struct gs_event *event, uint64_t frame,
                            struct gs_arg args[GS_EVENT_MAX_ARGS])
{
    size_t count = event->arg_count < GS_EVENT_MAX_ARGS ? event->arg_count : GS_EVENT_MAX_ARGS - 1;
    args[0] = GS_UINT_ARG("frame", frame);
    if (count)
        memcpy(args + 1, event->args, count * sizeof *args);
    event->args = args;
    event->arg_count = count + 1;
}

static void pass_on_copy(struct gs_thread_log *log, struct gs_event_copy *copy,
                         const struct gs_log_reader *reader)
{
    struct gs_event *event = gs_event_copy_open(copy);
    struct gs_arg args[GS_EVENT_MAX_ARGS];
    if (event->kind != GS_EVENT_END && event->kind != GS_EVENT_TRACK_NAME &&
        log->read_frame != GS_NONE)
        gs_event_prepend_frame(event, log->read_frame, args);
    reader->take(reader->context, log, event);
}

static void drain(struct gs_thread_log *log, const struct gs_log_reader *reader)
{
    struct gs_arg frame = GS_UINT_ARG("frame", 0);
    struct gs_event end = {.kind = GS_EVENT_END, .track = log->track, .has_static_names = true};
    struct gs_event begin = end;
    begin.kind = GS_EVENT_BEGIN;
    begin.args = &frame;

    union gs_log_word *at = log->read_at;
    for (const void *last = atomic_load_explicit(&log->at, memory_order_acquire); at != last;) {
        uint64_t number = at->number >> GS_LOG_TAG_BITS;
        switch (at++->number % (1 << GS_LOG_TAG_BITS)) {
        case GS_LOG_BEGIN:
            gs_event_take_name(&begin, at++->pointer);
            begin.start_ns = number;
            frame.as_uint = log->read_frame;
            begin.arg_count = log->read_frame != GS_NONE;
            reader->take(reader->context, log, &begin);
            break;
        case GS_LOG_END:
            end.start_ns = number;
            reader->take(reader->context, log, &end);
            break;
        case GS_LOG_FRAME:
            log->read_frame = at++->number;
            break;
        case GS_LOG_COPY:
            pass_on_copy(log, (struct gs_event_copy *)at, reader);
            at += ((struct gs_event_copy *)at)->size / sizeof *at;
            break;
        default:
            leave_block(log, (struct gs_log_block *)at->pointer);
            at = log->block->words;
        }
    }
    log->read_at = at;
    if (reader->after_log)
        reader->after_log(reader->context, log);
}

static void trim(struct gs_thread_log *log)
{
    for (struct gs_log_block *spare; (spare = take_spare(log));)
        destroy_block(log->all, spare);
}

static void destroy(struct gs_thread_log *log)
{
    trim(log);
    destroy_block(log->all, log->block);
    GS_ARRAY_FOR_EACH (zone, &log->held)
        free(zone->begin);
    GS_ARRAY_FINISH(&log->held);
    free(log);
}

static void skip_event(void *context, struct gs_thread_log *log, struct gs_event *event)
{
    (void)context, (void)log, (void)event;
}

/* New logs go last, oldest first, since a thread may take over the track of one that has ended. */
static void adopt_added(struct gs_thread_logs *all)
{
    if (!all->added)
        return;
    struct gs_thread_log **tail = &all->first;
    while (*tail)
        tail = &(*tail)->next;
    for (struct gs_thread_log *log = atomic_exchange(&all->added, NULL), *older; log; log = older) {
        older = log->next;
        log->next = *tail;
        *tail = log;
    }
}

void gs_thread_logs_drain(struct gs_thread_logs *all, const struct gs_log_reader *reader)
{
    static const struct gs_log_reader nobody = {.take = skip_event};
    adopt_added(all);
    bool trims = ++all->drain_count % DRAINS_BETWEEN_TRIMS == 0;
    for (struct gs_thread_log **link = &all->first, *log; (log = *link);) {
        bool is_retired = log->is_retired;
        drain(log, log->recording == reader->recording ? reader : &nobody);
        if (is_retired) {
            *link = log->next;
            destroy(log);
            continue;
        }
        if (trims)
            trim(log);
        link = &log->next;
    }
}
