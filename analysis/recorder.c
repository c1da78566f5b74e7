#include "analysis/recorder.h"

#include <string.h>

#include "analysis/event_facts.h"

bool gs_recorder_summary_init(struct gs_recorder_summary *summary)
{
    *summary = (struct gs_recorder_summary){0};
    return gs_map_init(&summary->unwritten_processes, 10);
}

static enum gs_write_cause cause_of(const struct gs_event *record)
{
    static const char *const names[GS_WRITE_OTHER] = {
        [GS_WRITE_HITCH] = "hitch", [GS_WRITE_TRIGGER] = "trigger",
        [GS_WRITE_CALL] = "call",   [GS_WRITE_DEVICE_LOSS] = "device_loss",
        [GS_WRITE_END] = "end",
    };
    const char *name = gs_event_text(record, "cause");
    enum gs_write_cause cause = 0;
    while (cause < GS_WRITE_OTHER && strcmp(name, names[cause]) != 0)
        cause++;
    return cause;
}

bool gs_recorder_summary_add(struct gs_recorder_summary *summary, const struct gs_event *record)
{
    uint64_t process = (uintptr_t)record->track->process;
    if (strcmp(record->name, GS_RECORD_RECORDER) == 0) {
        summary->processes++;
        summary->unwritten += !gs_map_get(&summary->unwritten_processes, process);
        return gs_map_put(&summary->unwritten_processes, process, summary);
    }
    bool is_write = strcmp(record->name, GS_RECORD_HISTORY) == 0;
    if (is_write) {
        summary->writes[cause_of(record)]++;
        uint64_t slow_ns = gs_event_number(record, "slow_ns");
        if (slow_ns != GS_NONE && slow_ns > summary->slowest_ns) {
            summary->slowest_ns = slow_ns;
            summary->slowest_frame = gs_event_number(record, "slow_frame");
        }
    }
    if (is_write ? cause_of(record) == GS_WRITE_END : strcmp(record->name, GS_RECORD_END) == 0)
        summary->unwritten -= gs_map_remove(&summary->unwritten_processes, process) != NULL;
    return true;
}

void gs_recorder_summary_finish(struct gs_recorder_summary *summary)
{
    gs_map_finish(&summary->unwritten_processes, NULL);
}
