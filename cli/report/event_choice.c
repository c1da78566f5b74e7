#include "cli/report/event_choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/common/messages.h"

enum {
    LIST_SIZE = GS_MAX_EVENT_NAMES * (GS_UTRACE_MAX_WORD + 2) + 16
};

static void add_name(struct gs_event_names *set, const char *name)
{
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->names[i], name) == 0)
            return;
    if (set->count == GS_MAX_EVENT_NAMES)
        set->has_more = true;
    else
        snprintf(set->names[set->count++], sizeof set->names[0], "%s", name);
}

bool gs_event_choice_parse(struct gs_event_choice *choice, const char *list)
{
    memset(choice, 0, sizeof *choice);
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        char name[GS_UTRACE_MAX_WORD + 1] = {0};
        if (length > GS_UTRACE_MAX_WORD || !gs_utrace_is_word(memcpy(name, list, length)))
            return false;
        add_name(&choice->wanted, name);
        list += length;
    } while (*list++ == ',');
    return !choice->wanted.has_more;
}

bool gs_event_choice_match(struct gs_event_choice *choice, const struct gs_event *span,
                           const char *name)
{
    add_name(&choice->present, name);
    bool is_chosen = false;
    for (size_t i = 0; i < choice->wanted.count; i++) {
        const char *wanted = choice->wanted.names[i];
        if (strcmp(wanted, "drawcalls") == 0 ? gs_utrace_is_drawcall(span)
                                             : strcmp(wanted, name) == 0)
            is_chosen = choice->is_matched[i] = true;
    }
    choice->has_chosen_draws |= is_chosen && span->category == GS_CATEGORY_GPU_DRAW;
    return is_chosen;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

static const char *join(const struct gs_event_names *set, char list[LIST_SIZE])
{
    char *end = list;
    for (size_t i = 0; i < set->count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), set->names[i]);
    stpcpy(end, set->has_more ? " and others" : "");
    return list;
}

bool gs_event_choice_check(struct gs_event_choice *choice, bool has_frame_range)
{
    struct gs_event_names unmatched = {0};
    for (size_t i = 0; i < choice->wanted.count; i++)
        if (!choice->is_matched[i])
            add_name(&unmatched, choice->wanted.names[i]);
    if (unmatched.count == 0)
        return true;

    struct gs_event_names *present = &choice->present;
    qsort(present->names, present->count, sizeof present->names[0], compare_names);
    char missing[LIST_SIZE];
    char found[LIST_SIZE];
    gs_say("no event matches %s: %s %s", join(&unmatched, missing),
           has_frame_range ? "those frames have" : "the trace has",
           present->count > 0 ? join(present, found) : "no timed GPU work");
    return unmatched.count < choice->wanted.count;
}
