/* Protobuf's wire format. Nothing here allocates, blocks or keeps state. */
#ifndef GPUSPAN_MODEL_FORMAT_PROTOBUF_H
#define GPUSPAN_MODEL_FORMAT_PROTOBUF_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define GS_ALWAYS_INLINE static inline __attribute__((always_inline))

enum gs_wire_type {
    GS_WIRE_VARINT = 0,
    GS_WIRE_FIXED64 = 1,
    GS_WIRE_BYTES = 2,
    GS_WIRE_FIXED32 = 5,
};

/* The gs_pb functions write at a cursor, into room that the caller has reserved, and return the
 * cursor after what they wrote. A tag with a number or a length takes at most this many bytes. */
#define GS_PB_FIELD_BYTES 13

GS_ALWAYS_INLINE uint8_t *gs_pb_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

GS_ALWAYS_INLINE uint8_t *gs_pb_tag(uint8_t *at, unsigned field, enum gs_wire_type type)
{
    return gs_pb_varint(at, field << 3 | type);
}

GS_ALWAYS_INLINE uint8_t *gs_pb_uint(uint8_t *at, unsigned field, uint64_t value)
{
    return gs_pb_varint(gs_pb_tag(at, field, GS_WIRE_VARINT), value);
}

#define GS_PB_LOW_BITS 28

/* Returns the first four bytes of a varint that has more, as times and ids do. */
GS_ALWAYS_INLINE uint32_t gs_pb_low_bytes(uint64_t value)
{
    uint32_t low = (uint32_t)(value & 0x3fff) | (uint32_t)(value & 0xfffc000) << 2;
    return htole32((low + (low & 0x3f803f80)) | 0x80808080);
}

GS_ALWAYS_INLINE uint8_t *gs_pb_long_uint(uint8_t *at, unsigned field, uint64_t value)
{
    at = gs_pb_tag(at, field, GS_WIRE_VARINT);
    if (__builtin_expect(value >> GS_PB_LOW_BITS != 0, 1)) {
        memcpy(at, &(uint32_t){gs_pb_low_bytes(value)}, sizeof(uint32_t));
        at += sizeof(uint32_t);
        value >>= GS_PB_LOW_BITS;
    }
    return gs_pb_varint(at, value);
}

GS_ALWAYS_INLINE uint8_t *gs_pb_fixed64(uint8_t *at, unsigned field, uint64_t value)
{
    at = gs_pb_tag(at, field, GS_WIRE_FIXED64);
    value = htole64(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

GS_ALWAYS_INLINE uint8_t *gs_pb_double(uint8_t *at, unsigned field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return gs_pb_fixed64(at, field, bits);
}

GS_ALWAYS_INLINE uint8_t *gs_pb_bytes(uint8_t *at, unsigned field, const void *data, size_t size)
{
    at = gs_pb_varint(gs_pb_tag(at, field, GS_WIRE_BYTES), size);
    memcpy(at, data, size);
    return at + size;
}

/* Starts a nested message, and returns where its body begins. */
GS_ALWAYS_INLINE uint8_t *gs_pb_open(uint8_t *at, unsigned field)
{
    return gs_pb_tag(at, field, GS_WIRE_BYTES) + 1;
}

/* Ends that message. One byte was left for the length, which is enough for nearly every message. */
GS_ALWAYS_INLINE uint8_t *gs_pb_close(uint8_t *body, uint8_t *end)
{
    size_t size = (size_t)(end - body);
    if (__builtin_expect(size < 0x80, 1)) {
        body[-1] = (uint8_t)size;
        return end;
    }
    uint8_t length[GS_PB_FIELD_BYTES];
    size_t extra = (size_t)(gs_pb_varint(length, size) - length) - 1;
    memmove(body + extra, body, size);
    memcpy(body - 1, length, extra + 1);
    return end + extra;
}

/* The gs_wire functions read bytes that may be anything. A tag is a field's number and type, so
 * that a known number of another type counts as unknown. */
#define GS_VARINT(field) ((uint64_t)(field) << 3 | GS_WIRE_VARINT)
#define GS_FIXED64(field) ((uint64_t)(field) << 3 | GS_WIRE_FIXED64)
#define GS_BYTES(field) ((uint64_t)(field) << 3 | GS_WIRE_BYTES)

/* The unread part of a message. */
struct gs_wire {
    const uint8_t *at;
    const uint8_t *end;
};

struct gs_field {
    uint64_t tag;
    uint64_t value; /* For a field of bytes, this is their count. */
    struct gs_wire bytes;
};

static inline size_t gs_wire_size(struct gs_wire wire)
{
    return (size_t)(wire.end - wire.at);
}

/* Reads a time or an id without a branch for each byte. The wire must have 8 bytes left. Returns
 * false if the number is longer than that. */
GS_ALWAYS_INLINE bool gs_wire_varint_in_word(struct gs_wire *wire, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, wire->at, sizeof word);
    word = le64toh(word);
    uint64_t last_bytes = ~word & 0x8080808080808080;
    if (!last_bytes)
        return false;
    wire->at += __builtin_ctzll(last_bytes) / 8 + 1;
    word &= last_bytes ^ (last_bytes - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    *value = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
    return true;
}

GS_ALWAYS_INLINE bool gs_wire_varint(struct gs_wire *wire, uint64_t *value)
{
    if (wire->at < wire->end && *wire->at < 0x80) {
        *value = *wire->at++;
        return true;
    }
    if (gs_wire_size(*wire) >= 2 && wire->at[1] < 0x80) {
        *value = (wire->at[0] & 0x7f) | (uint64_t)wire->at[1] << 7;
        wire->at += 2;
        return true;
    }
    uint64_t sum = 0;
    if (gs_wire_size(*wire) >= sizeof sum && gs_wire_varint_in_word(wire, value))
        return true;
    for (unsigned shift = 0; shift < 64 && wire->at < wire->end; shift += 7) {
        uint8_t byte = *wire->at++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    *value = sum;
    return false;
}

/* Returns false at the end, and at a malformed field, which stays unread. */
GS_ALWAYS_INLINE bool gs_wire_next(struct gs_wire *wire, struct gs_field *field)
{
    struct gs_wire rest = *wire;
    if (!gs_wire_varint(&rest, &field->tag) || field->tag >> 3 == 0)
        return false;
    enum gs_wire_type type = field->tag & 7;
    if (type == GS_WIRE_VARINT) {
        if (!gs_wire_varint(&rest, &field->value))
            return false;
        field->bytes = (struct gs_wire){rest.at, rest.at};
    } else if (type == GS_WIRE_BYTES) {
        if (!gs_wire_varint(&rest, &field->value) || field->value > gs_wire_size(rest))
            return false;
        field->bytes = (struct gs_wire){rest.at, rest.at + field->value};
    } else {
        size_t size = type == GS_WIRE_FIXED64 ? 8 : 4;
        if ((type != GS_WIRE_FIXED64 && type != GS_WIRE_FIXED32) || size > gs_wire_size(rest))
            return false;
        uint64_t bits = 0;
        memcpy(&bits, rest.at, size);
        field->value = le64toh(bits);
        field->bytes = (struct gs_wire){rest.at, rest.at + size};
    }
    wire->at = field->bytes.end;
    return true;
}

/* The tag takes one or two bytes. */
GS_ALWAYS_INLINE bool gs_wire_take_tagged(struct gs_wire *wire, uint64_t tag, uint64_t *value)
{
    size_t tag_size = tag < 0x80 ? 1 : 2;
    if (gs_wire_size(*wire) <= tag_size)
        return false;
    if (tag_size == 1 ? wire->at[0] != tag
                      : wire->at[0] != (uint8_t)(tag | 0x80) || wire->at[1] != tag >> 7)
        return false;
    struct gs_wire rest = {wire->at + tag_size, wire->end};
    uint64_t number;
    if (!gs_wire_varint(&rest, &number))
        return false;
    wire->at = rest.at;
    *value = number;
    return true;
}

/* These two read the next field only if it is the one named, and well-formed. Trying fields in the
 * order in which we write them is much quicker than asking what each one is. */
GS_ALWAYS_INLINE bool gs_wire_take_number(struct gs_wire *wire, unsigned field, uint64_t *value)
{
    return gs_wire_take_tagged(wire, GS_VARINT(field), value);
}

GS_ALWAYS_INLINE bool gs_wire_take_bytes(struct gs_wire *wire, unsigned field,
                                         struct gs_wire *bytes)
{
    struct gs_wire rest = *wire;
    uint64_t size;
    if (!gs_wire_take_tagged(&rest, GS_BYTES(field), &size) || size > gs_wire_size(rest))
        return false;
    *bytes = (struct gs_wire){rest.at, rest.at + size};
    wire->at = rest.at + size;
    return true;
}

static inline double gs_field_double(const struct gs_field *field)
{
    double value;
    memcpy(&value, &field->value, sizeof value);
    return value;
}

#endif
