#include "analysis/distribution.h"

#include <string.h>

enum {
    BUCKET_BITS = 6,
    BUCKETS = 1 << BUCKET_BITS,
    DIGIT_BITS = 8,
};

/* Octave 0 has a bucket for each value below BUCKETS. Octave n has the values from
 * BUCKETS << (n - 1), in buckets 1 << (n - 1) wide. A block holds one base-256 digit of an octave's
 * counts, and exists only once needed: a table may have 100,000 histograms, mostly of small counts.
 */
struct block {
    uint8_t octave;
    uint8_t digit;
    uint8_t counts[BUCKETS];
};

struct gs_histogram {
    uint32_t block_count;
    struct block blocks[]; /* by octave, then digit */
};

static struct block *find_or_add_block(struct gs_distribution *distribution, uint8_t octave,
                                       uint8_t digit)
{
    struct gs_histogram *histogram = distribution->histogram;
    size_t count = histogram->block_count;
    size_t place = 0;
    while (place < count && histogram->blocks[place].octave < octave)
        place++;
    place += digit;
    if (place < count && histogram->blocks[place].octave == octave)
        return &histogram->blocks[place];

    histogram = realloc(histogram, sizeof *histogram + (count + 1) * sizeof(struct block));
    if (!histogram)
        return NULL;
    distribution->histogram = histogram;
    struct block *block = &histogram->blocks[place];
    memmove(block + 1, block, (histogram->block_count++ - place) * sizeof *block);
    *block = (struct block){.octave = octave, .digit = digit};
    return block;
}

__attribute__((noinline)) static bool count_in_histogram(struct gs_distribution *distribution,
                                                         uint64_t value)
{
    int octave = value < BUCKETS ? 0 : 64 - BUCKET_BITS - __builtin_clzll(value);
    uint64_t bucket = octave == 0 ? value : (value >> (octave - 1)) - BUCKETS;
    for (uint8_t digit = 0;; digit++) {
        struct block *block = find_or_add_block(distribution, (uint8_t)octave, digit);
        if (!block || ++block->counts[bucket] != 0)
            return block != NULL;
    }
}

static uint64_t bucket_middle(const struct gs_distribution *distribution, int octave,
                              uint64_t bucket)
{
    uint64_t width = octave == 0 ? 0 : UINT64_C(1) << (octave - 1);
    uint64_t middle = octave == 0 ? bucket : (BUCKETS + bucket) * width + width / 2;
    if (middle < distribution->min_ns)
        return distribution->min_ns;
    return middle < distribution->max_ns ? middle : distribution->max_ns;
}

/* In rising order. */
static void each_bucket(const struct gs_distribution *distribution, gs_value_callback *take,
                        void *context)
{
    const struct block *first = distribution->histogram->blocks;
    const struct block *end = first + distribution->histogram->block_count;
    for (; first < end; first++) {
        for (uint64_t bucket = 0; first->digit == 0 && bucket < BUCKETS; bucket++) {
            uint64_t count = 0;
            for (const struct block *at = first; at < end && at->octave == first->octave; at++)
                count |= (uint64_t)at->counts[bucket] << (DIGIT_BITS * at->digit);
            if (count > 0)
                take(context, bucket_middle(distribution, first->octave, bucket), count);
        }
    }
}

void gs_distribution_each(const struct gs_distribution *distribution, gs_value_callback *take,
                          void *context)
{
    if (distribution->histogram)
        each_bucket(distribution, take, context);
    for (size_t i = 0; i < distribution->values.count; i++)
        take(context, distribution->values.items[i], 1);
}

__attribute__((noinline)) static bool grow_and_keep(struct gs_distribution *distribution,
                                                    uint64_t value_ns)
{
    uint64_t *value = GS_ARRAY_PUSH(&distribution->values);
    if (value)
        *value = value_ns;
    return value != NULL;
}

bool gs_distribution_add(struct gs_distribution *distribution, uint64_t value_ns)
{
    if (distribution->count++ == 0 || value_ns < distribution->min_ns)
        distribution->min_ns = value_ns;
    if (value_ns > distribution->max_ns)
        distribution->max_ns = value_ns;
    if (distribution->histogram)
        return count_in_histogram(distribution, value_ns);
    if (distribution->values.count == distribution->values.capacity)
        return grow_and_keep(distribution, value_ns);
    distribution->values.items[distribution->values.count++] = value_ns;
    return true;
}

bool gs_distribution_compact(struct gs_distribution *distribution)
{
    if (!distribution->histogram)
        distribution->histogram = calloc(1, sizeof *distribution->histogram);
    if (!distribution->histogram)
        return false;
    GS_ARRAY_FOR_EACH (value, &distribution->values)
        if (!count_in_histogram(distribution, *value))
            return false;
    GS_ARRAY_FINISH(&distribution->values);
    return true;
}

/* Keeps the sixty-fourth of the range that holds the rank, again and again: in linear time whatever
 * the values are. It reorders them. */
static uint64_t select_value(struct gs_distribution *distribution, uint64_t rank)
{
    uint64_t *values = distribution->values.items;
    size_t count = distribution->values.count;
    uint64_t low = distribution->min_ns;
    uint64_t range = distribution->max_ns - low;
    for (int bits = 64 - __builtin_clzll(range | 1); bits > 0 && count > 1;) {
        bits = bits > BUCKET_BITS ? bits - BUCKET_BITS : 0;
        size_t sizes[BUCKETS] = {0};
        for (size_t i = 0; i < count; i++)
            sizes[(values[i] - low) >> bits]++;
        uint64_t part = 0;
        while (rank >= sizes[part])
            rank -= sizes[part++];
        count = sizes[part];
        for (size_t i = 0, kept = 0; kept < count; i++) {
            uint64_t value = values[i];
            if ((value - low) >> bits == part) {
                values[i] = values[kept];
                values[kept++] = value;
            }
        }
        low += part << bits;
    }
    return values[0];
}

struct search {
    uint64_t rank;
    uint64_t seen;
    uint64_t value_ns;
};

static void seek_rank(void *context, uint64_t value_ns, uint64_t count)
{
    struct search *search = context;
    if (search->seen <= search->rank)
        search->value_ns = value_ns;
    search->seen += count;
}

/* Ranks count from 0. */
static uint64_t value_at(struct gs_distribution *distribution, uint64_t rank)
{
    if (!distribution->histogram)
        return select_value(distribution, rank);
    struct search search = {.rank = rank};
    each_bucket(distribution, seek_rank, &search);
    return search.value_ns;
}

/* The value of the rank after that of `value`, in one pass where a selection takes several. */
static uint64_t value_after(struct gs_distribution *distribution, uint64_t rank, uint64_t value)
{
    if (distribution->histogram)
        return value_at(distribution, rank + 1);
    uint64_t next = distribution->max_ns;
    size_t larger = 0;
    GS_ARRAY_FOR_EACH (each, &distribution->values) {
        if (*each <= value)
            continue;
        larger++;
        next = *each < next ? *each : next;
    }
    return distribution->count - larger > rank + 1 ? value : next;
}

uint64_t gs_distribution_median(struct gs_distribution *distribution)
{
    uint64_t count = distribution->count;
    uint64_t low = value_at(distribution, (count - 1) / 2);
    uint64_t high = count % 2 ? low : value_after(distribution, (count - 1) / 2, low);
    return low + (high - low) / 2;
}

uint64_t gs_distribution_p95(struct gs_distribution *distribution)
{
    return value_at(distribution, distribution->count - distribution->count / 20 - 1);
}

struct gs_percentiles gs_distribution_percentiles(struct gs_distribution *distribution)
{
    uint64_t count = distribution->count;
    return (struct gs_percentiles){
        .median_ns = gs_distribution_median(distribution),
        .p95_ns = gs_distribution_p95(distribution),
        .p99_ns = value_at(distribution, count - count / 100 - 1),
    };
}

void gs_distribution_finish(struct gs_distribution *distribution)
{
    free(distribution->histogram);
    free(distribution->values.items);
    *distribution = (struct gs_distribution){0};
}
