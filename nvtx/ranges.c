#include "nvtx/ranges.h"

#include <limits.h>
#include <string.h>

#include "base/intern.h"
#include "nvtx/message.h"
#include "writer/front_end/front_end.h"

/* Later domains share one. */
#define MAX_DOMAINS 256
/* Ranges past these limits are counted as lost. */
#define MAX_OPEN_RANGES 16384
#define MAX_DEPTH 1024

struct gs_nvtx_domain {
    const char *name; /* NULL for the default domain */
    uint32_t index;
    bool is_ours; /* it has the zones that we forwarded, and have recorded already */
    _Atomic(const struct gs_track *) track; /* for its start/end ranges */
};

enum {
    DEFAULT_DOMAIN,
    OWN_DOMAIN,
    OVERFLOW_DOMAIN,
    FIRST_FREE_DOMAIN,
};

static struct gs_nvtx_domain domains[FIRST_FREE_DOMAIN + MAX_DOMAINS] = {
    [OWN_DOMAIN] = {.name = GS_NVTX_OWN_DOMAIN, .index = OWN_DOMAIN, .is_ours = true},
    [OVERFLOW_DOMAIN] = {.name = "(other domains)", .index = OVERFLOW_DOMAIN},
};
static uint32_t domain_count = FIRST_FREE_DOMAIN;
static struct gs_mutex lock = GS_MUTEX_INIT;

GS_IN_FORKED_CHILD(forget_tracks)
{
    gs_mutex_init(&lock);
    for (uint32_t i = 0; i < domain_count; i++)
        domains[i].track = NULL;
}

struct gs_nvtx_domain *gs_nvtx_create_domain(const char *name)
{
    if (!name || !*name)
        return &domains[DEFAULT_DOMAIN];
    if (strcmp(name, GS_NVTX_OWN_DOMAIN) == 0)
        return &domains[OWN_DOMAIN];
    const char *interned = gs_intern_text(name);
    GS_LOCK_GUARD(&lock);
    for (uint32_t i = FIRST_FREE_DOMAIN; i < domain_count; i++) {
        if (domains[i].name == interned)
            return &domains[i];
    }
    if (!interned || domain_count == GS_COUNT_OF(domains)) {
        GS_WARN_ONCE("no room for another NVTX domain; later ones share one");
        return &domains[OVERFLOW_DOMAIN];
    }
    domains[domain_count].name = interned;
    domains[domain_count].index = domain_count;
    return &domains[domain_count++];
}

static struct gs_nvtx_domain *domain_of(struct gs_nvtx_domain *handle)
{
    return handle ? handle : &domains[DEFAULT_DOMAIN];
}

void gs_nvtx_name_category(struct gs_nvtx_domain *handle, uint32_t category, const char *name)
{
    gs_nvtx_message_name_category(domain_of(handle)->index, category, name);
}

static void count_loss(enum gs_loss loss)
{
    struct gs_trace *trace = gs_session_trace();
    if (trace)
        gs_count_loss(trace, loss, 1);
}

void gs_nvtx_mark(struct gs_nvtx_domain *handle, const struct gs_nvtx_attributes *attributes)
{
    struct gs_nvtx_domain *domain = domain_of(handle);
    struct gs_trace *trace = domain->is_ours ? NULL : gs_session_trace();
    if (!trace)
        return;
    struct gs_nvtx_message message;
    gs_nvtx_message_read(&message, domain->index, attributes);
    if (domain->name)
        message.args[message.arg_count++] = GS_TEXT_ARG("domain", domain->name);
    gs_writer->write_marker_nonblocking(trace,
                                        &(struct gs_event){.kind = GS_EVENT_INSTANT,
                                                           .category = GS_CATEGORY_CPU_ZONE,
                                                           .track = gs_writer->thread_track(trace),
                                                           .name = message.name,
                                                           .args = message.args,
                                                           .arg_count = message.arg_count});
}

/* Half of the slots for start/end ranges stay vacant, so that a vacant one is soon found. */
#define SLOT_COUNT (UINT64_C(2) * MAX_OPEN_RANGES)
#define VACANT 0
/* This is the id of a range that is not recorded, and of a slot that is being filled or emptied. */
#define NO_RANGE UINT64_MAX

/* An end has only the id, and must repeat the name. */
struct range {
    struct gs_trace *trace; /* in a forked child, the parent's ignores the end */
    const struct gs_track *track;
    char *name;
};

/* A range is in slot id % SLOT_COUNT: ids whose slot is taken are skipped. */
static struct slot {
    _Atomic uint64_t id;
    struct range range;
} slots[SLOT_COUNT];

static _Atomic uint64_t last_id;
static atomic_uint open_count;

static uint64_t add_range(struct range range)
{
    for (;;) {
        uint64_t id = ++last_id;
        struct slot *slot = &slots[id % SLOT_COUNT];
        if (atomic_compare_exchange_strong(&slot->id, &(uint64_t){VACANT}, NO_RANGE)) {
            slot->range = range;
            slot->id = id;
            return id;
        }
    }
}

static bool take_range(uint64_t id, struct range *range)
{
    struct slot *slot = &slots[id % SLOT_COUNT];
    if (id == VACANT || !atomic_compare_exchange_strong(&slot->id, &id, NO_RANGE))
        return false;
    *range = slot->range;
    slot->id = VACANT;
    return true;
}

static void write_range_event(enum gs_event_kind kind, uint64_t id, const struct range *range,
                              const struct gs_arg *args, size_t arg_count)
{
    gs_writer->write_marker_nonblocking(range->trace,
                                        &(struct gs_event){.kind = kind,
                                                           .category = GS_CATEGORY_CPU_ZONE,
                                                           .track = range->track,
                                                           .name = range->name,
                                                           .async_id = id,
                                                           .args = args,
                                                           .arg_count = arg_count});
}

uint64_t gs_nvtx_start(struct gs_nvtx_domain *handle, const struct gs_nvtx_attributes *attributes)
{
    GS_KEEP_ERRNO;
    struct gs_nvtx_domain *domain = domain_of(handle);
    struct gs_trace *trace = domain->is_ours ? NULL : gs_session_trace();
    if (!trace)
        return NO_RANGE;
    struct gs_nvtx_message message;
    gs_nvtx_message_read(&message, domain->index, attributes);
    bool has_room = open_count++ < MAX_OPEN_RANGES;
    char *name = has_room ? strndup(message.name, GS_TEXT_MAX_BYTES) : NULL;
    if (!name) {
        open_count--;
        count_loss(has_room ? GS_LOSS_NO_MEMORY : GS_LOSS_INVALID);
        return NO_RANGE;
    }
    const char *track_name = domain->name ? domain->name : "NVTX";
    if (!domain->track)
        domain->track =
            gs_writer->track(trace, &(struct gs_track){.kind = GS_TRACK_OTHER, .name = track_name});
    struct range range = {trace, domain->track, name};
    uint64_t id = add_range(range);
    write_range_event(GS_EVENT_ASYNC_BEGIN, id, &range, message.args, message.arg_count);
    return id;
}

void gs_nvtx_end(uint64_t id)
{
    GS_KEEP_ERRNO;
    struct range range;
    if (id == NO_RANGE)
        return;
    if (!take_range(id, &range)) {
        count_loss(GS_LOSS_INVALID);
        return;
    }
    write_range_event(GS_EVENT_ASYNC_END, id, &range, NULL, 0);
    free(range.name);
    open_count--;
}

/* A thread's push/pop ranges in one domain. */
struct stack {
    GS_ARRAY(uint64_t) zones;
    size_t unrecorded; /* ranges above those, for which there was no room */
};

/* It is indexed by domain. */
typedef GS_ARRAY(struct stack) thread_stacks;

static struct gs_thread_key stacks_key;

/* The writer ends the zones that a thread leaves open. */
static void free_stacks(void *value)
{
    thread_stacks *stacks = value;
    GS_ARRAY_FOR_EACH (stack, stacks)
        GS_ARRAY_FINISH(&stack->zones);
    GS_ARRAY_FINISH(stacks);
    free(stacks);
}

__attribute__((constructor)) static void create_key(void)
{
    gs_thread_key_init(&stacks_key, free_stacks);
}

static thread_stacks *own_stacks(void)
{
    thread_stacks *stacks = gs_thread_key_get(&stacks_key);
    if (stacks)
        return stacks;
    stacks = calloc(1, sizeof *stacks);
    if (stacks && gs_thread_key_set(&stacks_key, stacks))
        return stacks;
    free(stacks);
    return NULL;
}

/* Returns NULL, and counts a loss, if memory ran out. */
static struct stack *stack_of(const struct gs_nvtx_domain *domain)
{
    thread_stacks *stacks = own_stacks();
    while (stacks && stacks->count <= domain->index && GS_ARRAY_RESERVE(stacks, 1))
        stacks->items[stacks->count++] = (struct stack){0};
    if (stacks && domain->index < stacks->count)
        return &stacks->items[domain->index];
    count_loss(GS_LOSS_NO_MEMORY);
    return NULL;
}

static int depth(const struct stack *stack)
{
    size_t count = stack->zones.count + stack->unrecorded;
    return count < INT_MAX ? (int)count : INT_MAX;
}

int gs_nvtx_push(struct gs_nvtx_domain *handle, const struct gs_nvtx_attributes *attributes)
{
    GS_KEEP_ERRNO;
    const struct gs_nvtx_domain *domain = domain_of(handle);
    struct stack *stack = stack_of(domain);
    if (!stack)
        return -1;
    int level = depth(stack);
    if (domain->is_ours) {
        stack->unrecorded++;
    } else if (level >= MAX_DEPTH || stack->unrecorded || !GS_ARRAY_RESERVE(&stack->zones, 1)) {
        stack->unrecorded++;
        count_loss(level >= MAX_DEPTH ? GS_LOSS_INVALID : GS_LOSS_NO_MEMORY);
    } else {
        struct gs_nvtx_message message;
        gs_nvtx_message_read(&message, domain->index, attributes);
        struct gs_trace *trace = gs_session_trace();
        stack->zones.items[stack->zones.count++] =
            trace ? gs_writer->begin_zone(trace, domain->name, message.name, message.args,
                                          message.arg_count)
                  : 0;
    }
    return level;
}

int gs_nvtx_pop(struct gs_nvtx_domain *handle)
{
    GS_KEEP_ERRNO;
    const struct gs_nvtx_domain *domain = domain_of(handle);
    struct stack *stack = stack_of(domain);
    if (!stack)
        return -1;
    if (depth(stack) == 0) {
        if (!domain->is_ours)
            count_loss(GS_LOSS_INVALID);
        return -1;
    }
    if (stack->unrecorded)
        stack->unrecorded--;
    else
        gs_writer->end_zone(stack->zones.items[--stack->zones.count]);
    return depth(stack);
}
