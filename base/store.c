#include "base/store.h"

#define FIRST_BITS 4

static size_t slot_count(const struct gs_store *store)
{
    return store->slots ? (size_t)1 << store->bits : 0;
}

static bool grow(struct gs_store *store)
{
    struct gs_store grown = *store;
    grown.bits = store->slots ? store->bits + 1 : FIRST_BITS;
    grown.slots = calloc((size_t)1 << grown.bits, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < slot_count(store); i++)
        if (store->slots[i].object)
            *gs_store_slot_of(&grown, store->slots[i].key) = store->slots[i];
    free(store->slots);
    *store = grown;
    return true;
}

void *gs_store_add(struct gs_store *store, uint64_t key, size_t size)
{
    if (2 * store->used == slot_count(store) && !grow(store))
        return NULL;
    void *object = calloc(1, size);
    if (!object || !GS_ARRAY_APPEND(&store->list, object)) {
        free(object);
        return NULL;
    }
    *gs_store_slot_of(store, key) = (struct gs_store_slot){key, object};
    store->used++;
    return object;
}

void gs_store_finish(struct gs_store *store, void (*finish)(void *object))
{
    for (size_t i = 0; i < slot_count(store); i++) {
        if (finish && store->slots[i].object)
            finish(store->slots[i].object);
        free(store->slots[i].object);
    }
    free(store->slots);
    GS_ARRAY_FINISH(&store->list);
    *store = (struct gs_store){0};
}
