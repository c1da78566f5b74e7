#include "cli/renderdoc/replay_records.h"

#include "base/text.h"
#include "model/shader_identity.h"

enum record_kind {
    RECORD_FAILURE,
    RECORD_CODE,
    RECORD_PIPELINE,
    RECORD_LABELS,
    RECORD_ACTION,
    RECORD_END,
};

struct records {
    FILE *file;
    bool is_broken; /* from then on, numbers are 0 and bytes are empty */
    struct gs_bytes bytes;
    GS_ARRAY(struct gs_code) codes;
    GS_ARRAY(const struct gs_named_shader *) pipelines;
    GS_ARRAY(struct gs_replayed_action) actions;
    const char *labels;
};

#define ADD(records, array, value)                      \
    do {                                                \
        if (GS_ARRAY_RESERVE(array, 1))                 \
            (array)->items[(array)->count++] = (value); \
        else                                            \
            (records)->is_broken = true;                \
    } while (0)

static uint64_t read_number(struct records *records)
{
    uint64_t number = 0;
    records->is_broken = records->is_broken || fread(&number, sizeof number, 1, records->file) != 1;
    return records->is_broken ? 0 : number;
}

/* Into records->bytes, with a terminator after them. */
static const char *read_bytes(struct records *records)
{
    struct gs_bytes *bytes = &records->bytes;
    uint64_t size = read_number(records);
    bytes->count = 0;
    if (size >= UINT32_MAX || !gs_bytes_reserve(bytes, size + 1) ||
        fread(bytes->items, 1, size, records->file) != size) {
        records->is_broken = true;
        return "";
    }
    bytes->count = size;
    bytes->items[size] = '\0';
    return (const char *)bytes->items;
}

static const char *keep_clean(const char *text)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    gs_text_clean(text, clean);
    return gs_intern_text(clean);
}

/* NULL for an empty one. */
static const char *read_text(struct records *records)
{
    return keep_clean(read_bytes(records));
}

static struct gs_bytes take_bytes(struct records *records)
{
    read_bytes(records);
    struct gs_bytes bytes = records->bytes;
    records->bytes = (struct gs_bytes){0};
    return bytes;
}

static void read_code(struct records *records)
{
    const char *spirv = read_bytes(records);
    if (!records->is_broken)
        ADD(records, &records->codes, gs_code_identify(spirv, records->bytes.count));
}

static const struct gs_stage_code *read_stage(struct records *records)
{
    enum gs_stage stage = gs_stage_of((uint32_t)read_number(records));
    uint64_t index = read_number(records);
    struct gs_code code =
        index < records->codes.count ? records->codes.items[index] : GS_ABSENT_CODE;
    code.debug_name = read_text(records);
    struct gs_bytes entry_point = take_bytes(records);
    struct gs_bytes data = take_bytes(records);
    GS_ARRAY(struct gs_constant) entries = {0};
    for (uint64_t left = read_number(records); left > 0 && !records->is_broken; left--) {
        struct gs_constant entry = {.id = (uint32_t)read_number(records)};
        entry.offset = (uint32_t)read_number(records);
        entry.size = read_number(records);
        ADD(records, &entries, entry);
    }
    struct gs_constants constants = {(uint32_t)entries.count, entries.items, data.count,
                                     data.items};
    const struct gs_stage_code *kept =
        records->is_broken
            ? NULL
            : gs_intern_stage(stage, &code, (const char *)entry_point.items, &constants);
    GS_ARRAY_FINISH(&entries);
    gs_bytes_finish(&data);
    gs_bytes_finish(&entry_point);
    return kept;
}

static void read_pipeline(struct records *records)
{
    const char *name = read_text(records);
    GS_ARRAY(const struct gs_stage_code *) stages = {0};
    for (uint64_t left = read_number(records); left > 0 && !records->is_broken; left--)
        ADD(records, &stages, read_stage(records));
    ADD(records, &records->pipelines, gs_intern_shader(stages.items, stages.count, NULL, 0, name));
    GS_ARRAY_FINISH(&stages);
}

static void read_labels(struct records *records)
{
    struct gs_bytes path = {0};
    for (uint64_t left = read_number(records); left > 0 && !records->is_broken; left--) {
        gs_label_append(&path, read_bytes(records));
        gs_bytes_append(&path, left > 1 ? "/" : "", 1);
    }
    records->is_broken |= path.failed;
    records->labels = records->is_broken ? NULL : keep_clean((const char *)path.items);
    gs_bytes_finish(&path);
}

static void read_action(struct records *records)
{
#define DRAW(...) GS_CATEGORY_GPU_DRAW,
#define DISPATCH(...) GS_CATEGORY_GPU_DISPATCH,
#define COPY(...) GS_CATEGORY_GPU_COPY,
    static const enum gs_category categories[] = {
        GS_DRAW_ACTIONS(DRAW) GS_DISPATCH_ACTIONS(DISPATCH) GS_COPY_ACTIONS(COPY)};
    static const char *const commands[] = {GS_TIMED_COMMANDS};

    uint64_t command = read_number(records);
    if (command >= GS_COUNT_OF(commands)) {
        records->is_broken = true;
        return;
    }
    struct gs_replayed_action action = {
        .category = categories[command],
        .command = commands[command],
        .labels = records->labels,
    };
    action.event_id = (uint32_t)read_number(records);
    action.sub_draws = (uint32_t)read_number(records);
    action.submit = read_number(records);
    uint64_t pipeline = read_number(records);
    action.duration_ns = read_number(records);
    action.why_untimed = read_text(records);

    const struct gs_named_shader *named =
        pipeline < records->pipelines.count ? records->pipelines.items[pipeline] : NULL;
    action.shader = gs_shader_of(named);
    action.name = named && named->name ? keep_clean(named->name) : action.command;
    size_t count = records->actions.count;
    if (count > 0 && records->actions.items[count - 1].submit == action.submit)
        action.ordinal = records->actions.items[count - 1].ordinal + 1;
    ADD(records, &records->actions, action);
}

bool gs_replay_read_records(FILE *file, struct gs_replay *replay, const char **failure)
{
    static void (*const readers[RECORD_END])(struct records *) = {
        [RECORD_CODE] = read_code,
        [RECORD_PIPELINE] = read_pipeline,
        [RECORD_LABELS] = read_labels,
        [RECORD_ACTION] = read_action,
    };
    struct records records = {.file = file};
    uint64_t kind;
    while ((kind = read_number(&records)) < RECORD_END && readers[kind])
        readers[kind](&records);
    *failure = kind == RECORD_FAILURE ? read_text(&records) : NULL;
    if (kind == RECORD_END) {
        replay->frame = read_number(&records);
        replay->renderdoc_version = read_text(&records);
    }
    replay->actions = records.actions.items;
    replay->action_count = records.actions.count;
    GS_ARRAY_FINISH(&records.codes);
    GS_ARRAY_FINISH(&records.pipelines);
    gs_bytes_finish(&records.bytes);
    return kind == RECORD_END && !records.is_broken;
}
