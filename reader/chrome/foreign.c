/* Collects the events of another tool's file. */
#include "reader/chrome/foreign.h"

#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"

enum {
    /* The allocator's and the map's share of each allocation. */
    OVERHEAD_BYTES = 64,
    /* An item's share of the maps and lists that arranging takes. */
    ITEM_OVERHEAD_BYTES = 32,
};

static bool charge(struct gs_foreign *foreign, size_t size)
{
    foreign->size += size;
    return foreign->size <= GS_FOREIGN_MAX_BYTES ||
           gs_input_fail(&foreign->source->input,
                         "another tool's JSON is sorted in memory, and this is over the limit of "
                         "%zu GiB; record a shorter trace",
                         GS_FOREIGN_MAX_BYTES >> 30);
}

/* A new one is all zeros. */
static void *find_or_add(struct gs_foreign *foreign, struct gs_map *map, uint64_t key, size_t size)
{
    void *found = map->buckets ? gs_map_get(map, key) : NULL;
    if (found || !charge(foreign, size + OVERHEAD_BYTES))
        return found;
    void *added = calloc(1, size);
    if (added && (map->buckets || gs_map_init(map, map == &foreign->texts ? 19 : 16)) &&
        gs_map_put(map, key, added))
        return added;
    free(added);
    gs_input_out_of_memory(&foreign->source->input);
    return NULL;
}

bool gs_foreign_init_map(struct gs_foreign *foreign, struct gs_map *map)
{
    unsigned bits = 64 - (unsigned)__builtin_clzll(foreign->items.count / 4 + 2);
    return gs_map_init(map, bits) || gs_input_out_of_memory(&foreign->source->input);
}

const char *gs_foreign_text(struct gs_foreign *foreign, const char *text, size_t length)
{
    /* A long one ends in its hash, so that names which differ only past the cut stay apart. */
    const size_t kept = GS_TEXT_MAX_BYTES - sizeof "... " - GS_HASH_TEXT_SIZE;
    uint64_t hash = gs_hash(text, length);
    bool is_long = length > GS_TEXT_MAX_BYTES;
    char *copy =
        find_or_add(foreign, &foreign->texts, hash, (is_long ? GS_TEXT_MAX_BYTES : length) + 1);
    if (!copy || *copy)
        return copy;
    if (!is_long)
        return memcpy(copy, text, length);
    for (length = kept; length > 0 && (text[length] & 0xc0) == 0x80;)
        length--;
    gs_hash_format(hash, stpcpy(mempcpy(copy, text, length), "... "));
    return copy;
}

static const char *intern(struct gs_foreign *foreign, const char *text)
{
    return gs_foreign_text(foreign, text ? text : "", text ? strlen(text) : 0);
}

/* For what would mean something else in our formats. */
static const char *intern_marked(struct gs_foreign *foreign, const char *text)
{
    char marked[GS_TEXT_MAX_BYTES];
    bool is_prefixed = strncmp(text, "gpuspan_", strlen("gpuspan_")) == 0;
    snprintf(marked, sizeof marked, is_prefixed ? "_%s" : "%s_", text);
    return intern(foreign, marked);
}

static uint64_t hash_of(const char *text)
{
    return text ? gs_hash(text, strlen(text)) : 0;
}

static struct gs_foreign_process *find_process(struct gs_foreign *foreign, const char *pid)
{
    struct gs_foreign_process *process =
        find_or_add(foreign, &foreign->processes, hash_of(pid), sizeof *process);
    if (!process || process->pid)
        return process;
    process->number = foreign->process_count++;
    process->name = process->pid = intern(foreign, pid);
    return process->pid ? process : NULL;
}

struct gs_foreign_row *gs_foreign_row(struct gs_foreign *foreign, const char *pid,
                                      enum gs_track_kind kind, const char *tid)
{
    const uint64_t identity[] = {hash_of(pid), kind, hash_of(tid)};
    struct gs_foreign_row *row =
        find_or_add(foreign, &foreign->rows, gs_hash(identity, sizeof identity), sizeof *row);
    if (!row || row->process)
        return row;
    row->kind = kind;
    row->process = find_process(foreign, pid);
    row->name = row->tid = intern(foreign, tid);
    return row->process && row->tid ? row : NULL;
}

bool gs_foreign_add_device(struct gs_foreign *foreign, uint64_t number, const char *name)
{
    struct gs_foreign_device device = {number, intern(foreign, name)};
    if (!device.name || !charge(foreign, sizeof device))
        return false;
    if (!GS_ARRAY_RESERVE(&foreign->devices, 1))
        return gs_input_out_of_memory(&foreign->source->input);
    foreign->devices.items[foreign->devices.count++] = device;
    return true;
}

static const char *member_or(const struct gs_chrome_object *json, enum gs_chrome_member member,
                             const char *fallback)
{
    return json->members[member] ? json->members[member] : fallback;
}

static struct gs_foreign_row *thread_of(struct gs_foreign *foreign,
                                        const struct gs_chrome_object *json)
{
    return gs_foreign_row(foreign, member_or(json, GS_MEMBER_PID, "0"), GS_TRACK_THREAD,
                          member_or(json, GS_MEMBER_TID, "0"));
}

static bool add_metadata(struct gs_foreign *foreign, const struct gs_chrome_object *json)
{
    const char *name = gs_chrome_text_arg(json, "name");
    bool is_of_thread = gs_chrome_member_is(json, GS_MEMBER_NAME, "thread_name");
    foreign->is_intercept |= gs_chrome_member_is(json, GS_MEMBER_NAME, "clintercept_start_time");
    if (!name || !(is_of_thread || gs_chrome_member_is(json, GS_MEMBER_NAME, "process_name")))
        return true;
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    struct gs_foreign_row *row = thread_of(foreign, json);
    name = gs_foreign_text(foreign, name, length);
    if (!row || !name)
        return false;
    *(is_of_thread ? &row->name : &row->process->name) = name;
    return true;
}

static bool push_item(struct gs_foreign *foreign, struct gs_item item)
{
    if (!item.row || !charge(foreign, sizeof item + ITEM_OVERHEAD_BYTES))
        return false;
    if (!GS_ARRAY_RESERVE(&foreign->items, 1))
        return gs_input_out_of_memory(&foreign->source->input);
    item.place = (uint32_t)foreign->items.count;
    foreign->items.items[foreign->items.count++] = item;
    const uint64_t mixed[] = {foreign->fingerprint, item.start_ns, item.end_ns};
    foreign->fingerprint = gs_hash(mixed, sizeof mixed);
    return true;
}

bool gs_foreign_keep_args(struct gs_foreign *foreign, const struct gs_arg *args, size_t count,
                          struct gs_arg_range *range)
{
    *range = (struct gs_arg_range){(uint32_t)foreign->args.count, (uint32_t)count};
    if (!charge(foreign, count * sizeof *args))
        return false;
    if (!GS_ARRAY_RESERVE(&foreign->args, count))
        return gs_input_out_of_memory(&foreign->source->input);
    for (size_t i = 0; i < count; i++) {
        struct gs_arg arg = args[i];
        arg.name = gs_arg_name_is_reserved(arg.name) ? intern_marked(foreign, arg.name)
                                                     : intern(foreign, arg.name);
        if (arg.type == GS_ARG_TEXT)
            arg.as_text = intern(foreign, arg.as_text);
        if (!arg.name || (arg.type == GS_ARG_TEXT && !arg.as_text))
            return false;
        foreign->args.items[foreign->args.count++] = arg;
    }
    return true;
}

static bool counter_value(const struct gs_arg *arg, double *value)
{
    if (arg->type != GS_ARG_TEXT)
        return gs_chrome_arg_as_double(arg, value) && isfinite(*value);
    char *end;
    *value = strtod(arg->as_text, &end);
    return *arg->as_text && !*end && isfinite(*value);
}

/* Each argument is a series of its own. */
static bool add_counters(struct gs_foreign *foreign, const struct gs_chrome_object *json,
                         struct gs_item item)
{
    for (size_t i = 0; i < json->arg_count; i++) {
        if (!counter_value(&json->args[i], &item.value)) {
            foreign->remarks[GS_REMARK_NOT_A_NUMBER]++;
            continue;
        }
        const char *series = strcmp(json->args[i].name, "value") ? json->args[i].name : "";
        const char *id = member_or(json, GS_MEMBER_ID, "");
        char name[GS_TEXT_MAX_BYTES];
        snprintf(name, sizeof name, "%s%s%s%s%s", item.name, *id ? " " : "", id, *series ? " " : "",
                 series);
        item.row =
            gs_foreign_row(foreign, member_or(json, GS_MEMBER_PID, "0"), GS_TRACK_COUNTER, name);
        if (!push_item(foreign, item))
            return false;
    }
    return true;
}

static bool kind_of(const struct gs_chrome_object *json, uint8_t *kind)
{
    static const char letters[] = "XBEbeSFnTpiIRCstf";
    static const uint8_t kinds[] = {
        GS_ITEM_SPAN,      GS_ITEM_BEGIN,    GS_ITEM_END,     GS_ITEM_BEGIN,   GS_ITEM_END,
        GS_ITEM_BEGIN,     GS_ITEM_END,      GS_ITEM_INSTANT, GS_ITEM_INSTANT, GS_ITEM_INSTANT,
        GS_ITEM_INSTANT,   GS_ITEM_INSTANT,  GS_ITEM_INSTANT, GS_ITEM_COUNTER, GS_ITEM_FLOW_START,
        GS_ITEM_FLOW_STEP, GS_ITEM_FLOW_END,
    };
    const char *phase = member_or(json, GS_MEMBER_PH, "");
    const char *letter = *phase && !phase[1] ? strchr(letters, *phase) : NULL;
    if (!letter)
        return false;
    *kind = kinds[letter - letters];
    if (*kind == GS_ITEM_FLOW_END && !gs_chrome_member_is(json, GS_MEMBER_BP, "e"))
        *kind = GS_ITEM_FLOW_END_AT_NEXT;
    if (*kind == GS_ITEM_INSTANT && gs_chrome_member_is(json, GS_MEMBER_S, "p"))
        *kind = GS_ITEM_PROCESS_INSTANT;
    if (*kind == GS_ITEM_INSTANT && gs_chrome_member_is(json, GS_MEMBER_S, "g"))
        *kind = GS_ITEM_GLOBAL_INSTANT;
    return true;
}

/* A negative start wraps around, until shift_ns is added. */
static bool read_times(struct gs_foreign *foreign, const struct gs_chrome_object *json,
                       struct gs_item *item)
{
    struct gs_input *input = &foreign->source->input;
    const char *start = member_or(json, GS_MEMBER_TS, "");
    bool is_negative = *start == '-';
    uint64_t ns;
    if (!gs_chrome_parse_microseconds(start + is_negative, &ns) || ns > INT64_MAX / 2)
        return gs_input_fail(input, "an event has no valid \"ts\" in microseconds: '%.40s'", start);
    item->end_ns = item->start_ns = is_negative ? -ns : ns;
    if (is_negative && ns > foreign->shift_ns)
        foreign->shift_ns = ns;
    if (item->kind != GS_ITEM_SPAN)
        return true;
    /* Chrome and Perfetto write a span that had not ended with no length, or -1. */
    const char *length = member_or(json, GS_MEMBER_DUR, "-1");
    if (!gs_chrome_parse_microseconds(length + (*length == '-'), &ns) || ns > INT64_MAX / 2)
        return gs_input_fail(input, "a span has no valid \"dur\" in microseconds: '%.40s'", length);
    item->is_unfinished = *length == '-' && ns > 0;
    item->end_ns += item->is_unfinished ? 0 : ns;
    return true;
}

static bool place_item(struct gs_foreign *foreign, const struct gs_chrome_object *json,
                       struct gs_item *item)
{
    const char *pid = member_or(json, GS_MEMBER_PID, "0");
    const char *id = member_or(json, GS_MEMBER_ID2, member_or(json, GS_MEMBER_ID, ""));
    bool is_async = strchr("beSFnTp", *json->members[GS_MEMBER_PH]) != NULL;
    bool is_local = is_async ? !strstr(id, "\"global\"") : strstr(id, "\"local\"") != NULL;
    const uint64_t identity[] = {(uintptr_t)item->category_name, hash_of(id),
                                 is_local ? hash_of(pid) : 0};
    item->row =
        is_async ? gs_foreign_row(foreign, pid, GS_TRACK_OTHER, "Async") : thread_of(foreign, json);
    if (is_async || (item->kind >= GS_ITEM_FLOW_START && item->kind <= GS_ITEM_FLOW_END_AT_NEXT))
        item->key = gs_hash(identity, sizeof identity);
    else if (item->kind == GS_ITEM_BEGIN || item->kind == GS_ITEM_END)
        item->key = (uintptr_t)item->row;
    return item->row != NULL;
}

bool gs_foreign_add(struct gs_foreign *foreign, const struct gs_chrome_object *json)
{
    struct gs_item item = {0};
    if (gs_chrome_member_is(json, GS_MEMBER_PH, "M"))
        return add_metadata(foreign, json);
    if (!json->members[GS_MEMBER_PH]) {
        /* Some tools end the array with {}, to spare themselves the last comma. */
        bool is_empty = json->arg_count == 0;
        for (size_t i = 0; i < GS_COUNT_OF(json->members); i++)
            is_empty = is_empty && !json->members[i];
        if (is_empty || !foreign->items.count)
            return is_empty || gs_input_fail(&foreign->source->input,
                                             "not a trace: this object has no \"ph\", as each of "
                                             "Chrome's trace events has");
    }
    if (!kind_of(json, &item.kind)) {
        foreign->remarks[GS_REMARK_UNKNOWN_PHASE]++;
        return true;
    }
    foreign->remarks[GS_REMARK_EXCESS_ARG] += json->excess_args;
    foreign->remarks[GS_REMARK_UNKNOWN_MEMBER] +=
        json->members[GS_MEMBER_UNKNOWN] || json->members[GS_MEMBER_ARGS];

    const char *category = member_or(json, GS_MEMBER_CAT, "");
    bool is_ours =
        gs_category_from_name(category) != GS_CATEGORY_OTHER || !strcmp(category, "gpu.failed");
    item.category_name = is_ours ? intern_marked(foreign, category) : intern(foreign, category);
    item.name = intern(foreign, json->members[GS_MEMBER_NAME]);
    if (!item.name || !item.category_name || !read_times(foreign, json, &item))
        return false;
    if (item.kind == GS_ITEM_COUNTER)
        return add_counters(foreign, json, item);
    return place_item(foreign, json, &item) &&
           gs_foreign_keep_args(foreign, json->args, json->arg_count, &item.args[0]) &&
           push_item(foreign, item);
}

static void destroy_row(void *row)
{
    gs_busy_time_finish(&((struct gs_foreign_row *)row)->busy);
    free(row);
}

void gs_foreign_finish(struct gs_foreign *foreign)
{
    gs_map_finish(&foreign->texts, free);
    gs_map_finish(&foreign->processes, free);
    gs_map_finish(&foreign->rows, destroy_row);
    GS_ARRAY_FINISH(&foreign->items);
    GS_ARRAY_FINISH(&foreign->args);
    GS_ARRAY_FINISH(&foreign->devices);
}
