#include "model/format/perfetto_interning.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/format/protobuf.h"

#define MAX_KEPT_TEXT_BYTES (2 << 20)

bool gs_interning_init(struct gs_interning *interning)
{
    return gs_map_init(&interning->texts, 13);
}

void gs_interning_finish(struct gs_interning *interning)
{
    gs_map_finish(&interning->texts, free);
    gs_bytes_finish(&interning->declarations);
}

void gs_interning_start_chunk(struct gs_interning *interning)
{
    if (interning->text_bytes > MAX_KEPT_TEXT_BYTES) {
        gs_map_clear(&interning->texts, free);
        memset(interning->recent, 0, sizeof interning->recent);
        interning->text_bytes = 0;
    }
    interning->chunk++;
    memset(interning->last_iid, 0, sizeof interning->last_iid);
    gs_bytes_rewind(&interning->declarations, 0);
}

static struct gs_interned_text *find_or_add(struct gs_interning *interning, const char *text)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t length = gs_text_clean(text, clean);
    uint64_t key = gs_hash(clean, length);
    struct gs_interned_text *interned = gs_map_get(&interning->texts, key);
    if (interned)
        return interned;

    size_t size = sizeof *interned + length + 1;
    interned = calloc(1, size);
    if (!interned || !gs_map_put(&interning->texts, key, interned)) {
        free(interned);
        interning->declarations.failed = true;
        return NULL;
    }
    memcpy(interned->text, clean, length);
    interning->text_bytes += size;
    return interned;
}

void gs_interning_refresh(struct gs_interning *interning, struct gs_recent_text *recent,
                          const char *text, bool is_static)
{
    if (!recent->interned || strcmp(recent->interned->text, text) != 0)
        recent->interned = find_or_add(interning, text);
    recent->lasting_source = is_static && recent->interned ? text : NULL;
}

void gs_interning_declare(struct gs_interning *interning, struct gs_interned_text *interned,
                          enum gs_text_use use)
{
    static const unsigned fields[GS_TEXT_USE_COUNT] = {
        [GS_TEXT_CATEGORY] = GS_PF_INTERNED_CATEGORY,
        [GS_TEXT_EVENT_NAME] = GS_PF_INTERNED_EVENT_NAME,
        [GS_TEXT_ARG_NAME] = GS_PF_INTERNED_ANNOTATION_NAME,
        [GS_TEXT_ARG_VALUE] = GS_PF_INTERNED_ANNOTATION_STRING,
    };
    struct gs_bytes *out = &interning->declarations;
    size_t length = strlen(interned->text);
    if (!gs_bytes_reserve(out, length + (size_t)3 * GS_PB_FIELD_BYTES))
        return;
    interned->uses[use].chunk = interning->chunk;
    interned->uses[use].iid = ++interning->last_iid[use];

    uint8_t *entry = gs_pb_open(out->items + out->count, fields[use]);
    uint8_t *at = gs_pb_uint(entry, GS_PF_INTERNED_ENTRY_IID, interned->uses[use].iid);
    at = gs_pb_bytes(at, GS_PF_INTERNED_ENTRY_TEXT, interned->text, length);
    out->count = (size_t)(gs_pb_close(entry, at) - out->items);
}
