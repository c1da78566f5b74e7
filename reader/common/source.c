#include "reader/common/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

#define STORED_BYTES ((size_t)64 << 10)
#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

static void fail(struct gs_source *source, enum gs_source_state state, int error)
{
    source->state = state;
    source->error = error;
}

static size_t take(struct gs_source *source, uint8_t *bytes, size_t size)
{
    size_t count = fread(bytes, 1, size, source->stream);
    source->taken_bytes += count;
    if (ferror(source->stream))
        fail(source, GS_SOURCE_FAILED, errno);
    else if (source->copy &&
             (fwrite(bytes, 1, count, source->copy) != count || fflush(source->copy) != 0))
        fail(source, GS_SOURCE_NOT_COPIED, errno);
    return source->state == GS_SOURCE_OPEN ? count : 0;
}

/* Returns whether `size` stored bytes are at hand. */
static bool need(struct gs_source *source, size_t size)
{
    z_stream *inflater = &source->inflater;
    if (inflater->avail_in < size) {
        inflater->next_in = memmove(source->stored, inflater->next_in, inflater->avail_in);
        inflater->avail_in += (uInt)take(source, source->stored + inflater->avail_in,
                                         STORED_BYTES - inflater->avail_in);
    }
    return inflater->avail_in >= size;
}

static bool starts_member(struct gs_source *source)
{
    return need(source, strlen(GZIP_MAGIC)) &&
           memcmp(source->inflater.next_in, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0;
}

bool gs_source_open(struct gs_source *source, const char *path)
{
    source->owns_stream = !source->stream;
    if (source->owns_stream)
        source->stream = fopen(path, "re");
    source->stored = source->stream ? malloc(STORED_BYTES) : NULL;
    if (!source->stored)
        return false;
    source->inflater.next_in = source->stored;
    source->is_gzipped = starts_member(source);
    if (source->is_gzipped && inflateInit2(&source->inflater, GZIP_WINDOW_BITS) != Z_OK)
        fail(source, GS_SOURCE_FAILED, ENOMEM);
    return true;
}

void gs_source_close(struct gs_source *source)
{
    if (source->is_gzipped)
        inflateEnd(&source->inflater);
    if (source->owns_stream && source->stream)
        fclose(source->stream);
    free(source->stored);
}

static void end(struct gs_source *source, enum gs_source_state state)
{
    if (source->state == GS_SOURCE_OPEN)
        source->state = state;
}

static size_t read_plain(struct gs_source *source, uint8_t *bytes, size_t size)
{
    z_stream *inflater = &source->inflater;
    size_t count = gs_min(size, inflater->avail_in);
    memcpy(bytes, inflater->next_in, count);
    inflater->next_in += count;
    inflater->avail_in -= (uInt)count;
    count += take(source, bytes + count, size - count);
    if (count == 0)
        end(source, GS_SOURCE_ENDED);
    return count;
}

static void inflate_more(struct gs_source *source)
{
    /* As with gzip, members follow each other, and what comes after the last is ignored. */
    if (source->is_between_members && !starts_member(source)) {
        end(source, GS_SOURCE_ENDED);
        return;
    }
    need(source, 1);
    int result = inflate(&source->inflater, Z_NO_FLUSH);
    source->is_between_members = result == Z_STREAM_END;
    if (source->is_between_members)
        inflateReset(&source->inflater);
    else if (result == Z_MEM_ERROR)
        fail(source, GS_SOURCE_FAILED, ENOMEM);
    else if (result != Z_OK)
        end(source, result == Z_BUF_ERROR ? GS_SOURCE_CUT : GS_SOURCE_DAMAGED);
}

size_t gs_source_read(struct gs_source *source, uint8_t *bytes, size_t size)
{
    if (source->state == GS_SOURCE_OPEN && !source->is_gzipped)
        return read_plain(source, bytes, size);
    source->inflater.next_out = bytes;
    source->inflater.avail_out = (uInt)size;
    while (source->state == GS_SOURCE_OPEN && source->inflater.avail_out > 0)
        inflate_more(source);
    /* What came just before the damage was found is likely to be wrong. */
    return source->state == GS_SOURCE_DAMAGED ? 0 : size - source->inflater.avail_out;
}
