#include "analysis/rank_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/event_facts.h"
#include "base/hash.h"
#include "base/text.h"

struct member {
    struct gs_rank *rank;
    bool has_ended;
};

bool gs_rank_table_init(struct gs_rank_table *table)
{
    *table = (struct gs_rank_table){0};
    return gs_map_init(&table->ranks_by_name, 14) && gs_map_init(&table->kernels_by_row, 16) &&
           gs_map_init(&table->members_by_process, 14);
}

/* Empty if it is absent. Other tools' ranks may be numbers. */
static void read_text(const struct gs_event *record, const char *name,
                      char text[GS_TEXT_MAX_BYTES + 1])
{
    uint64_t number = gs_arg_number(record, name);
    if (number != GS_NONE)
        snprintf(text, GS_TEXT_MAX_BYTES + 1, "%" PRIu64, number);
    else
        gs_text_clean(gs_arg_text(record, name), text);
}

static struct gs_rank *rank_named(struct gs_rank_table *table, const char *name)
{
    uint64_t key = gs_hash(name, strlen(name));
    struct gs_rank *rank = gs_map_get(&table->ranks_by_name, key);
    if (rank)
        return rank;
    if (table->ranks.count >> GS_RANK_PLACE_BITS || !GS_ARRAY_RESERVE(&table->ranks, 1))
        return NULL;
    rank = malloc(sizeof *rank);
    if (!rank)
        return NULL;
    *rank = (struct gs_rank){.name = strdup(name), .host = strdup(""), .place = table->ranks.count};
    table->ranks.items[table->ranks.count++] = rank;
    return rank->name && rank->host && gs_map_put(&table->ranks_by_name, key, rank) ? rank : NULL;
}

static bool add_host(struct gs_rank *rank, const char *host)
{
    int order = strcmp(host, rank->host);
    if (!*host || order == 0)
        return true;
    rank->has_other_hosts = *rank->host != '\0';
    if (rank->has_other_hosts && order > 0)
        return true;
    free(rank->host);
    rank->host = strdup(host);
    return rank->host != NULL;
}

/* A process that stands twice in a file counts twice, as its work does. */
static struct member *add_member(struct gs_rank_table *table, const struct gs_event *event,
                                 struct gs_rank *rank)
{
    uint64_t key = (uintptr_t)event->track->process;
    struct member *member = gs_map_get(&table->members_by_process, key);
    if (!member) {
        member = malloc(sizeof *member);
        if (!member || !gs_map_put(&table->members_by_process, key, member)) {
            free(member);
            return NULL;
        }
    }
    *member = (struct member){.rank = rank};
    rank->processes++;
    rank->unfinished++;
    return member;
}

static bool add_process(struct gs_rank_table *table, const struct gs_event *record)
{
    char text[GS_TEXT_MAX_BYTES + 1];
    read_text(record, "rank", text);
    if (!*text)
        return add_member(table, record, &table->unranked);
    struct gs_rank *rank = rank_named(table, text);
    read_text(record, "host", text);
    return rank && add_host(rank, text) && add_member(table, record, rank);
}

static struct gs_rank_kernel *kernel_of(struct gs_rank_table *table, const struct gs_row *row)
{
    struct gs_rank_kernel *kernel = gs_map_get(&table->kernels_by_row, (uintptr_t)row);
    if (kernel)
        return kernel;
    kernel = GS_ARRAY_RESERVE(&table->kernels, 1) ? calloc(1, sizeof *kernel) : NULL;
    if (!kernel)
        return NULL;
    kernel->row = row;
    table->kernels.items[table->kernels.count++] = kernel;
    return gs_map_put(&table->kernels_by_row, (uintptr_t)row, kernel) ? kernel : NULL;
}

static struct gs_rank_share *share_of(struct gs_rank_table *table, struct gs_rank_kernel *kernel,
                                      size_t place)
{
    size_t low = 0;
    size_t count = kernel->shares.count;
    /* Ranks mostly come one after another. */
    if (count > 0 && kernel->shares.items[count - 1].place <= place)
        low = count - 1;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (kernel->shares.items[middle].place == place)
            return &kernel->shares.items[middle];
        if (kernel->shares.items[middle].place < place)
            low = middle + 1;
        else
            high = middle;
    }
    if (++table->pairs > GS_MAX_RANK_PAIRS || !GS_ARRAY_RESERVE(&kernel->shares, 1))
        return NULL;
    kernel->shares.count++;
    struct gs_rank_share *share = &kernel->shares.items[low];
    memmove(share + 1, share, (count - low) * sizeof *share);
    *share = (struct gs_rank_share){.place = place};
    return share;
}

bool gs_rank_table_add_cost(struct gs_rank_table *table, const struct gs_cost *cost,
                            const struct gs_row *row)
{
    struct member *member =
        gs_map_get(&table->members_by_process, (uintptr_t)cost->span->track->process);
    if (!member && !(member = add_member(table, cost->span, &table->unranked)))
        return false;
    struct gs_rank *rank = member->rank;
    rank->calls += gs_cost_commands(cost);
    rank->self_ns += gs_cost_ns(cost);
    if (rank == &table->unranked || row->is_part || gs_row_is_empty(row))
        return true;
    struct gs_rank_kernel *kernel = kernel_of(table, row);
    struct gs_rank_share *share = kernel ? share_of(table, kernel, rank->place) : NULL;
    if (!share)
        return false;
    share->calls += cost->calls;
    share->self_ns += cost->self_ns;
    return true;
}

bool gs_rank_table_add(struct gs_rank_table *table, const struct gs_event *event)
{
    if (event->kind != GS_EVENT_RECORD)
        return true;
    struct member *member =
        gs_map_get(&table->members_by_process, (uintptr_t)event->track->process);
    if (strcmp(event->name, GS_RECORD_PROCESS) == 0)
        return add_process(table, event);
    if (strcmp(event->name, GS_RECORD_END) == 0 && member && !member->has_ended) {
        member->has_ended = true;
        member->rank->unfinished--;
    }
    return true;
}

void gs_rank_table_finish(struct gs_rank_table *table)
{
    GS_ARRAY_FOR_EACH (rank, &table->ranks) {
        free((*rank)->name);
        free((*rank)->host);
        free(*rank);
    }
    GS_ARRAY_FOR_EACH (kernel, &table->kernels) {
        free((*kernel)->shares.items);
        free(*kernel);
    }
    free(table->ranks.items);
    free(table->kernels.items);
    gs_map_finish(&table->ranks_by_name, NULL);
    gs_map_finish(&table->kernels_by_row, NULL);
    gs_map_finish(&table->members_by_process, free);
    *table = (struct gs_rank_table){0};
}

static int smaller_first(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_ranks(const void *left, const void *right)
{
    return strverscmp((*(struct gs_rank *const *)left)->name,
                      (*(struct gs_rank *const *)right)->name);
}

static int compare_places(const void *left, const void *right)
{
    return smaller_first(((const struct gs_rank_share *)left)->place,
                         ((const struct gs_rank_share *)right)->place);
}

static int compare_times(const void *left, const void *right)
{
    return smaller_first(((const struct gs_rank_share *)left)->self_ns,
                         ((const struct gs_rank_share *)right)->self_ns);
}

/* Leaves the shares in order of place. */
static struct gs_rank_spread measure(struct gs_rank_share *shares, size_t count)
{
    qsort(shares, count, sizeof *shares, compare_times);
    uint64_t lower_ns = shares[(count - 1) / 2].self_ns;
    uint64_t median_ns = lower_ns + (shares[count / 2].self_ns - lower_ns) / 2;

    qsort(shares, count, sizeof *shares, compare_places);
    struct gs_rank_spread spread = {shares[0], shares[0], median_ns};
    for (size_t i = 1; i < count; i++) {
        if (shares[i].self_ns > spread.slowest.self_ns)
            spread.slowest = shares[i];
        if (shares[i].self_ns < spread.fastest.self_ns)
            spread.fastest = shares[i];
    }
    return spread;
}

static int compare_kernels(const void *left, const void *right, void *context)
{
    const struct gs_rank_kernel *a = *(struct gs_rank_kernel *const *)left;
    const struct gs_rank_kernel *b = *(struct gs_rank_kernel *const *)right;
    enum gs_rank_order order = *(const enum gs_rank_order *)context;
    uint64_t a_ns = a->spread.slowest.self_ns;
    uint64_t b_ns = b->spread.slowest.self_ns;
    const int keys[] = {
        [GS_RANK_ORDER_EXCESS] =
            smaller_first(b_ns - b->spread.median_ns, a_ns - a->spread.median_ns),
        [GS_RANK_ORDER_SLOWEST] = smaller_first(b_ns, a_ns),
        [GS_RANK_ORDER_NAME] = strcmp(a->row->name, b->row->name),
        smaller_first(a->row->shader.hash, b->row->shader.hash),
        strcmp(a->row->kind, b->row->kind),
        strcmp(a->row->api, b->row->api),
    };
    for (size_t i = order; i < GS_COUNT_OF(keys); i++)
        if (keys[i] != 0)
            return keys[i];
    return 0;
}

/* 0 unless all ranks are plain numbers. */
static uint64_t count_absent_ranks(const struct gs_rank_table *table)
{
    enum {
        MAX_DIGITS = 18
    };
    GS_ARRAY_FOR_EACH (rank, &table->ranks) {
        const char *name = (*rank)->name;
        size_t digits = strspn(name, "0123456789");
        if (name[digits] || digits > MAX_DIGITS || (digits > 1 && *name == '0'))
            return 0;
    }
    size_t last = table->ranks.count - 1;
    return strtoull(table->ranks.items[last]->name, NULL, 10) -
           strtoull(table->ranks.items[0]->name, NULL, 10) - last;
}

bool gs_rank_table_close(struct gs_rank_table *table, enum gs_rank_order order)
{
    size_t count = table->ranks.count;
    if (count == 0)
        return true;
    struct gs_rank_share *totals = calloc(count, sizeof *totals); /* by the old places */
    if (!totals)
        return false;
    qsort(table->ranks.items, count, sizeof(struct gs_rank *), compare_ranks);
    for (size_t place = 0; place < count; place++) {
        struct gs_rank *rank = table->ranks.items[place];
        totals[rank->place] = (struct gs_rank_share){rank->self_ns, rank->calls, place};
        rank->place = place;
    }
    GS_ARRAY_FOR_EACH (kernel, &table->kernels) {
        GS_ARRAY_FOR_EACH (share, &(*kernel)->shares)
            share->place = totals[share->place].place;
        (*kernel)->spread = measure((*kernel)->shares.items, (*kernel)->shares.count);
    }
    table->spread = measure(totals, count);
    free(totals);

    table->absent_ranks = count_absent_ranks(table);
    if (table->kernels.count > 0)
        qsort_r(table->kernels.items, table->kernels.count, sizeof(struct gs_rank_kernel *),
                compare_kernels, &order);
    return true;
}

bool gs_rank_next_gap(const struct gs_rank_table *table, const struct gs_rank_kernel *kernel,
                      size_t *cursor, struct gs_rank_gap *gap)
{
    const struct gs_rank_share *shares = kernel->shares.items;
    while (*cursor <= kernel->shares.count) {
        size_t next = (*cursor)++;
        size_t first = next > 0 ? (size_t)shares[next - 1].place + 1 : 0;
        size_t end = next < kernel->shares.count ? shares[next].place : table->ranks.count;
        if (first < end) {
            *gap = (struct gs_rank_gap){table->ranks.items[first], table->ranks.items[end - 1]};
            return true;
        }
    }
    return false;
}
