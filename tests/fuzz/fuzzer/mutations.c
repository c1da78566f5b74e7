#include "tests/fuzz/fuzzer/mutations.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "model/format/protobuf.h"

/* Near the old one, small, or at the edge of some width. */
static uint64_t other_number(uint64_t old, struct gs_random *random)
{
    uint64_t bases[] = {old, 2, gs_random_below(random, 1000), 0,
                        UINT64_C(1) << gs_random_below(random, 64)};
    return bases[gs_random_below(random, GS_COUNT_OF(bases))] + gs_random_below(random, 5) - 2;
}

static void append_range(struct gs_bytes *out, const uint8_t *from, const uint8_t *to)
{
    gs_bytes_append(out, from, (size_t)(to - from));
}

/* What lies between two of the separators, with the second. */
static struct gs_wire pick_piece(struct gs_fuzz_input input, const char *separators,
                                 struct gs_random *random)
{
    const uint8_t *at = input.bytes + gs_random_below(random, input.size);
    struct gs_wire piece = {at, at};
    while (piece.at > input.bytes && !strchr(separators, piece.at[-1]))
        piece.at--;
    while (piece.end < input.bytes + input.size && !strchr(separators, *piece.end++))
        continue;
    return piece;
}

static void change_number(struct gs_fuzz_input input, struct gs_random *random,
                          struct gs_bytes *out)
{
    const uint8_t *end = input.bytes + input.size;
    const uint8_t *at = input.bytes + gs_random_below(random, input.size);
    while (at < end && !isdigit(*at))
        at++;
    append_range(out, input.bytes, at);
    uint64_t old = 0;
    for (; at < end && isdigit(*at); at++)
        old = old * 10 + (uint64_t)(*at - '0');
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, other_number(old, random));
    gs_bytes_append_text(out, digits);
    append_range(out, at, end);
}

void gs_mutate_text(struct gs_fuzz_input input, struct gs_random *random, struct gs_bytes *out)
{
    static const char *const separators[] = {"\n", ",", "\"="};
    size_t choice = gs_random_below(random, GS_COUNT_OF(separators) + 2);
    if (choice >= GS_COUNT_OF(separators)) {
        change_number(input, random, out);
        return;
    }
    struct gs_wire old = pick_piece(input, separators[choice], random);
    struct gs_wire other = pick_piece(input, separators[choice], random);
    append_range(out, input.bytes, gs_random_below(random, 2) ? old.at : old.end);
    if (gs_random_below(random, 4))
        append_range(out, other.at, other.end);
    append_range(out, old.end, input.bytes + input.size);
}

static void append_varint(struct gs_bytes *out, uint64_t value)
{
    uint8_t bytes[GS_PB_FIELD_BYTES];
    append_range(out, bytes, gs_pb_varint(bytes, value));
}

/* Its bytes with its tag; empty unless the whole is a message. */
static struct gs_wire pick_field(struct gs_wire message, struct gs_random *random)
{
    struct gs_wire picked = {message.at, message.at};
    struct gs_field field;
    size_t count = 0;
    for (const uint8_t *at = message.at; gs_wire_next(&message, &field); at = message.at)
        if (gs_random_below(random, ++count) == 0)
            picked = (struct gs_wire){at, message.at};
    return message.at == message.end ? picked : (struct gs_wire){picked.at, picked.at};
}

static void change_bytes(struct gs_wire old, struct gs_bytes *out)
{
    gs_bytes_append(out, old.at, gs_wire_size(old));
    if (gs_bytes_reserve(out, 32))
        out->count = LLVMFuzzerMutate(out->items, out->count, out->capacity);
}

void gs_mutate_protobuf(struct gs_fuzz_input input, struct gs_random *random, struct gs_bytes *out)
{
    struct gs_wire message = {input.bytes, input.bytes + input.size};
    struct gs_wire old = pick_field(message, random);
    struct gs_field field;
    if (!gs_wire_next(&(struct gs_wire){old.at, old.end}, &field)) {
        change_bytes(message, out);
        return;
    }
    append_range(out, message.at, old.at);
    uint64_t choice = gs_random_below(random, 12);
    if (choice == 0) {
        struct gs_wire other = pick_field(message, random);
        append_range(out, other.at, other.end);
        append_range(out, old.at, old.end);
    } else if (choice > 1 && (field.tag & 7) == GS_WIRE_BYTES) {
        struct gs_bytes inner = {0};
        gs_mutate_protobuf((struct gs_fuzz_input){field.bytes.at, field.value}, random, &inner);
        append_varint(out, field.tag);
        append_varint(out, inner.count);
        gs_bytes_append(out, inner.items, inner.count);
        gs_bytes_finish(&inner);
    } else if (choice > 1) {
        append_varint(out, GS_VARINT(field.tag >> 3));
        append_varint(out, other_number(field.value, random));
    }
    append_range(out, old.end, message.end);
}
