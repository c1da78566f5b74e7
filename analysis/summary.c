#include "analysis/summary.h"

#include <string.h>

#include "base/hash.h"

#define EVENT_OF(record) \
    ((struct gs_event){.args = (record)->args, .arg_count = (record)->arg_count})

bool gs_record_has(const struct gs_record *record, const char *name)
{
    return gs_event_find_arg(&EVENT_OF(record), name) != NULL;
}

const char *gs_record_text(const struct gs_record *record, const char *name)
{
    return gs_event_text(&EVENT_OF(record), name);
}

uint64_t gs_record_number(const struct gs_record *record, const char *name)
{
    return gs_event_number(&EVENT_OF(record), name);
}

int64_t gs_record_integer(const struct gs_record *record, const char *name)
{
    return gs_event_integer(&EVENT_OF(record), name);
}

static const char *text_in(const struct gs_arg *arg)
{
    return arg->type == GS_ARG_TEXT && arg->as_text ? arg->as_text : "";
}

static size_t copy_size(const struct gs_event *event)
{
    size_t size = sizeof(struct gs_record) + event->arg_count * sizeof *event->args;
    for (size_t i = 0; i < event->arg_count; i++)
        size += strlen(event->args[i].name) + strlen(text_in(&event->args[i])) + 2;
    return size;
}

static const char *pack_text(char **at, const char *text)
{
    char *start = *at;
    *at = stpcpy(start, text) + 1;
    return start;
}

/* Replaces what `record` holds. */
static bool fill_record(struct gs_record_list *list, struct gs_record *record,
                        const struct gs_event *event)
{
    size_t size = copy_size(event);
    struct gs_arg *args = malloc(size);
    if (!args)
        return false;
    char *texts = (char *)(args + event->arg_count);
    for (size_t i = 0; i < event->arg_count; i++) {
        args[i] = event->args[i];
        args[i].name = pack_text(&texts, args[i].name);
        if (args[i].type == GS_ARG_TEXT)
            args[i].as_text = pack_text(&texts, text_in(&args[i]));
    }
    list->size += size - record->size;
    free(record->args);
    *record = (struct gs_record){args, event->arg_count, size};
    return true;
}

/* `*kept` is NULL if the list is full. */
static bool keep_record(struct gs_record_list *list, const struct gs_event *event,
                        struct gs_record **kept)
{
    *kept = NULL;
    if (list->size >= GS_RECORD_LIST_MAX_BYTES) {
        list->left_out++;
        return true;
    }
    if (!GS_ARRAY_RESERVE(&list->kept, 1))
        return false;
    *kept = calloc(1, sizeof **kept);
    if (!*kept)
        return false;
    list->kept.items[list->kept.count++] = *kept;
    return fill_record(list, *kept, event);
}

static bool add_record(struct gs_summary *summary, enum gs_record_kind kind,
                       const struct gs_event *event)
{
    struct gs_record *kept;
    return keep_record(&summary->records[kind], event, &kept);
}

static bool add_device(struct gs_summary *summary, const struct gs_event *event)
{
    struct gs_record_list *list = &summary->records[GS_RECORD_KIND_DEVICE];
    const char *api = gs_event_text(event, "api");
    uint64_t identity[] = {(uintptr_t)event->track->process, gs_hash(api, strlen(api)),
                           gs_event_number(event, "device")};
    uint64_t key = gs_hash(identity, sizeof identity);
    struct gs_record *device = gs_map_get(&summary->devices_by_key, key);
    if (device)
        return list->size >= GS_RECORD_LIST_MAX_BYTES || fill_record(list, device, event);
    return keep_record(list, event, &device) &&
           (!device || gs_map_put(&summary->devices_by_key, key, device));
}

static bool add_failure(struct gs_summary *summary, const struct gs_event *event)
{
    const char *api = event->track->api ? event->track->api : "";
    int64_t status = gs_event_integer(event, "status");
    uint64_t hash = event->shader ? event->shader->hash : 0;
    uint64_t identity[] = {gs_hash(api, strlen(api)), gs_hash(event->name, strlen(event->name)),
                           (uint64_t)status, hash};
    uint64_t key = gs_hash(identity, sizeof identity);
    struct gs_record *failure = gs_map_get(&summary->failures_by_key, key);
    if (failure) {
        failure->args[0].as_uint++;
        return true;
    }
    char text[GS_HASH_TEXT_SIZE];
    const struct gs_arg args[] = {GS_UINT_ARG("calls", 1), GS_TEXT_ARG("api", api),
                                  GS_TEXT_ARG("name", event->name), GS_INT_ARG("status", status),
                                  GS_TEXT_ARG("hash", gs_hash_format(hash, text))};
    struct gs_event first = {.args = args, .arg_count = GS_COUNT_OF(args) - !event->shader};
    return keep_record(&summary->records[GS_RECORD_KIND_FAILED], &first, &failure) &&
           (!failure || gs_map_put(&summary->failures_by_key, key, failure));
}

static bool add_process(struct gs_summary *summary, const struct gs_event *event)
{
    const struct gs_process *process = event->track->process;
    /* A file that holds one process twice counts its work twice, and so its losses too. */
    struct gs_loss_counts *losses = gs_map_get(&summary->losses_by_process, (uintptr_t)process);
    if (losses)
        *losses = (struct gs_loss_counts){0};

    struct gs_arg args[GS_EVENT_MAX_ARGS + 2];
    args[0] = GS_TEXT_ARG("name", process->name);
    args[1] = GS_UINT_ARG("pid", process->pid);
    struct gs_event named = {.args = args, .arg_count = 2};
    for (size_t i = 0; i < event->arg_count && i < GS_EVENT_MAX_ARGS; i++)
        args[named.arg_count++] = event->args[i];
    return add_record(summary, GS_RECORD_KIND_PROCESS, &named);
}

static struct gs_loss_counts *losses_of(struct gs_summary *summary,
                                        const struct gs_process *process)
{
    struct gs_loss_counts *losses = gs_map_get(&summary->losses_by_process, (uintptr_t)process);
    if (losses)
        return losses;
    losses = calloc(1, sizeof *losses);
    if (losses && gs_map_put(&summary->losses_by_process, (uintptr_t)process, losses))
        return losses;
    free(losses);
    return NULL;
}

/* A record holds its process's totals so far, so only the growth is added. */
static void update_count(const struct gs_event *event, const char *name, uint64_t *of_process,
                         uint64_t *of_trace)
{
    uint64_t count = gs_event_number(event, name);
    if (count == GS_NONE)
        count = 0;
    *of_trace += count - *of_process;
    *of_process = count;
}

static bool add_counts(struct gs_summary *summary, const struct gs_event *event)
{
    struct gs_loss_counts *losses = losses_of(summary, event->track->process);
    if (!losses)
        return false;
    for (enum gs_loss_kind kind = 0; kind < GS_LOSS_KIND_COUNT; kind++)
        update_count(event, gs_loss_kind_name(kind), &losses->by_kind[kind],
                     &summary->losses.by_kind[kind]);
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
        update_count(event, gs_loss_name(loss), &losses->by_reason[loss],
                     &summary->losses.by_reason[loss]);
    return true;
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

static bool add_to_recorder(struct gs_recorder_summary *summary, const struct gs_event *record)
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

bool gs_summary_add(struct gs_summary *summary, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_SPAN && event->category == GS_CATEGORY_FRAME)
        summary->frames++;
    if (event->kind == GS_EVENT_INSTANT && strcmp(gs_event_category_name(event), "gpu.failed") == 0)
        return add_failure(summary, event);
    if (event->kind != GS_EVENT_RECORD)
        return true;

    if (!add_to_recorder(&summary->recorder, event))
        return false;
    if (strcmp(event->name, GS_RECORD_HISTORY) == 0)
        return add_record(summary, GS_RECORD_KIND_HISTORY, event);
    if (strcmp(event->name, GS_RECORD_COUNTS) == 0 || strcmp(event->name, GS_RECORD_END) == 0)
        return add_counts(summary, event);
    if (strcmp(event->name, GS_RECORD_PROCESS) == 0)
        return add_process(summary, event);
    if (strcmp(event->name, GS_RECORD_DEVICE) == 0)
        return add_device(summary, event);
    if (strcmp(event->name, GS_RECORD_NOTICE) == 0)
        return add_record(summary, GS_RECORD_KIND_NOTICE, event);
    if (strcmp(event->name, GS_RECORD_IN_FLIGHT) == 0)
        return add_record(summary, GS_RECORD_KIND_IN_FLIGHT, event);
    return true;
}

bool gs_summary_init(struct gs_summary *summary)
{
    *summary = (struct gs_summary){0};
    return gs_map_init(&summary->recorder.unwritten_processes, 10) &&
           gs_map_init(&summary->devices_by_key, 14) &&
           gs_map_init(&summary->failures_by_key, 14) &&
           gs_map_init(&summary->losses_by_process, 14);
}

void gs_summary_finish(struct gs_summary *summary)
{
    for (enum gs_record_kind kind = 0; kind < GS_RECORD_KIND_COUNT; kind++) {
        GS_ARRAY_FOR_EACH (record, &summary->records[kind].kept) {
            free((*record)->args);
            free(*record);
        }
        free(summary->records[kind].kept.items);
    }
    gs_map_finish(&summary->recorder.unwritten_processes, NULL);
    gs_map_finish(&summary->devices_by_key, NULL);
    gs_map_finish(&summary->failures_by_key, NULL);
    gs_map_finish(&summary->losses_by_process, free);
    *summary = (struct gs_summary){0};
}
