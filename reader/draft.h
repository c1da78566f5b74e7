/* An event as a file has it, with hashes and work among its arguments, on its way to a gs_event. */
#ifndef GPUSPAN_READER_DRAFT_H
#define GPUSPAN_READER_DRAFT_H

#include "reader/source.h"

#define GS_TOO_MANY_ARGS "an event has too many arguments"
/* Our encoders cut each at GS_TEXT_MAX_BYTES. */
#define GS_TEXT_TOO_LONG "a name or text is over the limit of 4096 bytes"

static inline bool gs_role_is_hash(enum gs_role role)
{
    return role == GS_ROLE_HASH || role >= GS_ROLE_FIRST_STAGE;
}

struct gs_draft_arg {
    struct gs_arg arg;
    enum gs_role role;
    bool is_hash; /* for the roles of hashes: the text is one, and this is its value */
    uint64_t hash;
};

struct gs_draft {
    struct gs_event event;
    unsigned work_written; /* gs_work_member bits */
    struct gs_shader shader;
    size_t stored_count;
    struct gs_draft_arg stored[GS_EVENT_MAX_ARGS + GS_ROLE_COUNT];
    struct gs_arg args[GS_EVENT_MAX_ARGS];
    size_t text_size; /* used of the catalog's event_texts */
};

/* Out of sight, or the compiler clears each event with a slow string instruction. */
extern const struct gs_event gs_blank_event;

static inline void gs_draft_start(struct gs_draft *draft)
{
    draft->event = gs_blank_event;
    draft->work_written = 0;
    draft->stored_count = 0;
    draft->text_size = 0;
}

/* Whatever returns false or NULL has left the reason in source->input. */

/* A terminated copy that lasts until the next start. */
const char *gs_draft_text(struct gs_draft *draft, struct gs_source *source, const void *text,
                          size_t length);
/* A new, zeroed argument. */
static inline struct gs_draft_arg *gs_draft_add(struct gs_draft *draft, struct gs_source *source)
{
    if (draft->stored_count == GS_COUNT_OF(draft->stored)) {
        gs_source_refuse(source, GS_TOO_MANY_ARGS);
        return NULL;
    }
    struct gs_draft_arg *added = &draft->stored[draft->stored_count++];
    *added = (struct gs_draft_arg){0};
    return added;
}

/* NULL if there is none with that role and type. */
const struct gs_arg *gs_draft_find(const struct gs_draft *draft, enum gs_role role,
                                   enum gs_arg_type type);

/* Given the event's kind, track, times and category, sorts its arguments into their members. An
 * instant may turn out to be a span or a record. */
bool gs_draft_finish(struct gs_draft *draft, struct gs_source *source);

#endif
