/* The bytes of a file or a pipe, unpacked if they are gzipped. zlib's gzread does this too, but it
 * can't tell how much a pipe has given, and can't copy it. It blocks, and is not thread-safe. */
#ifndef GPUSPAN_READER_COMMON_SOURCE_H
#define GPUSPAN_READER_COMMON_SOURCE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

enum gs_source_state {
    GS_SOURCE_OPEN,
    GS_SOURCE_ENDED,
    GS_SOURCE_CUT, /* This and the next are about gzip's data. */
    GS_SOURCE_DAMAGED,
    GS_SOURCE_FAILED, /* This and the next have an errno. */
    GS_SOURCE_NOT_COPIED,
};

/* Start it as zeros, but for the two streams, which are optional and stay the caller's. */
struct gs_source {
    FILE *stream;
    FILE *copy; /* It gets each byte that is taken from the stream. */
    enum gs_source_state state;
    int error;
    bool is_gzipped;

    bool owns_stream;
    bool is_between_members;
    uint8_t *stored;
    uint64_t taken_bytes;
    z_stream inflater; /* Its input is the unread part of `stored`, gzipped or not. */
};

/* Opens `path`, unless there is a stream. A failure sets errno. Close it either way. */
bool gs_source_open(struct gs_source *source, const char *path);
void gs_source_close(struct gs_source *source);

/* Returns 0 only once the state is no longer GS_SOURCE_OPEN. */
size_t gs_source_read(struct gs_source *source, uint8_t *bytes, size_t size);

/* Returns how many of the stored bytes it took to give all that has been read. */
static inline uint64_t gs_source_stored_bytes(const struct gs_source *source)
{
    return source->taken_bytes - source->inflater.avail_in;
}

#endif
