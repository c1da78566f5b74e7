#include "writer/history/packing.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"

#define BLOCK_BYTES (256 << 10)
/* An event that starts with less room left, and is large, makes the block grow. */
#define SPARE_BYTES (8 << 10)
#define MAX_NUMBER_BYTES 10
/* Key 0 is an empty slot, and a shader's hash may be anything. */
#define SHADER_KEY_MASK UINT64_C(0xa5c3968778695a3c)

/* An event's first number. */
enum {
    KIND_MASK = 0xf,
    LASTING_NAMES = 1 << 4,
    HAS_SHADER = 1 << 5,
    HAS_RARE_MEMBERS = 1 << 6,
};

struct packer {
    struct gs_bytes *out;
    uint64_t *keys;
};

static inline void put_number(struct packer to, uint64_t number)
{
    if (!gs_bytes_reserve(to.out, MAX_NUMBER_BYTES))
        return;
    uint8_t *at = to.out->items + to.out->count;
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    to.out->count = (size_t)(at - to.out->items);
}

static inline uint64_t get_number(struct gs_unpacker *from)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *from->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

/* The sign goes in the lowest bit, so that a small step back is short too. */
static inline void put_step(struct packer to, uint64_t *base, uint64_t number)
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

/* True if the slot has another key, and the `size` bytes of the definition must follow. */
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

/* Its hash, its mask, the hashes of its stages, and hash_of if it has that. */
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

static void put_work(struct packer to, struct gs_work *base, const struct gs_event *span)
{
    put_step(to, &base->frame, span->work.frame);
    put_step(to, &base->submit, span->work.submit);
    put_step(to, &base->ordinal, span->work.ordinal);
    put_number(to, span->work.self_ns + 1);
    put_text(to, span->work.command, span->has_static_names);
    put_text(to, span->work.labels, false);
    put_text(to, span->work.zone, false);
}

static void get_work(struct gs_unpacker *from, struct gs_event *span)
{
    span->work.frame = get_step(from, &from->base.work.frame);
    span->work.submit = get_step(from, &from->base.work.submit);
    span->work.ordinal = get_step(from, &from->base.work.ordinal);
    span->work.self_ns = get_number(from) - 1;
    span->work.command = get_text(from, span->has_static_names);
    span->work.labels = get_text(from, false);
    span->work.zone = get_text(from, false);
}

static void put_args(struct packer to, const struct gs_event *event)
{
    size_t count = gs_stored_arg_count(event);
    put_number(to, count);
    for (size_t i = 0; i < count; i++) {
        const struct gs_arg *arg = &event->args[i];
        put_text(to, arg->name, event->has_static_names);
        put_number(to, arg->type);
        if (arg->type == GS_ARG_TEXT)
            put_text(to, arg->as_text, false);
        else
            put_number(to, arg->type == GS_ARG_BOOL ? arg->as_bool : arg->as_uint);
    }
}

static void get_args(struct gs_unpacker *from, struct gs_event *event)
{
    event->args = from->args;
    event->arg_count = get_number(from);
    for (size_t i = 0; i < event->arg_count; i++) {
        struct gs_arg *arg = &from->args[i];
        arg->name = get_text(from, event->has_static_names);
        arg->type = (enum gs_arg_type)get_number(from);
        if (arg->type == GS_ARG_TEXT)
            arg->as_text = get_text(from, false);
        else if (arg->type == GS_ARG_BOOL)
            arg->as_bool = get_number(from);
        else
            arg->as_uint = get_number(from);
    }
}

static void put_event(struct packer to, struct gs_packing_base *base, const struct gs_event *event)
{
    bool has_rare_members = event->category_name || event->is_global || event->async_id ||
                            event->flow_out || event->flow_in;
    put_number(to, event->kind | (event->has_static_names ? LASTING_NAMES : 0) |
                       (event->shader ? HAS_SHADER : 0) |
                       (has_rare_members ? HAS_RARE_MEMBERS : 0));
    put_number(to, event->category);
    put_pointer(to, event->track);
    put_text(to, event->name, event->has_static_names);
    put_step(to, &base->time_ns, event->start_ns);
    if (event->kind == GS_EVENT_SPAN)
        put_step(to, &base->time_ns, event->end_ns);
    if (event->kind == GS_EVENT_COUNTER)
        gs_bytes_append(to.out, &event->value, sizeof event->value);
    if (has_rare_members) {
        put_text(to, event->category_name, false);
        put_number(to, (uint64_t)event->more_flows_out << 1 | event->is_global);
        put_number(to, event->async_id);
        put_number(to, event->flow_out);
        put_number(to, event->flow_in);
    }
    if (event->shader)
        put_shader(to, event->shader);
    if (gs_event_has_work(event))
        put_work(to, &base->work, event);
    put_args(to, event);
}

struct gs_event *gs_unpacker_next(struct gs_unpacker *unpacker)
{
    if (unpacker->at == unpacker->end)
        return NULL;
    uint64_t head = get_number(unpacker);
    struct gs_event *event = &unpacker->event;
    *event = (struct gs_event){
        .kind = head & KIND_MASK, .has_static_names = head & LASTING_NAMES, .work = GS_NO_WORK};
    event->category = (enum gs_category)get_number(unpacker);
    event->track = get_pointer(unpacker);
    event->name = get_text(unpacker, event->has_static_names);
    event->start_ns = get_step(unpacker, &unpacker->base.time_ns);
    if (event->kind == GS_EVENT_SPAN)
        event->end_ns = get_step(unpacker, &unpacker->base.time_ns);
    if (event->kind == GS_EVENT_COUNTER)
        memcpy(&event->value, &(uint64_t){take_word(&unpacker->at)}, sizeof event->value);
    if (head & HAS_RARE_MEMBERS) {
        event->category_name = get_text(unpacker, false);
        uint64_t flags = get_number(unpacker);
        event->is_global = flags & 1;
        event->more_flows_out = (uint32_t)(flags >> 1);
        event->async_id = get_number(unpacker);
        event->flow_out = get_number(unpacker);
        event->flow_in = get_number(unpacker);
    }
    if (head & HAS_SHADER)
        event->shader = get_shader(unpacker);
    if (gs_event_has_work(event))
        get_work(unpacker, event);
    get_args(unpacker, event);
    return event;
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
    struct gs_block *block = malloc(sizeof *block);
    uint8_t *items = malloc(BLOCK_BYTES);
    if (!block || !items) {
        free(block);
        free(items);
        return false;
    }
    *block = (struct gs_block){.bytes = {.items = items, .capacity = BLOCK_BYTES},
                               .serial = ++queue->block_count};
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
