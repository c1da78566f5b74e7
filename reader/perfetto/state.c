#include "reader/perfetto/state.h"

#include "base/hash.h"
#include "base/text.h"

#define MAX_INTERNED_BYTES ((size_t)32 << 20)

void gs_perfetto_finish(struct gs_perfetto_state *state)
{
    for (enum gs_text_table table = 0; table < GS_TEXT_TABLE_COUNT; table++)
        GS_ARRAY_FINISH(&state->tables[table]);
    free(state->texts);
}

void gs_perfetto_start_chunk(struct gs_perfetto_state *state)
{
    for (enum gs_text_table table = 0; table < GS_TEXT_TABLE_COUNT; table++)
        state->tables[table].count = 0;
    state->texts_size = 0;
    state->interned_bytes = 0;
    state->chunk++;
}

static bool intern_entry(struct gs_perfetto_state *state, enum gs_text_table table,
                         struct gs_wire entry)
{
    uint64_t id = 0;
    struct gs_wire text = {entry.at, entry.at};
    for (struct gs_field field; gs_wire_next(&entry, &field);) {
        if (field.tag == GS_VARINT(GS_PF_INTERNED_ENTRY_IID))
            id = field.value;
        else if (field.tag == GS_BYTES(GS_PF_INTERNED_ENTRY_TEXT))
            text = field.bytes;
    }
    if (!gs_perfetto_is_read(state, entry))
        return false;
    if (id != state->tables[table].count + 1)
        return gs_source_refuse(state->source, "a text is declared out of order");
    if (gs_wire_size(text) > GS_TEXT_MAX_BYTES)
        return gs_source_refuse(state->source, GS_TEXT_TOO_LONG);
    state->interned_bytes += sizeof(struct gs_interned) + gs_wire_size(text);
    if (state->interned_bytes > MAX_INTERNED_BYTES)
        return gs_source_refuse(state->source, "a chunk's texts are over the limit of 32 MiB");

    if (!state->texts)
        state->texts = malloc(MAX_INTERNED_BYTES);
    struct gs_interned *interned = state->texts ? GS_ARRAY_PUSH(&state->tables[table]) : NULL;
    if (!interned)
        return gs_input_out_of_memory(&state->source->input);
    char *copy = memcpy(state->texts + state->texts_size, text.at, gs_wire_size(text));
    copy[gs_wire_size(text)] = '\0';
    state->texts_size += gs_wire_size(text) + 1;
    *interned = (struct gs_interned){.text = copy};
    if (table == GS_TABLE_CATEGORIES)
        interned->category = gs_category_from_name(copy);
    else if (table == GS_TABLE_ARG_NAMES)
        interned->role = gs_role_of(copy);
    else if (table == GS_TABLE_ARG_TEXTS)
        interned->is_hash = gs_hash_parse(copy, &interned->hash);
    return true;
}

bool gs_perfetto_intern(struct gs_perfetto_state *state, struct gs_wire interned_data)
{
    static const uint64_t tags[GS_TEXT_TABLE_COUNT] = {
        [GS_TABLE_CATEGORIES] = GS_BYTES(GS_PF_INTERNED_CATEGORY),
        [GS_TABLE_EVENT_NAMES] = GS_BYTES(GS_PF_INTERNED_EVENT_NAME),
        [GS_TABLE_ARG_NAMES] = GS_BYTES(GS_PF_INTERNED_ANNOTATION_NAME),
        [GS_TABLE_ARG_TEXTS] = GS_BYTES(GS_PF_INTERNED_ANNOTATION_STRING),
    };
    for (struct gs_field field; gs_wire_next(&interned_data, &field);)
        for (enum gs_text_table table = 0; table < GS_TEXT_TABLE_COUNT; table++)
            if (field.tag == tags[table] && !intern_entry(state, table, field.bytes))
                return false;
    return gs_perfetto_is_read(state, interned_data);
}

struct descriptor {
    uint64_t format;
    const char *kind;
    struct gs_process process;
    struct gs_track track;
};

static bool read_process(struct gs_perfetto_state *state, struct gs_wire wire,
                         struct gs_process *process)
{
    for (struct gs_field field; gs_wire_next(&wire, &field);) {
        if (field.tag == GS_VARINT(GS_PF_PROCESS_PID))
            process->pid = (uint32_t)field.value;
        else if (field.tag == GS_BYTES(GS_PF_PROCESS_NAME) &&
                 !gs_perfetto_text(state, &field, &process->name))
            return false;
    }
    return gs_perfetto_is_read(state, wire);
}

static bool read_identity(struct gs_perfetto_state *state, struct gs_wire wire,
                          struct descriptor *descriptor)
{
    for (struct gs_field field; gs_wire_next(&wire, &field);) {
        const char **text = NULL;
        switch (field.tag) {
        case GS_VARINT(GS_PF_GPUSPAN_FORMAT):
            descriptor->format = field.value;
            break;
        case GS_VARINT(GS_PF_GPUSPAN_PROCESS_ID):
            descriptor->process.id = field.value;
            break;
        case GS_VARINT(GS_PF_GPUSPAN_TRACK):
            descriptor->track.index = (uint32_t)field.value;
            break;
        case GS_VARINT(GS_PF_GPUSPAN_TID):
            descriptor->track.tid = (uint32_t)field.value;
            break;
        case GS_BYTES(GS_PF_GPUSPAN_KIND):
            text = &descriptor->kind;
            break;
        case GS_BYTES(GS_PF_GPUSPAN_NAME):
            text = &descriptor->track.name;
            break;
        case GS_BYTES(GS_PF_GPUSPAN_API):
            text = &descriptor->track.api;
            break;
        case GS_BYTES(GS_PF_GPUSPAN_TIMING):
            text = &descriptor->track.timing;
            break;
        default:
            break;
        }
        if (text && !gs_perfetto_text(state, &field, text))
            return false;
    }
    return gs_perfetto_is_read(state, wire);
}

bool gs_perfetto_declare_track(struct gs_perfetto_state *state, struct gs_wire descriptor)
{
    struct gs_source *source = state->source;
    struct descriptor declared = {.kind = ""};
    uint64_t uuid = 0;
    gs_draft_start(&state->draft);
    for (struct gs_field field; gs_wire_next(&descriptor, &field);) {
        if (field.tag == GS_VARINT(GS_PF_TRACK_UUID))
            uuid = field.value;
        if (field.tag == GS_BYTES(GS_PF_TRACK_PROCESS) &&
            !read_process(state, field.bytes, &declared.process))
            return false;
        if (field.tag == GS_BYTES(GS_PF_TRACK_GPUSPAN) &&
            !read_identity(state, field.bytes, &declared))
            return false;
    }
    if (!gs_perfetto_is_read(state, descriptor) || !gs_source_check_format(source, declared.format))
        return false;

    declared.track.kind = gs_track_kind_from_name(declared.kind);
    bool is_process = declared.track.kind == GS_TRACK_PROCESS && !(uuid & GS_PF_GLOBAL_UUID_BIT);
    struct gs_source_process *owner = is_process
                                          ? gs_source_declare_process(source, &declared.process)
                                          : gs_map_get(&source->processes, declared.process.id);
    if (!owner)
        return gs_source_refuse(source, "a track's process was not declared");
    struct gs_source_track *track = gs_source_declare_track(source, owner, &declared.track);
    return track && gs_source_declare_lane(source, uuid, track);
}
