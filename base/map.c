#include "base/map.h"

#include <stdlib.h>

/* 16 MiB, of which only the pages in use take memory. */
#define SECOND_BUCKET_BITS 21

bool gs_map_init(struct gs_map *map, unsigned bucket_bits)
{
    map->bucket_bits = bucket_bits;
    map->buckets = calloc((size_t)1 << bucket_bits, sizeof *map->buckets);
    return map->buckets != NULL;
}

void gs_map_clear(struct gs_map *map, void (*release)(void *value))
{
    for (size_t i = 0; map->buckets && i < (size_t)1 << map->bucket_bits; i++) {
        struct gs_map_node *node = atomic_load_explicit(&map->buckets[i], memory_order_relaxed);
        if (node)
            map->buckets[i] = NULL;
        while (node) {
            struct gs_map_node *next = node->next;
            if (release && node->value)
                release(node->value);
            free(node);
            node = next;
        }
    }
}

void gs_map_finish(struct gs_map *map, void (*release)(void *value))
{
    gs_map_clear(map, release);
    free(map->buckets);
    map->buckets = NULL;
}

bool gs_map_put(struct gs_map *map, uint64_t key, void *value)
{
    gs_map_bucket *bucket = &map->buckets[gs_spread(key, map->bucket_bits)];
    struct gs_map_node *node = gs_map_find(map, key);
    if (!node)
        for (node = *bucket; node && node->value;)
            node = node->next;
    if (node) {
        node->key = key;
        node->value = value;
        return true;
    }

    node = malloc(sizeof *node);
    if (!node)
        return false;
    atomic_init(&node->key, key);
    atomic_init(&node->value, value);
    node->next = *bucket;
    *bucket = node;
    return true;
}

bool gs_map_set(struct gs_map *map, uint64_t key, const void *value)
{
    bool is_set = value && gs_map_put(map, key, (void *)value);
    if (!is_set)
        gs_map_remove(map, key);
    return is_set;
}

void *gs_map_remove(struct gs_map *map, uint64_t key)
{
    struct gs_map_node *node = gs_map_find(map, key);
    return node ? atomic_exchange(&node->value, NULL) : NULL;
}

bool gs_growing_map_put(struct gs_growing_map *map, uint64_t key, void *value)
{
    if (gs_map_get(&map->first, key))
        return gs_map_put(&map->first, key, value);
    if (map->first_count < (size_t)1 << map->first.bucket_bits) {
        map->first_count++;
        return gs_map_put(&map->first, key, value);
    }
    if (!map->has_second)
        map->has_second = gs_map_init(&map->second, SECOND_BUCKET_BITS);
    return map->has_second && gs_map_put(&map->second, key, value);
}
