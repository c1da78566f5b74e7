#include "cli/run/join.h"

#include "cli/common/messages.h"
#include "cli/common/stop_signals.h"
#include "cli/common/units.h"
#include "cli/convert/job.h"

/* Enough to take some seconds. */
#define MANY_BYTES ((uint64_t)128 << 20)

struct part_source {
    struct gs_event_source source;
    struct gs_file_pass pass;
    const struct gs_part *parts;
};

static enum gs_read_status read_part(struct gs_event_source *source, size_t input,
                                     gs_event_callback *callback, void *context)
{
    struct part_source *parts = (struct part_source *)source;
    const struct gs_part *part = &parts->parts[input];
    return part->state == GS_PART_EMPTY
               ? GS_READ_EMPTY
               : gs_file_pass_read(&parts->pass, part->path, part->path, callback, context);
}

static void rewind_parts(struct gs_event_source *source)
{
    gs_file_pass_finish(&((struct part_source *)source)->pass);
}

static const char *excuse_part(struct gs_event_source *source, size_t input,
                               bool is_flight_recorder)
{
    const struct gs_part *part = &((struct part_source *)source)->parts[input];
    if (!gs_part_was_interrupted(part))
        return NULL;
    if (is_flight_recorder && part->has_saved_history)
        return "the program was interrupted once its history was written: its last moments are "
               "missing";
    if (is_flight_recorder)
        return "the program was interrupted: the flight recorder's frames since its last write are "
               "lost; touch the trigger before you stop it";
    return part->state == GS_PART_OPEN
               ? "the run was interrupted and the program ran on: its later work is missing"
               : "the program was interrupted: work of its last 100 ms may be missing";
}

static void say_if_long(const struct gs_parts *parts, const struct gs_output_file *file)
{
    uint64_t size = 0;
    for (size_t i = 0; i < parts->list.count; i++)
        size += (uint64_t)parts->list.items[i].size;
    char text[GS_UNIT_TEXT_SIZE];
    if (size >= MANY_BYTES)
        gs_say("writing %s from %s of parts (Ctrl-C to stop, and keep the parts)", file->path,
               gs_format_bytes(size, text));
}

static bool write_joined(struct gs_conversion *conversion, const char *folder)
{
    struct gs_output_draft draft;
    return gs_output_draft_open(&draft, conversion->file, folder) &&
           gs_output_draft_close(&draft, conversion->file, gs_conversion_write(conversion, &draft));
}

bool gs_join_parts(const struct gs_parts *parts, const struct gs_run_output *output,
                   uint64_t max_size)
{
    const struct gs_part *first = parts->list.items;
    bool may_be_moved = parts->list.count == 1 && first->state == GS_PART_CLOSED &&
                        gs_output_format_is_plain(&output->format);
    if (may_be_moved && !gs_part_was_interrupted(first))
        return gs_output_file_publish(&output->file, first->path);

    /* Those were meant for the program. */
    gs_stop_signals_forget();
    say_if_long(parts, &output->file);
    struct part_source source = {
        .source = {parts->list.count, false, read_part, rewind_parts, excuse_part}, .parts = first};
    struct gs_conversion conversion = {.source = &source.source,
                                       .file = &output->file,
                                       .format = output->format,
                                       .max_size = max_size};
    bool succeeded = gs_conversion_survey(&conversion);
    if (succeeded && may_be_moved && conversion.survey.tally.excused == 0)
        succeeded = gs_output_file_publish(&output->file, first->path);
    else if (succeeded)
        succeeded = write_joined(&conversion, output->folder);
    gs_conversion_finish(&conversion);
    return succeeded;
}
