/* An event as one of our files has it, with hashes and work among its arguments, on its way to a
 * gs_event. A draft owns no memory, and is not thread-safe. Errors unwind: see input.h. */
#ifndef GPUSPAN_READER_COMMON_DRAFT_H
#define GPUSPAN_READER_COMMON_DRAFT_H

#include "reader/common/input.h"

#define GS_TOO_MANY_ARGS "an event has too many arguments"
/* Our encoders cut each text at GS_TEXT_MAX_BYTES. */
#define GS_TEXT_TOO_LONG "a name or text is over the limit of 4096 bytes"

static inline bool gs_role_is_hash(enum gs_role role)
{
    return role == GS_ROLE_HASH || role >= GS_ROLE_FIRST_STAGE;
}

struct gs_draft_arg {
    struct gs_arg arg;
    enum gs_role role;
    bool is_hash; /* Its text is a hash, and `hash` is the value. */
    uint64_t hash;
};

struct gs_draft {
    struct gs_event event;
    unsigned work_written; /* has bit n set for a member of the work with role n */
    struct gs_shader shader;
    size_t stored_count;
    struct gs_draft_arg stored[GS_EVENT_MAX_ARGS + GS_ROLE_COUNT];
    struct gs_arg args[GS_EVENT_MAX_ARGS];
};

/* If the compiler saw its value, it would clear each event with a slow string instruction. */
extern const struct gs_event gs_blank_event;

static inline void gs_draft_start(struct gs_draft *draft)
{
    draft->event = gs_blank_event;
    draft->work_written = 0;
    draft->stored_count = 0;
}

/* Returns a new, zeroed argument. */
static inline struct gs_draft_arg *gs_draft_add(struct gs_draft *draft, struct gs_input *input)
{
    if (draft->stored_count == GS_COUNT_OF(draft->stored))
        gs_input_refuse(input, GS_TOO_MANY_ARGS);
    draft->stored[draft->stored_count] = (struct gs_draft_arg){0};
    return &draft->stored[draft->stored_count++];
}

/* Returns NULL if no argument has that role and is a whole number. */
static inline const struct gs_arg *gs_draft_find(const struct gs_draft *draft, enum gs_role role)
{
    for (size_t i = 0; i < draft->stored_count; i++)
        if (draft->stored[i].role == role && draft->stored[i].arg.type == GS_ARG_UINT)
            return &draft->stored[i].arg;
    return NULL;
}

/* Given the event's kind, track, times and category, sorts its arguments into their members. An
 * instant may turn out to be a span or a record. */
void gs_draft_finish(struct gs_draft *draft, struct gs_input *input);

#endif
