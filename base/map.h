/* A hash map from 64-bit keys to pointers. Any thread may look a key up without a lock, even during
 * a change, but only one thread at a time may change the map. Nodes are reused in place, and freed
 * only with the map. The values stay the caller's. */
#ifndef GPUSPAN_BASE_MAP_H
#define GPUSPAN_BASE_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gs_map_node {
    _Atomic uint64_t key;
    _Atomic(void *) value; /* The node is vacant if this is NULL. */
    struct gs_map_node *next;
};

typedef _Atomic(struct gs_map_node *) gs_map_bucket;

struct gs_map {
    gs_map_bucket *buckets;
    unsigned bucket_bits;
};

/* Defines a map that needs no set-up and lasts as long as the process. */
#define GS_STATIC_MAP(name, bits)                     \
    static gs_map_bucket name##_buckets[1 << (bits)]; \
    static struct gs_map name = {name##_buckets, bits}

bool gs_map_init(struct gs_map *map, unsigned bucket_bits);
/* Calls `release`, if given, on each value. Accepts a map of all zeros. */
void gs_map_finish(struct gs_map *map, void (*release)(void *value));
/* Empties it likewise. No look-up may run meanwhile. */
void gs_map_clear(struct gs_map *map, void (*release)(void *value));

/* Adds or replaces the value, and returns false if memory ran out. */
bool gs_map_put(struct gs_map *map, uint64_t key, void *value);
/* Does the same, but a NULL value, or a lack of memory, removes the key and gives false. */
bool gs_map_set(struct gs_map *map, uint64_t key, const void *value);
/* Returns the value that the key had, or NULL. */
void *gs_map_remove(struct gs_map *map, uint64_t key);

/* Returns the top `bits` of a multiplicative hash, since keys are often aligned addresses. */
static inline size_t gs_spread(uint64_t key, unsigned bits)
{
    return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits));
}

static inline struct gs_map_node *gs_map_find(const struct gs_map *map, uint64_t key)
{
    gs_map_bucket *bucket = &map->buckets[gs_spread(key, map->bucket_bits)];
    struct gs_map_node *node = atomic_load_explicit(bucket, memory_order_acquire);
    while (node && atomic_load_explicit(&node->key, memory_order_acquire) != key)
        node = node->next;
    return node;
}

static inline void *gs_map_get(const struct gs_map *map, uint64_t key)
{
    struct gs_map_node *node = gs_map_find(map, key);
    if (!node)
        return NULL;
    void *value = atomic_load_explicit(&node->value, memory_order_acquire);
    /* A vacant node may have gone to another key meanwhile. */
    return atomic_load_explicit(&node->key, memory_order_relaxed) == key ? value : NULL;
}

/* A static map that mostly has few keys, but may get millions, and never loses one. A map can't be
 * rehashed beside a look-up, so the keys that would crowd the first go into a second, large one. */
struct gs_growing_map {
    struct gs_map first;
    struct gs_map second;
    atomic_bool has_second;
    size_t first_count;
};

#define GS_STATIC_GROWING_MAP(name, bits)             \
    static gs_map_bucket name##_buckets[1 << (bits)]; \
    static struct gs_growing_map name = {.first = {name##_buckets, bits}}

/* Adds or replaces the value, and returns false if memory ran out. */
bool gs_growing_map_put(struct gs_growing_map *map, uint64_t key, void *value);

static inline void *gs_growing_map_get(const struct gs_growing_map *map, uint64_t key)
{
    void *value = gs_map_get(&map->first, key);
    return value || !map->has_second ? value : gs_map_get(&map->second, key);
}

#endif
