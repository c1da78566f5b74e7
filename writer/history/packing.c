#include "writer/history/packing.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "model/format/protobuf.h"

#define BLOCK_BYTES (256 << 10)
/* An event that starts with less room left, and is large, makes the block grow. */
#define SPARE_BYTES (8 << 10)
/* Key 0 is an empty slot, and a shader's hash may be anything. */
#define SHADER_KEY_MASK UINT64_C(0xa5c3968778695a3c)

/* These are the bits of an event's first number. */
enum {
    KIND_MASK = 0xf,
    STATIC_NAMES = 1 << 4,
    HAS_SHADER = 1 << 5,
    HAS_RARE_MEMBERS = 1 << 6,
    IS_GLOBAL = 1 << 7,
};

struct packer {
    struct gs_bytes *out;
    uint64_t *keys;
};

static inline void put_number(struct packer to, uint64_t number)
{
    if (gs_bytes_reserve(to.out, GS_PB_FIELD_BYTES))
        to.out->count =
            (size_t)(gs_pb_varint(to.out->items + to.out->count, number) - to.out->items);
}

static inline uint64_t get_number(struct gs_unpacker *from)
{
    uint64_t number = *from->at++;
    /* Each further byte takes the place of the bit that announced it. */
    for (unsigned shift = 7; from->at[-1] >= 0x80; shift += 7)
        number += (uint64_t)(*from->at++ - 1) << shift;
    return number;
}

/* The sign goes in the lowest bit, so that a small step back is short too. */
static inline void put_step(struct packer to, uint64_t number, uint64_t *base)
{
    uint64_t step = number - *base;
    put_number(to, step << 1 ^ -(step >> 63));
    *base = number;
}

static inline uint64_t get_step(struct gs_unpacker *from, uint64_t *base)
{
    uint64_t step = get_number(from);
    return *base += step >> 1 ^ -(step & 1);
}

/* Returns true if the slot has another key, and the `size` bytes of the definition must follow. */
static inline bool put_slot(struct packer to, uint64_t key, size_t size)
{
    size_t slot = gs_spread(key, GS_PACKING_SLOT_BITS);
    bool is_new = to.keys[slot] != key;
    put_number(to, (slot + 1) << 1 | is_new);
    if (is_new)
        put_number(to, size);
    to.keys[slot] = key;
    return is_new;
}

static inline const uint8_t *get_definition(struct gs_unpacker *from)
{
    uint64_t reference = get_number(from);
    if (!reference)
        return NULL;
    const uint8_t **definition = &from->definitions[(reference >> 1) - 1];
    if (reference & 1) {
        size_t size = get_number(from);
        *definition = from->at;
        from->at += size;
    }
    return *definition;
}

static inline void put_pointer(struct packer to, const void *pointer)
{
    if (!pointer)
        put_number(to, 0);
    else if (put_slot(to, (uintptr_t)pointer, sizeof pointer))
        gs_bytes_append(to.out, &pointer, sizeof pointer);
}

static inline const void *get_pointer(struct gs_unpacker *from)
{
    const void *pointer = NULL;
    const uint8_t *definition = get_definition(from);
    if (definition)
        memcpy(&pointer, definition, sizeof pointer);
    return pointer;
}

static inline void put_text(struct packer to, const char *text, bool is_static)
{
    if (is_static || !text) {
        put_pointer(to, text);
        return;
    }
    size_t length = strnlen(text, GS_TEXT_COPIED_BYTES);
    if (put_slot(to, gs_hash(text, length), length + 1)) {
        gs_bytes_append(to.out, text, length);
        gs_bytes_append(to.out, "", 1);
    }
}

static inline const char *get_text(struct gs_unpacker *from, bool is_static)
{
    return is_static ? get_pointer(from) : (const void *)get_definition(from);
}

/* A shader is defined by its hash, its mask, the hashes of its stages, and then hash_of. */
static void put_shader(struct packer to, const struct gs_shader *shader)
{
    uint32_t stages = shader->stage_mask & ((1U << GS_STAGE_COUNT) - 1);
    uint64_t key = shader->hash ^ SHADER_KEY_MASK;
    if (to.keys[gs_spread(key, GS_PACKING_SLOT_BITS)] == key) {
        put_slot(to, key, 0);
        return;
    }
    uint64_t words[2 + GS_STAGE_COUNT] = {shader->hash, stages << 1 | (shader->hash_of != NULL)};
    size_t count = 2;
    for (; stages; stages &= stages - 1)
        words[count++] = shader->stage_hashes[__builtin_ctz(stages)];
    size_t length = shader->hash_of ? strnlen(shader->hash_of, GS_TEXT_COPIED_BYTES) : 0;
    put_slot(to, key, count * sizeof *words + length + 1);
    gs_bytes_append(to.out, words, count * sizeof *words);
    gs_bytes_append(to.out, shader->hash_of, length);
    gs_bytes_append(to.out, "", 1);
}

static uint64_t take_word(const uint8_t **at)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    *at += sizeof word;
    return word;
}

static const struct gs_shader *get_shader(struct gs_unpacker *from)
{
    const uint8_t *at = get_definition(from);
    if (!at)
        return NULL;
    struct gs_shader *shader = &from->shader;
    *shader = (struct gs_shader){.hash = take_word(&at)};
    uint64_t mask = take_word(&at);
    shader->stage_mask = (uint32_t)(mask >> 1);
    for (uint32_t stages = shader->stage_mask; stages; stages &= stages - 1)
        shader->stage_hashes[__builtin_ctz(stages)] = take_word(&at);
    shader->hash_of = mask & 1 ? (const char *)at : NULL;
    return shader;
}

/* One walk over an event serves both directions, so the two can't disagree. It is inlined into
 * each, where only one side of every TRANSFER is left. Packing never writes to the event. */
#define TRANSFER(type, member, ...)                     \
    (is_packing ? put_##type(to, member, ##__VA_ARGS__) \
                : (void)((member) = get_##type(from, ##__VA_ARGS__)))

GS_ALWAYS_INLINE void transfer_event(bool is_packing, struct packer to, struct gs_unpacker *from,
                                     struct gs_packing_base *base, unsigned head,
                                     struct gs_event *event)
{
    TRANSFER(number, event->category);
    TRANSFER(pointer, event->track);
    TRANSFER(text, event->name, event->has_static_names);
    TRANSFER(step, event->start_ns, &base->time_ns);
    if (event->kind == GS_EVENT_SPAN)
        TRANSFER(step, event->end_ns, &base->time_ns);
    if (event->kind == GS_EVENT_COUNTER && is_packing)
        gs_bytes_append(to.out, &event->value, sizeof event->value);
    else if (event->kind == GS_EVENT_COUNTER)
        memcpy(&event->value, &(uint64_t){take_word(&from->at)}, sizeof event->value);
    if (head & HAS_RARE_MEMBERS) {
        TRANSFER(text, event->category_name, false);
        TRANSFER(number, event->more_flows_out);
        TRANSFER(number, event->async_id);
        TRANSFER(number, event->flow_out);
        TRANSFER(number, event->flow_in);
    }
    if (head & HAS_SHADER)
        TRANSFER(shader, event->shader);
    if (gs_event_has_work(event)) {
        /* A number that does not count up is a step from 0, in which GS_NONE is short too. */
#define TRANSFER_NUMBER(member, counts_up) \
    TRANSFER(step, event->work.member, (counts_up) ? &base->work.member : &(uint64_t){0});
#define TRANSFER_TEXT(member, is_name) \
    TRANSFER(text, event->work.member, (is_name) && event->has_static_names);
        GS_WORK_MEMBERS(TRANSFER_NUMBER, TRANSFER_TEXT)
    }
    size_t arg_count = gs_stored_arg_count(event);
    TRANSFER(number, arg_count);
    if (!is_packing)
        event->arg_count = arg_count;
    for (size_t i = 0; i < arg_count; i++) {
        struct gs_arg *arg = (struct gs_arg *)&event->args[i];
        TRANSFER(text, arg->name, event->has_static_names);
        TRANSFER(number, arg->type);
        if (arg->type == GS_ARG_TEXT)
            TRANSFER(text, arg->as_text, false);
        else if (arg->type == GS_ARG_BOOL)
            TRANSFER(number, arg->as_bool);
        else
            TRANSFER(number, arg->as_uint);
    }
}

static void put_event(struct packer to, struct gs_packing_base *base, const struct gs_event *event)
{
    bool has_rare_members =
        event->category_name || event->async_id || event->flow_out || event->flow_in;
    unsigned head = event->kind | (event->has_static_names ? STATIC_NAMES : 0) |
                    (event->shader ? HAS_SHADER : 0) | (has_rare_members ? HAS_RARE_MEMBERS : 0) |
                    (event->is_global ? IS_GLOBAL : 0);
    put_number(to, head);
    transfer_event(true, to, NULL, base, head, (struct gs_event *)event);
}

struct gs_event *gs_unpacker_next(struct gs_unpacker *unpacker)
{
    if (unpacker->at == unpacker->end)
        return NULL;
    unsigned head = (unsigned)get_number(unpacker);
    unpacker->event = (struct gs_event){.kind = head & KIND_MASK,
                                        .has_static_names = head & STATIC_NAMES,
                                        .is_global = head & IS_GLOBAL,
                                        .work = GS_NO_WORK,
                                        .args = unpacker->args};
    transfer_event(false, (struct packer){0}, unpacker, &unpacker->base, head, &unpacker->event);
    return &unpacker->event;
}

void gs_unpacker_start(struct gs_unpacker *unpacker, struct gs_packed_queue *queue)
{
    if (queue->first == queue->last)
        queue->is_last_open = false;
    unpacker->at = queue->first->bytes.items;
    unpacker->end = unpacker->at + queue->first->bytes.count;
    unpacker->base = (struct gs_packing_base){0};
}

static bool open_block(struct gs_packed_queue *queue)
{
    struct gs_block *block = calloc(1, sizeof *block);
    if (!block || !gs_bytes_reserve(&block->bytes, BLOCK_BYTES)) {
        free(block);
        return false;
    }
    block->serial = ++queue->block_count;
    *(queue->last ? &queue->last->next : &queue->first) = block;
    queue->last = block;
    queue->size += BLOCK_BYTES;
    queue->base = (struct gs_packing_base){0};
    memset(queue->keys, 0, sizeof queue->keys);
    return true;
}

struct gs_block *gs_packed_push(struct gs_packed_queue *queue, const struct gs_event *event)
{
    if (!queue->is_last_open && !open_block(queue))
        return NULL;
    struct gs_block *block = queue->last;
    struct gs_bytes before = block->bytes;
    put_event((struct packer){&block->bytes, queue->keys}, &queue->base, event);
    queue->size += block->bytes.capacity - before.capacity;
    queue->is_last_open = !block->bytes.failed && block->bytes.count + SPARE_BYTES <= BLOCK_BYTES;
    if (block->bytes.failed) {
        gs_bytes_rewind(&block->bytes, before.count);
        return NULL;
    }
    block->event_count++;
    return block;
}

void gs_packed_pop(struct gs_packed_queue *queue)
{
    struct gs_block *block = queue->first;
    queue->first = block->next;
    if (!queue->first) {
        queue->last = NULL;
        queue->is_last_open = false;
    }
    queue->size -= block->bytes.capacity;
    gs_bytes_finish(&block->bytes);
    free(block);
}

void gs_packed_move(struct gs_packed_queue *to, struct gs_packed_queue *from)
{
    if (!from->first)
        return;
    *(to->last ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    to->size += from->size;
    to->is_last_open = from->is_last_open = false;
    from->first = from->last = NULL;
    from->size = 0;
}
