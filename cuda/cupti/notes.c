/* A ring in the order of the calls: half holds the latest notes, and half is room for new ones.
 * Correlation ids can't index it, since every CUDA call takes one and a program may poll. */
#include "cuda/cupti/notes.h"

#include <stdatomic.h>
#include <stdlib.h>

#define RING_SIZE (1 << 17)
#define BUCKET_COUNT (1 << 16)

/* Tickets count from 1. */
struct slot {
    _Atomic uint64_t ticket; /* set once the note is whole */
    uint64_t earlier_in_bucket;
    struct gs_cupti_note note;
};

static struct slot *ring;
static uint64_t buckets[BUCKET_COUNT];
static _Atomic uint64_t last_given;
static _Atomic uint64_t last_released;
static _Atomic uint64_t last_launched;
static uint64_t last_taken_in;

bool gs_cupti_notes_start(void)
{
    ring = calloc(RING_SIZE, sizeof *ring);
    return ring != NULL;
}

static struct slot *slot_of(uint64_t ticket)
{
    return &ring[ticket % RING_SIZE];
}

void gs_cupti_note_add(const struct gs_cupti_note *note)
{
    uint64_t last = atomic_load_explicit(&last_given, memory_order_relaxed);
    do {
        if (last >= atomic_load_explicit(&last_released, memory_order_acquire) + RING_SIZE)
            return;
    } while (!atomic_compare_exchange_weak(&last_given, &last, last + 1));
    struct slot *slot = slot_of(last + 1);
    slot->note = *note;
    atomic_store_explicit(&slot->ticket, last + 1, memory_order_release);
    if (note->stage == GS_CUPTI_LAUNCHED)
        atomic_store_explicit(&last_launched, last + 1, memory_order_relaxed);
}

uint64_t gs_cupti_notes_added(void)
{
    return last_given;
}

uint64_t gs_cupti_notes_mark(void)
{
    return last_launched;
}

bool gs_cupti_notes_update(void (*on_new)(struct gs_cupti_note *note),
                           void (*on_old)(struct gs_cupti_note *note))
{
    /* First, so that a burst of new notes lasts until the records that came with it are read. */
    uint64_t released = last_released;
    while (released + RING_SIZE / 2 < last_taken_in)
        on_old(&slot_of(++released)->note);
    last_released = released;

    for (uint64_t last = last_given; last_taken_in < last; last_taken_in++) {
        uint64_t ticket = last_taken_in + 1;
        struct slot *slot = slot_of(ticket);
        if (atomic_load_explicit(&slot->ticket, memory_order_acquire) != ticket)
            return false;
        uint64_t *bucket = &buckets[slot->note.correlation % BUCKET_COUNT];
        slot->earlier_in_bucket = *bucket;
        *bucket = ticket;
        on_new(&slot->note);
    }
    return true;
}

struct gs_cupti_note *gs_cupti_note_find(uint32_t correlation)
{
    uint64_t released = last_released;
    for (uint64_t ticket = buckets[correlation % BUCKET_COUNT]; ticket > released;
         ticket = slot_of(ticket)->earlier_in_bucket)
        if (slot_of(ticket)->note.correlation == correlation)
            return &slot_of(ticket)->note;
    return NULL;
}

void gs_cupti_notes_visit(void (*visit)(struct gs_cupti_note *note, void *context), void *context)
{
    for (uint64_t ticket = last_released + 1; ticket <= last_taken_in; ticket++)
        visit(&slot_of(ticket)->note, context);
}
