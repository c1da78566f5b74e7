#include "analysis/capture/search.h"

#include <ctype.h>

#include "analysis/capture/alignment.h"
#include "analysis/event_facts.h"
#include "analysis/first_calls.h"
#include "base/hash.h"
#include "base/order.h"
#include "base/store.h"

#define MULTI_DRAW "vkCmdDrawMulti"

enum {
    /* Queues finish their frames at different times, so several are collected at once. */
    OPEN_CANDIDATES = 32,
    MIN_CAPACITY = 4096,
    /* A full candidate keeps its later half, and any stretch must lie within one filling. */
    CAPACITY_IN_CAPTURES = 4,
    /* How many of a stretch's first actions tell it from others with the same contents. */
    COMPARED_START = 64,
    MIN_SLACK = 16,
};

/* There is one for each identity, and one more for each shader, whatever its commands. */
struct action_type {
    struct gs_action_identity identity;
    struct action_type *shader; /* NULL for a copy */
    size_t captured;            /* calls */
    bool is_traced;

    size_t in_window; /* calls in the sliding window of a search for the start */
    uint64_t visit;   /* the latest count that has included this shader */
    char texts[];
};

struct timed_action {
    struct action_type *type; /* NULL stands for a gap in the ordinals */
    uint64_t submit;
    uint64_t ordinal;
    uint64_t duration_ns;
    /* A multi-draw that the capture has as single draws is an entry for each of them. */
    uint32_t part;
    uint32_t part_count;
};

typedef GS_ARRAY(struct timed_action) timed_actions;

struct pattern {
    const struct gs_captured_action *actions;
    GS_ARRAY(struct action_type *) types; /* of each action */
    size_t count;
    size_t shader_calls;
    uint64_t visits;
};

/* All zeros is an empty one. */
struct fit {
    timed_actions traced;
    size_t *partners; /* in `traced`, of each captured action */
    size_t pairs;
    size_t strays; /* actions of either side that have no partner */
    bool is_same_work;
};

/* One frame of a process, or with GS_NONE its whole run. */
struct candidate {
    const struct gs_process *process;
    uint32_t pid;
    uint64_t frame;
    uint64_t last_use;
    bool is_unsorted;
    timed_actions actions;
};

struct best {
    struct fit fit;
    uint32_t pid;
    uint64_t frame;
    uint64_t equals;
};

/* The part of a first call in which the driver compiled its shader. */
struct compilation {
    uint32_t pid;
    uint64_t submit;
    uint64_t ordinal;
    uint64_t time_ns;
};

struct gs_capture_search {
    struct gs_capture_query query;
    struct pattern pattern;
    GS_STORE(struct action_type) types;
    GS_STORE(bool) framed_processes; /* the others' work is all in a frame 0 that never ends */
    struct candidate candidates[OPEN_CANDIDATES];
    struct best best_frame;
    struct best best_stretch;
    struct gs_search_facts facts;
    struct gs_first_calls first_calls;
    GS_ARRAY(struct compilation) compilations;
    bool has_vulkan;
    bool has_shader_calls;
    bool has_passes;
    bool has_draws;
    bool has_runs;
    bool captures_draws;
    bool captures_multi_draws;
    uint64_t uses;
};

/* ---- How well a list of traced actions fits the capture ---- */

/* An untimed action leaves a gap in the ordinals. It needs a stand-in, or the equal draws after it
 * would each get their neighbour's time. */
static bool copy_with_gaps(struct fit *fit, const timed_actions *actions, size_t longest_gap)
{
    size_t gaps_left = actions->count + longest_gap;
    GS_ARRAY_FOR_EACH (action, actions) {
        uint64_t next = action > actions->items && action[-1].submit == action->submit
                            ? action[-1].ordinal + 1
                            : 0;
        uint64_t gap = gs_saturating_sub(action->ordinal, next);
        if (gap > longest_gap || gap > gaps_left)
            gap = 0;
        gaps_left -= gap;
        for (; gap > 0; gap--)
            if (!GS_ARRAY_APPEND(&fit->traced, (struct timed_action){.submit = action->submit}))
                return false;
        if (!GS_ARRAY_APPEND(&fit->traced, *action))
            return false;
    }
    return true;
}

static size_t common_start(const struct pattern *pattern, const struct timed_action *actions,
                           size_t count)
{
    size_t i = 0;
    while (i < count && i < COMPARED_START &&
           (!actions[i].type || actions[i].type == pattern->types.items[i]))
        i++;
    return i;
}

/* The start of the submit from which as many actions as the capture has are most like its own. Of
 * perfect repeats it is the last, since the first is slowed by warming up. */
static size_t find_start(const struct fit *fit, const struct pattern *pattern)
{
    const struct timed_action *actions = fit->traced.items;
    size_t best = 0;
    size_t best_score = 0;
    size_t shared = 0;
    for (size_t start = 0, end = 0; start < fit->traced.count; start++) {
        for (; end < fit->traced.count && end - start < pattern->count; end++) {
            struct action_type *type = actions[end].type;
            shared += !type || type->in_window++ < type->captured;
        }
        if (start == 0 || actions[start].submit != actions[start - 1].submit) {
            size_t score = shared + common_start(pattern, actions + start, end - start);
            if (score > best_score || (score == best_score && shared == pattern->count)) {
                best = start;
                best_score = score;
            }
        }
        struct action_type *type = actions[start].type;
        shared -= !type || --type->in_window < type->captured;
    }
    return best;
}

/* A capture holds whole submits, so the rest of the last one stays. */
static void drop_later_submits(struct fit *fit, const struct pattern *pattern)
{
    size_t end = 1;
    for (size_t i = 0; i < pattern->count; i++)
        if (fit->partners[i] != GS_UNPAIRED)
            end = fit->partners[i] + 1;
    const struct timed_action *actions = fit->traced.items;
    while (end < fit->traced.count && actions[end].submit == actions[end - 1].submit)
        end++;
    fit->traced.count = end;
}

static bool align(struct fit *fit, const struct pattern *pattern, size_t count)
{
    const void **types = (const void **)calloc(count, sizeof *types);
    fit->partners = calloc(pattern->count, sizeof *fit->partners);
    for (size_t i = 0; types && i < count; i++)
        types[i] = fit->traced.items[i].type;
    bool succeeded =
        types && fit->partners &&
        gs_align((struct gs_sequence){(const void *const *)pattern->types.items, pattern->count},
                 (struct gs_sequence){types, count}, fit->partners);
    free((void *)types);
    return succeeded;
}

struct tally {
    size_t calls;
    size_t shaders;
};

static void count_call(struct tally *tally, const struct action_type *type, uint64_t visit)
{
    if (!type || !type->shader)
        return;
    tally->calls++;
    tally->shaders += type->shader->visit != visit;
    type->shader->visit = visit;
}

static bool is_most_of(struct tally part, struct tally whole)
{
    return 2 * part.calls > whole.calls && 2 * part.shaders > whole.shaders;
}

/* Any two programs share copies, and those on one engine or toolkit share a few shaders. */
static void judge(struct fit *fit, struct pattern *pattern)
{
    struct tally paired = {0};
    struct tally captured = {0};
    struct tally traced = {0};
    size_t gaps = 0;
    pattern->visits++;
    for (size_t i = 0; i < pattern->count; i++) {
        if (fit->partners[i] == GS_UNPAIRED)
            continue;
        const struct action_type *type = fit->traced.items[fit->partners[i]].type;
        count_call(&paired, type, pattern->visits);
        fit->pairs += type != NULL;
        gaps += type == NULL;
    }
    pattern->visits++;
    for (size_t i = 0; i < pattern->count; i++)
        if (fit->partners[i] == GS_UNPAIRED || fit->traced.items[fit->partners[i]].type)
            count_call(&captured, pattern->types.items[i], pattern->visits);
    pattern->visits++;
    GS_ARRAY_FOR_EACH (action, &fit->traced)
        count_call(&traced, action->type, pattern->visits);
    fit->strays = pattern->count + fit->traced.count - 2 * (fit->pairs + gaps);
    fit->is_same_work = is_most_of(paired, captured) && is_most_of(paired, traced);
}

/* Spares the alignment, whose time grows with the capture however small the frame is. */
static bool could_fit(const struct fit *fit, const struct pattern *pattern)
{
    size_t possible = 0;
    GS_ARRAY_FOR_EACH (action, &fit->traced)
        possible += !action->type || (action->type->shader && action->type->captured > 0);
    return 2 * possible > pattern->shader_calls;
}

/* `actions` are in submission order. With `is_part`, the capture may be any stretch of them.
 * Returns false if memory ran out, and it must still be finished. */
static bool fit_init(struct fit *fit, struct pattern *pattern, const timed_actions *actions,
                     bool is_part)
{
    *fit = (struct fit){0};
    if (!copy_with_gaps(fit, actions, pattern->count))
        return false;
    if (fit->traced.count == 0 || pattern->count == 0 || !could_fit(fit, pattern))
        return true;
    size_t start = is_part ? find_start(fit, pattern) : 0;
    GS_ARRAY_REMOVE_FIRST(&fit->traced, start);
    size_t count = fit->traced.count;
    size_t reach = pattern->count + pattern->count / 4 + MIN_SLACK;
    if (!align(fit, pattern, is_part && count > reach ? reach : count))
        return false;
    if (is_part)
        drop_later_submits(fit, pattern);
    judge(fit, pattern);
    return true;
}

static void fit_finish(struct fit *fit)
{
    GS_ARRAY_FINISH(&fit->traced);
    free(fit->partners);
    *fit = (struct fit){0};
}

static void list_only_traced(const struct fit *fit, size_t start, size_t end,
                             struct gs_capture_join *join)
{
    for (size_t i = start; i < end; i++) {
        const struct action_type *type = fit->traced.items[i].type;
        if (type && fit->traced.items[i].part == 0)
            join->actions.items[join->actions.count++] = (struct gs_joined_action){
                .match = type->shader && type->shader->captured == 0 ? GS_SHADER_NOT_CAPTURED
                                                                     : GS_ONLY_TRACED,
                .identity = &type->identity,
                .captured_ns = GS_NONE,
                .traced_ns = fit->traced.items[i].duration_ns,
            };
    }
}

static enum gs_action_match match_of(const struct action_type *type,
                                     const struct timed_action *partner)
{
    if (partner)
        return partner->type ? GS_MATCHED : GS_UNTIMED_IN_TRACE;
    if (!type->shader)
        return GS_ONLY_CAPTURED;
    if (!type->identity.has_hash)
        return GS_UNKNOWN_CODE;
    return type->shader->is_traced ? GS_ONLY_CAPTURED : GS_SHADER_NOT_TRACED;
}

/* How many captured actions, from this one, pair with the whole of one traced action. A part of a
 * multi-draw has no time of its own to compare. */
static size_t count_paired(const struct fit *fit, const struct pattern *pattern, size_t first)
{
    size_t partner = fit->partners[first];
    if (partner == GS_UNPAIRED)
        return 0;
    const struct timed_action *parts = &fit->traced.items[partner];
    if (parts->part_count <= 1)
        return 1;
    for (size_t i = 0; i < parts->part_count; i++)
        if (first + i == pattern->count || fit->partners[first + i] != partner + i ||
            parts[i].part != i)
            return 0;
    return parts->part_count;
}

/* Adds a further draw of a multi-draw. */
static void add_part(struct gs_joined_action *action, const struct gs_captured_action *part)
{
    if (action->captured_ns == GS_NONE)
        return;
    if (part->duration_ns == GS_NONE) {
        action->captured = part;
        action->captured_ns = GS_NONE;
    } else {
        action->captured_ns += part->duration_ns;
    }
}

/* Fills in the join's actions and submits. */
static bool fit_list(const struct fit *fit, const struct pattern *pattern,
                     struct gs_capture_join *join)
{
    if (!GS_ARRAY_RESERVE(&join->actions, pattern->count + fit->traced.count))
        return false;
    size_t listed = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        const struct timed_action *partner = NULL;
        size_t paired = count_paired(fit, pattern, i);
        if (paired > 0) {
            partner = &fit->traced.items[fit->partners[i]];
            list_only_traced(fit, listed, fit->partners[i], join);
            listed = fit->partners[i] + paired;
        }
        enum gs_action_match match = match_of(pattern->types.items[i], partner);
        join->actions.items[join->actions.count++] = (struct gs_joined_action){
            .match = match,
            .identity = &pattern->actions[i].identity,
            .captured = &pattern->actions[i],
            .captured_ns = pattern->actions[i].duration_ns,
            .traced_ns = partner && partner->type ? partner->duration_ns : GS_NONE,
        };
        for (; paired > 1; paired--)
            add_part(&join->actions.items[join->actions.count - 1], &pattern->actions[++i]);
    }
    list_only_traced(fit, listed, fit->traced.count, join);
    join->first_submit = fit->traced.items[0].submit;
    join->last_submit = fit->traced.items[fit->traced.count - 1].submit;
    return true;
}

/* ---- The search ---- */

static struct action_type *intern(struct gs_capture_search *search,
                                  const struct gs_action_identity *identity, uint64_t command_hash)
{
    uint64_t key = GS_KEY_OF(identity->category, identity->has_hash, identity->hash, command_hash);
    struct action_type *type = GS_STORE_FIND(&search->types, key);
    if (type)
        return type;
    type =
        GS_STORE_ADD(&search->types, key, strlen(identity->command) + strlen(identity->name) + 2);
    if (!type)
        return NULL;
    char *name = stpcpy(type->texts, identity->command) + 1;
    stpcpy(name, identity->name);
    type->identity = *identity;
    type->identity.command = type->texts;
    type->identity.name = name;
    return type;
}

static bool is_multi_draw(const char *command)
{
    return strncmp(command, MULTI_DRAW, strlen(MULTI_DRAW)) == 0;
}

/* RenderDoc records an alias such as vkCmdDrawIndirectCountKHR under the core name. It also hides
 * the extensions that it lacks, and a program then does the same work with an older command. */
static uint64_t hash_oldest_form(const char *command)
{
    static const char *const forms[][2] = {
        {MULTI_DRAW "Indexed", "vkCmdDrawIndexed"},
        {MULTI_DRAW, "vkCmdDraw"},
        {"vkCmdCopyMemory", "vkCmdCopyBuffer"},
        {"vkCmdCopyMemoryToImage", "vkCmdCopyBufferToImage"},
        {"vkCmdCopyImageToMemory", "vkCmdCopyImageToBuffer"},
        {"vkCmdFillMemory", "vkCmdFillBuffer"},
        {"vkCmdUpdateMemory", "vkCmdUpdateBuffer"},
    };
    size_t length = strlen(command);
    while (length > 1 &&
           (isupper((unsigned char)command[length - 1]) || command[length - 1] == '2'))
        length--;
    for (size_t i = 0; i < GS_COUNT_OF(forms); i++)
        if (strncmp(forms[i][0], command, length) == 0 && !forms[i][0][length])
            return gs_hash_text(forms[i][1]);
    return gs_hash(command, length);
}

static struct action_type *type_of(struct gs_capture_search *search,
                                   const struct gs_action_identity *identity)
{
    struct action_type *type = intern(search, identity, hash_oldest_form(identity->command));
    if (!type || type->shader || identity->category == GS_CATEGORY_GPU_COPY)
        return type;
    type->shader = intern(search, identity, 0);
    return type->shader ? type : NULL;
}

static bool learn_pattern(struct gs_capture_search *search)
{
    struct pattern *pattern = &search->pattern;
    pattern->actions = search->query.actions;
    pattern->count = search->query.count;
    for (size_t i = 0; i < pattern->count; i++) {
        struct action_type *type = type_of(search, &pattern->actions[i].identity);
        if (!type || !GS_ARRAY_APPEND(&pattern->types, type))
            return false;
        type->captured++;
        search->captures_draws |= type->identity.category == GS_CATEGORY_GPU_DRAW;
        search->captures_multi_draws |= is_multi_draw(pattern->actions[i].identity.command);
        pattern->shader_calls += type->shader != NULL;
        if (type->shader && type->shader != type)
            search->facts.captured_shaders += type->shader->captured++ == 0;
    }
    return true;
}

static bool note_compilation(void *context, const struct gs_cost *cost)
{
    struct gs_capture_search *search = context;
    const struct gs_event *span = cost->span;
    const struct compilation compilation = {span->track->process->pid, span->work.submit,
                                            span->work.ordinal, cost->compile_ns};
    return cost->compile_ns == 0 || !gs_category_is_action(span->category) ||
           GS_ARRAY_APPEND(&search->compilations, compilation);
}

/* RenderDoc's times are medians of several replays, so they hold no compilation either. */
static void leave_out_compilations(const struct gs_capture_search *search, const struct best *best)
{
    GS_ARRAY_FOR_EACH (compilation, &search->compilations) {
        if (compilation->pid != best->pid)
            continue;
        GS_ARRAY_FOR_EACH (action, &best->fit.traced)
            if (action->submit == compilation->submit && action->ordinal == compilation->ordinal)
                action->duration_ns = gs_saturating_sub(action->duration_ns, compilation->time_ns);
    }
}

struct gs_capture_search *gs_capture_search_create(const struct gs_capture_query *query)
{
    struct gs_capture_search *search = calloc(1, sizeof *search);
    if (!search)
        return NULL;
    search->query = *query;
    search->facts.first_frame = GS_NONE;
    if (gs_first_calls_init(&search->first_calls, note_compilation, search) &&
        learn_pattern(search))
        return search;
    gs_capture_search_destroy(search);
    return NULL;
}

void gs_capture_search_destroy(struct gs_capture_search *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < OPEN_CANDIDATES; i++)
        GS_ARRAY_FINISH(&search->candidates[i].actions);
    fit_finish(&search->best_frame.fit);
    fit_finish(&search->best_stretch.fit);
    gs_first_calls_finish(&search->first_calls);
    GS_ARRAY_FINISH(&search->compilations);
    GS_STORE_FINISH(&search->types, NULL);
    GS_STORE_FINISH(&search->framed_processes, NULL);
    GS_ARRAY_FINISH(&search->pattern.types);
    free(search);
}

static int by_submission(const void *first, const void *second)
{
    const struct timed_action *a = first;
    const struct timed_action *b = second;
    return GS_COMPARE(a->submit, b->submit) ?: GS_COMPARE(a->ordinal, b->ordinal) ?: GS_COMPARE(a->part, b->part);
}

static uint64_t distance(uint64_t first, uint64_t second)
{
    return first > second ? first - second : second - first;
}

static bool takes_lead(struct best *best, const struct fit *fit, uint64_t frame, uint64_t own_frame)
{
    if (!fit->is_same_work)
        return false;
    if (!best->fit.is_same_work || fit->strays < best->fit.strays) {
        best->equals = 1;
        return true;
    }
    if (fit->strays > best->fit.strays)
        return false;
    best->equals++;
    return distance(frame, own_frame) <= distance(best->frame, own_frame);
}

static bool evaluate(struct gs_capture_search *search, struct candidate *candidate)
{
    if (candidate->is_unsorted)
        GS_ARRAY_SORT(&candidate->actions, by_submission);
    candidate->is_unsorted = false;
    bool is_framed = candidate->frame > 0 ||
                     GS_STORE_FIND(&search->framed_processes, (uintptr_t)candidate->process);
    if (!is_framed && search->query.only_frame == GS_NONE)
        return true;
    bool is_run = candidate->frame == GS_NONE || !is_framed;
    struct best *best = is_run ? &search->best_stretch : &search->best_frame;
    struct fit fit;
    bool succeeded = fit_init(&fit, &search->pattern, &candidate->actions, is_run);
    if (takes_lead(best, &fit, candidate->frame, search->query.own_frame)) {
        fit_finish(&best->fit);
        *best =
            (struct best){fit, candidate->pid, is_run ? GS_NONE : candidate->frame, best->equals};
    } else {
        fit_finish(&fit);
    }
    return succeeded;
}

/* A new candidate replaces the least recently used one. NULL if memory ran out. */
static struct candidate *open_candidate(struct gs_capture_search *search,
                                        const struct gs_process *process, uint64_t frame)
{
    struct candidate *oldest = search->candidates;
    for (struct candidate *open = oldest; open < search->candidates + OPEN_CANDIDATES; open++) {
        if (open->process == process && open->frame == frame)
            return open;
        if (open->last_use < oldest->last_use)
            oldest = open;
    }
    if (!evaluate(search, oldest))
        return NULL;
    oldest->process = process;
    oldest->pid = process->pid;
    oldest->frame = frame;
    oldest->actions.count = 0;
    return oldest;
}

static bool collect(struct gs_capture_search *search, const struct gs_process *process,
                    uint64_t frame, const struct timed_action *action)
{
    struct candidate *candidate = open_candidate(search, process, frame);
    if (!candidate)
        return false;
    candidate->last_use = ++search->uses;
    size_t count = candidate->actions.count;
    if (count >= MIN_CAPACITY + CAPACITY_IN_CAPTURES * search->pattern.count) {
        /* So large a frame is not the capture's. */
        if (frame != GS_NONE)
            return true;
        if (!evaluate(search, candidate))
            return false;
        GS_ARRAY_REMOVE_FIRST(&candidate->actions, count - count / 2);
        count /= 2;
    }
    candidate->is_unsorted |=
        count > 0 && by_submission(&candidate->actions.items[count - 1], action) > 0;
    return GS_ARRAY_APPEND(&candidate->actions, *action);
}

static void note_facts(struct gs_capture_search *search, struct action_type *shader, uint64_t frame)
{
    struct gs_search_facts *facts = &search->facts;
    if (frame != GS_NONE) {
        facts->first_frame = gs_min(facts->first_frame, frame);
        facts->last_frame = gs_max(facts->last_frame, frame);
    }
    if (!shader)
        return;
    search->has_shader_calls = true;
    facts->shared_shaders += !shader->is_traced && shader->captured > 0;
    shader->is_traced = true;
}

/* Gives how many actions of the capture would do the work of this one. */
static uint32_t count_parts(const struct gs_capture_search *search, const struct gs_event *event,
                            const char *command)
{
    if (!is_multi_draw(command) || search->captures_multi_draws)
        return 1;
    uint64_t draws = gs_arg_number(event, "draws");
    return draws > 0 && draws <= search->pattern.count ? (uint32_t)draws : 1;
}

static bool collect_where_wanted(struct gs_capture_search *search, const struct gs_event *event,
                                 const struct timed_action *action)
{
    const struct gs_process *process = event->track->process;
    uint64_t frame = event->work.frame;
    uint64_t only_frame = search->query.only_frame;
    if (only_frame != GS_NONE)
        return frame != only_frame || collect(search, process, only_frame, action);
    return collect(search, process, GS_NONE, action) &&
           (frame == GS_NONE || collect(search, process, frame, action));
}

bool gs_capture_search_add(struct gs_capture_search *search, const struct gs_event *event)
{
    if (!gs_first_calls_add(&search->first_calls, event))
        return false;
    if (event->category == GS_CATEGORY_FRAME)
        return GS_STORE_GET(&search->framed_processes, (uintptr_t)event->track->process);
    if (!gs_event_has_work(event) ||
        gs_queue_api_from_name(event->track->api) != GS_QUEUE_API_VULKAN)
        return true;
    search->has_vulkan = true;
    search->has_passes |= event->category == GS_CATEGORY_GPU_PASS;
    search->has_draws |= event->category == GS_CATEGORY_GPU_DRAW;
    if (!gs_category_is_action(event->category))
        return true;
    search->has_runs |= gs_arg_number(event, GS_ARG_CALLS) != GS_NONE;
    const struct gs_work *work = &event->work;
    struct gs_action_identity identity = {
        .category = event->category,
        .command = work->command ? work->command : event->name,
        .has_hash = event->shader != NULL,
        .hash = event->shader ? event->shader->hash : 0,
        .name = event->name,
    };
    struct timed_action action = {type_of(search, &identity), work->submit, work->ordinal,
                                  event->end_ns - event->start_ns,
                                  .part_count = count_parts(search, event, identity.command)};
    if (!action.type)
        return false;
    note_facts(search, action.type->shader, work->frame);
    for (; action.part < action.part_count; action.part++)
        if (!collect_where_wanted(search, event, &action))
            return false;
    return true;
}

static enum gs_search_verdict why_not_found(const struct gs_capture_search *search)
{
    if (search->pattern.shader_calls == 0)
        return GS_SEARCH_EMPTY_CAPTURE;
    if (!search->has_vulkan)
        return GS_SEARCH_NO_VULKAN;
    if (!search->has_shader_calls)
        return GS_SEARCH_NO_ACTIONS;
    if (2 * search->facts.shared_shaders <= search->facts.captured_shaders)
        return GS_SEARCH_OTHER_PROGRAM;
    return search->uses == 0 ? GS_SEARCH_NO_SUCH_FRAME : GS_SEARCH_OTHER_WORK;
}

/* A stretch can always borrow a few actions from the next frame, so that alone doesn't count. */
static const struct best *choose(const struct gs_capture_search *search)
{
    const struct fit *frame = &search->best_frame.fit;
    const struct fit *stretch = &search->best_stretch.fit;
    bool spans_frames = stretch->strays == 0 && stretch->pairs > frame->pairs + frame->pairs / 4;
    return frame->is_same_work && !spans_frames ? &search->best_frame : &search->best_stretch;
}

enum gs_search_verdict gs_capture_search_end(struct gs_capture_search *search,
                                             struct gs_capture_join *join,
                                             struct gs_search_facts *facts)
{
    *join = (struct gs_capture_join){0};
    *facts = search->facts;
    if (search->has_runs)
        return GS_SEARCH_RUNS;
    /* Dispatches are timed under --detail pass too. */
    if (search->captures_draws && search->has_passes && !search->has_draws)
        return GS_SEARCH_NO_ACTIONS;
    for (size_t i = 0; i < OPEN_CANDIDATES; i++)
        if (!evaluate(search, &search->candidates[i]))
            return GS_SEARCH_NO_MEMORY;
    const struct best *best = choose(search);
    if (!best->fit.is_same_work)
        return why_not_found(search);
    if (!gs_first_calls_close(&search->first_calls))
        return GS_SEARCH_NO_MEMORY;
    leave_out_compilations(search, best);
    join->frame = best->frame;
    join->pid = best->pid;
    join->equal_frames = best->frame == GS_NONE ? 0 : best->equals;
    return fit_list(&best->fit, &search->pattern, join) && gs_capture_join_sum(join)
               ? GS_SEARCH_FOUND
               : GS_SEARCH_NO_MEMORY;
}
