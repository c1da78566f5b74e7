#include "nvtx/stacks.h"

#include <limits.h>

#include "base/array.h"
#include "nvtx/session.h"

struct stack {
    GS_ARRAY(uint64_t) zones;
    size_t unrecorded; /* ranges above those, for which there was no room */
};

/* By domain index. */
typedef GS_ARRAY(struct stack) thread_stacks;

static struct gs_thread_key key;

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
    gs_thread_key_init(&key, free_stacks);
}

static thread_stacks *own_stacks(void)
{
    thread_stacks *stacks = gs_thread_key_get(&key);
    if (stacks)
        return stacks;
    stacks = calloc(1, sizeof *stacks);
    if (stacks && gs_thread_key_set(&key, stacks))
        return stacks;
    free(stacks);
    return NULL;
}

/* NULL, which is counted, if memory ran out. */
static struct stack *stack_of(const struct gs_nvtx_domain *domain)
{
    thread_stacks *stacks = own_stacks();
    while (stacks && stacks->count <= domain->index && GS_ARRAY_RESERVE(stacks, 1))
        stacks->items[stacks->count++] = (struct stack){0};
    if (stacks && domain->index < stacks->count)
        return &stacks->items[domain->index];
    gs_nvtx_count_loss(GS_LOSS_NO_MEMORY);
    return NULL;
}

static int depth(const struct stack *stack)
{
    size_t count = stack->zones.count + stack->unrecorded;
    return count < INT_MAX ? (int)count : INT_MAX;
}

int gs_nvtx_push(const struct gs_nvtx_domain *domain, const struct gs_nvtx_message *message)
{
    struct stack *stack = stack_of(domain);
    if (!stack)
        return -1;
    int level = depth(stack);
    if (domain->is_ours) {
        stack->unrecorded++;
    } else if (level >= GS_NVTX_MAX_DEPTH || stack->unrecorded ||
               !GS_ARRAY_RESERVE(&stack->zones, 1)) {
        stack->unrecorded++;
        gs_nvtx_count_loss(level >= GS_NVTX_MAX_DEPTH ? GS_LOSS_INVALID : GS_LOSS_NO_MEMORY);
    } else {
        struct gs_trace *trace = gs_session_trace();
        stack->zones.items[stack->zones.count++] =
            trace ? gs_writer->begin_zone(trace, domain->name, message->name, message->args,
                                          message->arg_count)
                  : 0;
    }
    return level;
}

int gs_nvtx_pop(const struct gs_nvtx_domain *domain)
{
    struct stack *stack = stack_of(domain);
    if (!stack)
        return -1;
    if (depth(stack) == 0) {
        if (!domain->is_ours)
            gs_nvtx_count_loss(GS_LOSS_INVALID);
        return -1;
    }
    if (stack->unrecorded)
        stack->unrecorded--;
    else
        gs_writer->end_zone(stack->zones.items[--stack->zones.count]);
    return depth(stack);
}
