/* Protobuf fields, written at a cursor into room that the caller has reserved. Each function
 * returns the cursor after what it wrote. */
#ifndef GPUSPAN_MODEL_FORMAT_PROTOBUF_H
#define GPUSPAN_MODEL_FORMAT_PROTOBUF_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "model/format/perfetto_fields.h"

#define GS_ALWAYS_INLINE static inline __attribute__((always_inline))

/* The most that a tag and a number, or a tag and a length, take. */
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

/* The first four bytes of a varint that has more: times and ids are long. */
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

/* Ends it. One byte was left for the length, which is enough for nearly every message. */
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

#endif
