/* A queue of events, packed into blocks that each stand alone. A draw takes about 35 bytes.
 * The owner frees a queue by popping all its blocks. Nothing blocks, and nothing is thread-safe. */
#ifndef GPUSPAN_WRITER_HISTORY_PACKING_H
#define GPUSPAN_WRITER_HISTORY_PACKING_H

#include "base/bytes.h"
#include "model/event.h"

/* A block spells out a text, track or shader once, and then names the slot that its key picks. */
#define GS_PACKING_SLOT_BITS 12

struct gs_block {
    struct gs_block *next;
    struct gs_bytes bytes;
    uint64_t serial; /* from 1, in the queue that made it */
    uint64_t event_count;

    /* The queue's owner fills these in, so that it need not unpack the block to judge it. */
    uint64_t frames_end; /* one past the greatest frame */
    uint64_t last_ns;
    uint64_t last_frameless_ns;
    bool has_pairs;
};

/* Most numbers are stored as their difference from these. */
struct gs_packing_base {
    uint64_t time_ns;
    struct gs_work work;
};

/* All zeros is an empty one. */
struct gs_packed_queue {
    struct gs_block *first;
    struct gs_block *last;
    size_t size; /* in bytes of memory */
    uint64_t block_count;
    bool is_last_open;
    struct gs_packing_base base;
    uint64_t keys[1 << GS_PACKING_SLOT_BITS];
};

/* Copies the event, and returns the block that has it, or NULL if memory ran out. */
struct gs_block *gs_packed_push(struct gs_packed_queue *queue, const struct gs_event *event);
/* Frees the first block. */
void gs_packed_pop(struct gs_packed_queue *queue);
/* Moves all of `from` to the end of `to`. */
void gs_packed_move(struct gs_packed_queue *to, struct gs_packed_queue *from);

struct gs_unpacker {
    const uint8_t *at;
    const uint8_t *end;
    struct gs_packing_base base;
    const uint8_t *definitions[1 << GS_PACKING_SLOT_BITS];
    struct gs_event event;
    struct gs_shader shader;
    struct gs_arg args[GS_EVENT_MAX_ARGS];
};

/* Starts on the queue's first block, which takes no more events. */
void gs_unpacker_start(struct gs_unpacker *unpacker, struct gs_packed_queue *queue);
/* Returns NULL at the block's end. The event lasts until the next call. */
struct gs_event *gs_unpacker_next(struct gs_unpacker *unpacker);

#endif
