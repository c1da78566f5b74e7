#include "analysis/short_names.h"

#include <ctype.h>

#include "base/order.h"

static bool skip(const char **at, const char *text)
{
    size_t length = strlen(text);
    bool is_there = strncmp(*at, text, length) == 0;
    *at += is_there ? length : 0;
    return is_there;
}

static bool skip_brackets(const char **at, char open, char close)
{
    if (**at != open)
        return false;
    size_t depth = 0;
    do {
        depth += (**at == open) - (**at == close);
        ++*at;
    } while (depth > 0 && **at);
    return true;
}

/* A lambda is best known by the function that it is in. */
static bool skip_lambda_scope(const char **at)
{
    if (skip(at, "operator()")) {
        skip_brackets(at, '<', '>');
        return true;
    }
    return skip_brackets(at, '{', '}');
}

static bool is_in_identifier(uint8_t byte)
{
    return byte >= 0x80 || isalnum(byte) || byte == '_' || byte == '$';
}

/* A class with template arguments stays: they may be all that tells kernels apart. */
static void end_scope(struct gs_bytes *outline)
{
    if (outline->count > 0 && outline->items[outline->count - 1] == '>')
        gs_bytes_append_text(outline, "::");
    while (outline->count > 0 && is_in_identifier(outline->items[outline->count - 1]))
        outline->count--;
}

void gs_cxx_outline(const char *name, struct gs_bytes *outline)
{
    size_t depth = 0;
    for (const char *at = name; *at;) {
        if (skip(&at, "(anonymous namespace)::"))
            continue;
        if (*at == '(' && depth == 0)
            break;
        if (skip_brackets(&at, '(', ')'))
            continue;
        /* A name that was cut ends in "... " and a hash, which is not a function after its type. */
        if (depth == 0 && skip(&at, "... ")) {
            gs_bytes_append_text(outline, "...");
            continue;
        }
        if (skip(&at, "::") || skip(&at, " const::")) {
            if (!skip_lambda_scope(&at))
                end_scope(outline);
            continue;
        }
        if (*at == '<')
            depth++;
        else if (*at == '>' && depth > 0)
            depth--;
        if (*at == ' ' && depth == 0)
            outline->count = 0;
        else if (*at != ' ' || at[1] != '>')
            gs_bytes_append(outline, at, 1);
        at++;
    }
    if (outline->count == 0)
        gs_bytes_append_text(outline, name);
}

#define ELLIPSIS "…"

enum {
    MAX_DEPTH = 24,  /* of templates, and of words added to one name */
    WORD_REACH = 16, /* how much of a word is shown on each side of a difference */
};

/* A range of one name, and the buffer that its short form is written to. */
struct part {
    const char *at;
    const char *end;
    size_t key_size; /* parts are grouped by their first key_size bytes */
    const char *source;
    struct gs_bytes *out;
};

static size_t size_of(const struct part *part)
{
    return (size_t)(part->end - part->at);
}

static int compare_keys(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    return memcmp(a->at, b->at, gs_min(a->key_size, b->key_size))
               ?: GS_COMPARE(a->key_size, b->key_size);
}

typedef void group_action(struct part *group, size_t count, unsigned depth);

static void for_each_group(struct part *parts, size_t count, unsigned depth, group_action *act)
{
    qsort(parts, count, sizeof *parts, compare_keys);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && compare_keys(&parts[first], &parts[next]) == 0)
            next++;
        act(parts + first, next - first, depth);
    }
}

static bool are_alike(const struct part *parts, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (size_of(&parts[i]) != size_of(parts) ||
            memcmp(parts[i].at, parts->at, size_of(parts)) != 0)
            return false;
    return true;
}

static void copy(struct part *part, size_t size)
{
    gs_bytes_append(part->out, part->at, size);
    part->at += size;
}

static void copy_rest(struct part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        copy(&parts[i], size_of(&parts[i]));
}

static bool ends_with(const struct gs_bytes *bytes, const char *text)
{
    size_t length = strlen(text);
    return bytes->count >= length &&
           memcmp(bytes->items + bytes->count - length, text, length) == 0;
}

/* Template arguments */

static void drop_shared_arguments(struct part *parts, size_t count, unsigned depth);

/* False at the end of the list. */
static bool take_argument(struct part *list, struct part *argument)
{
    while (list->at < list->end && (*list->at == ',' || *list->at == ' '))
        list->at++;
    *argument = *list;
    for (size_t depth = 0; list->at < list->end; list->at++) {
        if (depth == 0 && (*list->at == ',' || *list->at == '>'))
            break;
        depth += (*list->at == '<') - (*list->at == '>');
    }
    argument->end = list->at;
    return size_of(argument) > 0;
}

/* Writes the next argument of each list. False if none has one. */
static bool write_next_arguments(struct part *lists, size_t count, struct part *arguments,
                                 unsigned depth)
{
    size_t taken = 0;
    for (size_t i = 0; i < count; i++)
        taken += take_argument(&lists[i], &arguments[taken]);
    bool is_shared = taken == count && are_alike(arguments, taken);
    for (size_t i = 0; i < taken; i++) {
        struct gs_bytes *out = arguments[i].out;
        if (is_shared && ends_with(out, ELLIPSIS))
            continue;
        gs_bytes_append_text(out, ends_with(out, "<") ? "" : ", ");
        gs_bytes_append_text(out, is_shared ? ELLIPSIS : "");
    }
    if (!is_shared)
        drop_shared_arguments(arguments, taken, depth + 1);
    return taken > 0;
}

/* Writes the instances of one template. */
static void write_instances(struct part *group, size_t count, unsigned depth)
{
    if (depth < MAX_DEPTH && !are_alike(group, count)) {
        struct part *arguments = calloc(count, sizeof *arguments);
        group->out->failed |= !arguments;
        for (size_t i = 0; i < count; i++)
            copy(&group[i], group[i].key_size);
        for (bool has_more = arguments != NULL; has_more;)
            has_more = write_next_arguments(group, count, arguments, depth);
        free(arguments);
    }
    copy_rest(group, count);
}

static void drop_shared_arguments(struct part *parts, size_t count, unsigned depth)
{
    for (struct part *part = parts; part < parts + count; part++) {
        const char *open = memchr(part->at, '<', size_of(part));
        part->key_size = open ? (size_t)(open + 1 - part->at) : size_of(part);
    }
    for_each_group(parts, count, depth, write_instances);
}

/* Words that differ */

static bool is_in_word(char byte)
{
    return (byte & 0x80) || isalnum((unsigned char)byte) || byte == '#';
}

static bool is_inside_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Moves the parts, which are terminated and not all alike, to the word in which they first differ,
 * and makes that word their key. Returns how far they moved. */
static size_t move_to_difference(struct part *parts, size_t count)
{
    size_t shared = size_of(parts);
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < shared && parts[i].at[same] == parts->at[same])
            same++;
        shared = same;
    }
    size_t start = shared;
    while (start > 0 && is_in_word(parts->at[start - 1]) &&
           (shared - start < WORD_REACH || is_inside_character(parts->at[start])))
        start--;
    for (struct part *part = parts; part < parts + count; part++) {
        size_t end = shared + (part->at[shared] != '\0');
        while (is_in_word(part->at[end]) &&
               (end - shared < WORD_REACH || is_inside_character(part->at[end])))
            end++;
        part->at += start;
        part->key_size = end - start;
    }
    return start;
}

static void add_differing_words(struct part *group, size_t count, unsigned depth)
{
    for (struct part *part = group; part < group + count && depth > 0; part++) {
        gs_bytes_append_text(part->out, depth == 1 ? " [" : " ");
        copy(part, part->key_size);
    }
    if (depth < MAX_DEPTH && !are_alike(group, count)) {
        move_to_difference(group, count);
        for_each_group(group, count, depth + 1, add_differing_words);
        return;
    }
    for (size_t i = 0; i < count && depth > 0; i++)
        gs_bytes_append_text(group[i].out, "]");
}

static void tell_apart_by_full_name(struct part *group, size_t count, unsigned depth)
{
    copy_rest(group, count);
    for (struct part *part = group; part < group + count; part++) {
        part->at = part->source;
        part->end = part->source + strlen(part->source);
    }
    add_differing_words(group, count, depth);
}

/* The key is what each keeps before the next gap. */
static void skip_to_differences(struct part *group, size_t count, unsigned depth)
{
    for (size_t i = 0; i < count; i++)
        copy(&group[i], group[i].key_size);
    if (depth == MAX_DEPTH || are_alike(group, count)) {
        copy_rest(group, count);
        return;
    }
    bool has_gap = move_to_difference(group, count) > 0;
    for (size_t i = 0; i < count && has_gap; i++)
        gs_bytes_append_text(group[i].out, ELLIPSIS);
    for_each_group(group, count, depth + 1, skip_to_differences);
}

/* The names share two thirds of the width, so a difference just before the cut is not lost. Each
 * keeps half of what they share. */
static void cut_middles(struct part *group, size_t count, unsigned depth)
{
    size_t head = group->key_size / 2;
    while (is_inside_character(group->at[head]))
        head++;
    for (size_t i = 0; i < count; i++)
        group[i].key_size = gs_min(head, group[i].key_size);
    skip_to_differences(group, count, depth);
}

/* Passes over all names */

enum pass {
    OUTLINE,
    DROP_SHARED_ARGUMENTS,
    TELL_APART,
    FIT,
};

static void fit(struct part *parts, size_t count, size_t width)
{
    size_t long_count = 0;
    for (size_t i = 0; i < count; i++) {
        parts[i].key_size = width * 2 / 3;
        if (size_of(&parts[i]) > width)
            parts[long_count++] = parts[i];
        else
            copy_rest(&parts[i], 1);
    }
    for_each_group(parts, long_count, 0, cut_middles);
}

/* Replaces each text with what the pass writes. */
static bool rewrite(struct gs_short_name *names, size_t count, enum pass pass, size_t width)
{
    struct part *parts = calloc(count + 1, sizeof *parts);
    struct gs_bytes *outs = calloc(count + 1, sizeof *outs);
    bool succeeded = parts && outs;
    if (succeeded) {
        for (size_t i = 0; i < count; i++) {
            const char *text = pass == OUTLINE ? names[i].full : names[i].text;
            size_t length = strlen(text);
            parts[i] = (struct part){text, text + length, length, names[i].full, &outs[i]};
            if (pass == OUTLINE)
                gs_cxx_outline(text, &outs[i]);
        }
        if (pass == DROP_SHARED_ARGUMENTS)
            drop_shared_arguments(parts, count, 0);
        else if (pass == TELL_APART)
            for_each_group(parts, count, 0, tell_apart_by_full_name);
        else if (pass == FIT)
            fit(parts, count, width);
        for (size_t i = 0; i < count; i++) {
            gs_bytes_append(&outs[i], "", 1);
            succeeded &= !outs[i].failed;
            free(names[i].text);
            names[i].text = (char *)outs[i].items;
        }
    }
    free(parts);
    free(outs);
    return succeeded;
}

bool gs_shorten_names(struct gs_short_name *names, size_t count)
{
    return rewrite(names, count, OUTLINE, 0) && rewrite(names, count, DROP_SHARED_ARGUMENTS, 0) &&
           rewrite(names, count, TELL_APART, 0);
}

bool gs_bring_differences_forward(struct gs_short_name *names, size_t count, size_t width)
{
    return rewrite(names, count, FIT, width);
}

/* The names of one view */

void gs_kernel_names_add(gs_kernel_names *names, const char *full)
{
    (void)GS_ARRAY_APPEND(names, (struct gs_short_name){.full = full});
}

static int compare_full_names(const void *left, const void *right)
{
    return strcmp(((const struct gs_short_name *)left)->full,
                  ((const struct gs_short_name *)right)->full);
}

static int compare_short_names(const void *left, const void *right)
{
    return strcmp(((const struct gs_short_name *)left)->text,
                  ((const struct gs_short_name *)right)->text);
}

static bool are_same(const struct gs_short_name *a, const struct gs_short_name *b)
{
    return compare_full_names(a, b) == 0;
}

/* A text has no more columns than bytes, but for escapes. */
static bool differ_before_cut(gs_kernel_names *names, size_t width)
{
    GS_ARRAY_SORT(names, compare_short_names);
    bool differ = true;
    for (size_t i = 1; i < names->count; i++)
        differ &= strncmp(names->items[i - 1].text, names->items[i].text, width - 1) != 0;
    GS_ARRAY_SORT(names, compare_full_names);
    return differ;
}

bool gs_kernel_names_shorten(gs_kernel_names *names, size_t width)
{
    size_t added = names->count;
    if (added == 0)
        return true;
    GS_ARRAY_SORT_AND_MERGE(names, compare_full_names, are_same);
    bool is_cut = width != SIZE_MAX;
    if (!gs_shorten_names(names->items, names->count) ||
        (is_cut && !gs_bring_differences_forward(names->items, names->count, width)))
        gs_kernel_names_finish(names);
    return names->count == added && (!is_cut || differ_before_cut(names, width));
}

const char *gs_kernel_name(const gs_kernel_names *names, const char *full)
{
    const struct gs_short_name key = {.full = full};
    const struct gs_short_name *found =
        names->count ? bsearch(&key, names->items, names->count, sizeof key, compare_full_names)
                     : NULL;
    return found ? found->text : full;
}

void gs_kernel_names_finish(gs_kernel_names *names)
{
    GS_ARRAY_FOR_EACH (name, names)
        free(name->text);
    GS_ARRAY_FINISH(names);
}
