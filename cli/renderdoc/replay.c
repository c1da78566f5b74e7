#include "cli/renderdoc/replay.h"

#include <stdio.h>

#include "base/os/child.h"
#include "base/text.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "model/options.h"
#include "model/shader_identity.h"
#include "model/vulkan_commands.h"

#define PYTHON_VARIABLE "GPUSPAN_RENDERDOC_PYTHON"
#define SYSTEM_PYTHON "/usr/bin/python3"
#define SCRIPT_PLACE "/share/gpuspan/replay/replay.py"
#define CAPTURE_MARK "RDOC"
#define EXIT_NOT_STARTED 127

/* These are the commands that the layer times. An action gives its place in it. */
#define COMMAND_NAME(name, ...) "vk" #name,
#define TIMED_COMMANDS GS_ACTIONS(COMMAND_NAME)

/* The script writes records that each start with their kind. A number is 64 bits in the machine's
 * order, and bytes follow their count. */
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
    struct gs_replay *replay;
    bool is_broken; /* From then on, numbers are 0 and bytes are empty. */
    struct gs_bytes bytes;
    GS_ARRAY(struct gs_code) codes;
    GS_ARRAY(const struct gs_named_shader *) pipelines;
    const char *labels;
};

#define ADD(records, array, value) \
    (void)(GS_ARRAY_APPEND(array, value) || ((records)->is_broken = true))

static uint64_t read_number(struct records *records)
{
    uint64_t number = 0;
    records->is_broken = records->is_broken || fread(&number, sizeof number, 1, records->file) != 1;
    return records->is_broken ? 0 : number;
}

/* Reads them into records->bytes, with a terminator after them. */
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

static const char *intern_clean(const char *text)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    gs_text_clean(text, clean);
    return gs_intern_text(clean);
}

/* Returns NULL for an empty text. */
static const char *read_text(struct records *records)
{
    return intern_clean(read_bytes(records));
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
    const struct gs_stage_code *interned =
        records->is_broken
            ? NULL
            : gs_intern_stage(stage, &code, (const char *)entry_point.items, &constants);
    GS_ARRAY_FINISH(&entries);
    gs_bytes_finish(&data);
    gs_bytes_finish(&entry_point);
    return interned;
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
    records->labels = records->is_broken ? NULL : intern_clean((const char *)path.items);
    gs_bytes_finish(&path);
}

static void read_action(struct records *records)
{
#define DRAW(...) GS_CATEGORY_GPU_DRAW,
#define DISPATCH(...) GS_CATEGORY_GPU_DISPATCH,
#define COPY(...) GS_CATEGORY_GPU_COPY,
    static const enum gs_category categories[] = {
        GS_DRAW_ACTIONS(DRAW) GS_DISPATCH_ACTIONS(DISPATCH) GS_COPY_ACTIONS(COPY)};
    static const char *const commands[] = {TIMED_COMMANDS};

    uint64_t command = read_number(records);
    if (command >= GS_COUNT_OF(commands)) {
        records->is_broken = true;
        return;
    }
    struct gs_captured_action action = {.labels = records->labels};
    action.event_id = (uint32_t)read_number(records);
    action.sub_draws = (uint32_t)read_number(records);
    action.submit = read_number(records);
    uint64_t pipeline = read_number(records);
    action.duration_ns = read_number(records);
    action.why_untimed = read_text(records);

    const struct gs_named_shader *named =
        pipeline < records->pipelines.count ? records->pipelines.items[pipeline] : NULL;
    action.shader = gs_shader_of(named);
    action.identity = (struct gs_action_identity){
        categories[command], commands[command], .has_hash = action.shader != NULL,
        .hash = action.shader ? action.shader->hash : 0,
        .name = named && named->name ? intern_clean(named->name) : commands[command]};
    struct gs_replay *replay = records->replay;
    size_t count = replay->actions.count;
    if (count > 0 && replay->actions.items[count - 1].submit == action.submit)
        action.ordinal = replay->actions.items[count - 1].ordinal + 1;
    ADD(records, &replay->actions, action);
}

/* Returns whether they are whole. If not, `failure` is what the script wrote of it, or NULL. */
static bool read_records(FILE *file, struct gs_replay *replay, const char **failure)
{
    static void (*const readers[RECORD_END])(struct records *) = {
        [RECORD_CODE] = read_code,
        [RECORD_PIPELINE] = read_pipeline,
        [RECORD_LABELS] = read_labels,
        [RECORD_ACTION] = read_action,
    };
    struct records records = {file, replay};
    uint64_t kind;
    while ((kind = read_number(&records)) < RECORD_END && readers[kind])
        readers[kind](&records);
    *failure = kind == RECORD_FAILURE ? read_text(&records) : NULL;
    if (kind == RECORD_END) {
        replay->frame = read_number(&records);
        replay->renderdoc_version = read_text(&records);
    }
    GS_ARRAY_FINISH(&records.codes);
    GS_ARRAY_FINISH(&records.pipelines);
    gs_bytes_finish(&records.bytes);
    return kind == RECORD_END && !records.is_broken;
}

bool gs_is_renderdoc_capture(const char *path)
{
    struct gs_path_info info;
    FILE *file = gs_path_get_info(path, &info) && info.is_file ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[sizeof CAPTURE_MARK];
    bool is_capture = fgets(start, sizeof start, file) && strcmp(start, CAPTURE_MARK) == 0;
    fclose(file);
    return is_capture;
}

static const char *last_line(FILE *log, char *text, size_t size)
{
    size_t length = gs_read_tail(log, text, size);
    while (length > 0 && text[length - 1] == '\n')
        text[--length] = '\0';
    const char *newline = strrchr(text, '\n');
    return length == 0 ? "it printed nothing" : newline ? newline + 1 : text;
}

static void explain_exit(const char *path, const char *python, struct gs_child_exit outcome,
                         FILE *log)
{
    char text[512];
    const char *printed =
        outcome.start_error ? strerror(outcome.start_error) : last_line(log, text, sizeof text);
    if (gs_is_stop_signal(outcome.signal))
        gs_say("the replay of %s was interrupted", path);
    else if (gs_is_alarm_signal(outcome.signal))
        gs_say("can't replay %s: RenderDoc made no progress for 10 minutes; see whether it opens "
               "in qrenderdoc, or capture less work",
               path);
    else if (outcome.signal)
        gs_say("can't replay %s: RenderDoc crashed (%s; %s); see whether it opens in qrenderdoc, "
               "and try a newer RenderDoc or another frame",
               path, strsignal(outcome.signal), printed);
    else if (outcome.start_error || outcome.status == EXIT_NOT_STARTED)
        gs_say("can't run %s: %s; install python3-renderdoc, or set " PYTHON_VARIABLE
               " to a Python that has RenderDoc's module",
               python, printed);
    else
        gs_say("can't replay %s: %s ended with status %d and no result (%s); set " PYTHON_VARIABLE
               " to a Python 3 with the module of RenderDoc 1.24 or later",
               path, python, outcome.status, printed);
}

/* The capture goes as a stream, since RenderDoc's module takes only names that are UTF-8. */
static bool run_script(const char *path, FILE *capture, FILE *records, FILE *log,
                       struct gs_replay *replay)
{
    const char *python = gs_variable(PYTHON_VARIABLE) ? getenv(PYTHON_VARIABLE) : SYSTEM_PYTHON;
    const char *script = gs_installed_path(SCRIPT_PLACE);
    if (!gs_path_allows(script, GS_ACCESS_READ))
        return gs_say_failure("can't read %s: %s; install gpuspan again", script, strerror(errno));
    const char *const argv[] = {python,
                                "-B",
                                script,
                                GS_CHILD_STREAM_PATH(3),
                                GS_CHILD_STREAM_PATH(4),
                                gs_intern_format("%u", replay->replays),
                                gs_intern_format("%d", GS_MAX_OPEN_LABELS),
                                TIMED_COMMANDS NULL};
    struct gs_child_exit outcome = gs_child_run(&(struct gs_child_plan){
        .argv = argv,
        /* The replay is a Vulkan program, which must be neither traced nor captured. */
        .variables = GS_WORDS("GPUSPAN", "ENABLE_VULKAN_RENDERDOC_CAPTURE"),
        .streams = {NULL, log, log, capture, records},
        .role = GS_CHILD_HELPER});

    /* A whole result counts even if RenderDoc then crashed on its way out. */
    const char *failure;
    bool is_whole = read_records(records, replay, &failure);
    if (failure)
        gs_say("can't replay %s: %s", path, failure);
    else if (!is_whole)
        explain_exit(path, python, outcome, log);
    return is_whole;
}

bool gs_replay_capture(const char *path, unsigned replays, struct gs_replay *replay)
{
    *replay = (struct gs_replay){.frame = GS_NONE, .replays = replays};
    if (replays > 0 && !gs_is_renderdoc_capture(path))
        return gs_say_failure("can't replay %s: %s", path,
                              !gs_path_allows(path, GS_ACCESS_READ)
                                  ? strerror(errno)
                                  : "it is not a RenderDoc capture; name a .rdc file");
    /* These are files and not pipes, so that nothing that the script leaves running is awaited. */
    FILE *files[] = {replays > 0 ? fopen(path, "re") : NULL, gs_stream_create_in_memory(0),
                     gs_stream_create_in_memory(0)};
    bool is_done = (files[0] || replays == 0) && files[1] && files[2]
                       ? run_script(path, files[0], files[1], files[2], replay)
                       : gs_say_failure("can't replay %s: %s", path, strerror(errno));
    for (size_t i = 0; i < GS_COUNT_OF(files); i++)
        if (files[i])
            fclose(files[i]);
    return is_done;
}

bool gs_replay_check(void)
{
    /* With no replays, the script only loads the module. */
    return gs_replay_capture("captures", 0, &(struct gs_replay){0});
}
