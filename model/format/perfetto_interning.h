/* The texts that a chunk of a Perfetto trace has declared, each under a small number. */
#ifndef GPUSPAN_MODEL_FORMAT_PERFETTO_INTERNING_H
#define GPUSPAN_MODEL_FORMAT_PERFETTO_INTERNING_H

#include "base/bytes.h"
#include "base/map.h"

#define GS_RECENT_TEXT_BITS 11

/* Perfetto numbers each of these apart. */
enum gs_text_use {
    GS_TEXT_CATEGORY,
    GS_TEXT_EVENT_NAME,
    GS_TEXT_ARG_NAME,
    GS_TEXT_ARG_VALUE,
    GS_TEXT_USE_COUNT,
};

struct gs_interned_text {
    struct {
        uint32_t chunk; /* the last that declared it */
        uint32_t iid;
    } uses[GS_TEXT_USE_COUNT];
    char text[];
};

struct gs_recent_text {
    struct gs_interned_text *interned;
    const char *lasting_source; /* an address at which it will always stand, or NULL */
};

struct gs_interning {
    struct gs_map texts; /* by hash; kept across chunks */
    size_t text_bytes;
    /* By the address that a text last came from: comparing is cheaper than cleaning and hashing. */
    struct gs_recent_text recent[1 << GS_RECENT_TEXT_BITS];
    uint32_t chunk;
    uint32_t last_iid[GS_TEXT_USE_COUNT];
    /* The body of an InternedData message for the next packet. It fails if memory runs out. */
    struct gs_bytes declarations;
};

bool gs_interning_init(struct gs_interning *interning);
void gs_interning_finish(struct gs_interning *interning);
/* Every text that was found before may be gone after this. */
void gs_interning_start_chunk(struct gs_interning *interning);

void gs_interning_refresh(struct gs_interning *interning, struct gs_recent_text *recent,
                          const char *text, bool is_static);
void gs_interning_declare(struct gs_interning *interning, struct gs_interned_text *interned,
                          enum gs_text_use use);

/* Tries `recent` first, and leaves the text in it. NULL if memory ran out. */
static inline struct gs_interned_text *gs_interning_find_in(struct gs_interning *interning,
                                                            struct gs_recent_text *recent,
                                                            const char *text, bool is_static)
{
    if (recent->lasting_source != text)
        gs_interning_refresh(interning, recent, text, is_static);
    return recent->interned;
}

static inline struct gs_interned_text *gs_interning_find(struct gs_interning *interning,
                                                         const char *text, bool is_static)
{
    return gs_interning_find_in(interning,
                                &interning->recent[gs_spread((uintptr_t)text, GS_RECENT_TEXT_BITS)],
                                text, is_static);
}

static inline uint32_t gs_interning_iid(struct gs_interning *interning,
                                        struct gs_interned_text *interned, enum gs_text_use use)
{
    if (!interned)
        return 0;
    if (interned->uses[use].chunk != interning->chunk)
        gs_interning_declare(interning, interned, use);
    return interned->uses[use].iid;
}

static inline uint32_t gs_interning_iid_of(struct gs_interning *interning, const char *text,
                                           bool is_static, enum gs_text_use use)
{
    return gs_interning_iid(interning, gs_interning_find(interning, text ? text : "", is_static),
                            use);
}

#endif
