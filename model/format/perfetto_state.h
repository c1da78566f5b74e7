/* What the Perfetto encoder remembers of its chunk. */
#ifndef GPUSPAN_MODEL_FORMAT_PERFETTO_STATE_H
#define GPUSPAN_MODEL_FORMAT_PERFETTO_STATE_H

#include "model/format/perfetto_interning.h"
#include "model/format/perfetto_packets.h"

#define GS_SHADER_CACHE_BITS 12
#define GS_SHADER_CACHE_PROBES 8
#define GS_CACHED_ANNOTATION_BYTES 48
#define GS_MAX_REPEATED_ARGS 6

/* The name and hash annotations of a shader that this chunk has had. */
struct gs_cached_shader {
    uint64_t hash;
    uint32_t chunk;
    uint32_t size; /* 0 until they are encoded, or if they don't fit */
    struct gs_recent_text name;
    uint8_t annotations[GS_CACHED_ANNOTATION_BYTES];
};

/* What an action must share with the one before it to be written as a repeat. */
struct gs_last_action {
    const struct gs_track *track; /* NULL: nothing can repeat it */
    enum gs_category category;
    const char *command;
    size_t arg_count;
    const char *arg_names[GS_MAX_REPEATED_ARGS];
    uint32_t arg_iids[GS_MAX_REPEATED_ARGS];
};

/* A span's end packet, of which its begin packet's start is a copy but for three bytes. */
struct gs_packet_pattern {
    uint64_t time_high; /* what the times that it serves have above their low bits */
    size_t size;
    uint8_t bytes[32];
};

struct gs_perfetto {
    struct gs_packet_pattern pattern;
    struct gs_last_action last_action;
    struct gs_interning interning;
    const struct gs_process *declared_process;
    uint64_t lane_uuid_base;
    uint32_t category_iids[GS_CATEGORY_COUNT];
    struct gs_cached_shader shaders[(1 << GS_SHADER_CACHE_BITS) + GS_SHADER_CACHE_PROBES];
};

static inline struct gs_cached_shader *gs_perfetto_find_shader(struct gs_perfetto *perfetto,
                                                               uint64_t hash)
{
    struct gs_cached_shader *cached = &perfetto->shaders[gs_spread(hash, GS_SHADER_CACHE_BITS)];
    uint32_t chunk = perfetto->interning.chunk;
    for (int probe = 1;
         probe < GS_SHADER_CACHE_PROBES && cached->chunk == chunk && cached->hash != hash; probe++)
        cached++;
    if (cached->chunk != chunk || cached->hash != hash)
        *cached = (struct gs_cached_shader){.hash = hash, .chunk = chunk};
    return cached;
}

/* After an action was written the general way. */
void gs_perfetto_remember_action(struct gs_perfetto *perfetto, const struct gs_event *span);
bool gs_perfetto_write_repeat(void *state, const struct gs_event *span, uint32_t lane_serial,
                              struct gs_work_context *context, struct gs_bytes *out);

#endif
