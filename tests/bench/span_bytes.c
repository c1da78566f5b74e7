#include "tests/bench/span_bytes.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/format/perfetto_fields.h"

static bool find_field(struct gs_wire message, uint64_t tag, struct gs_field *field)
{
    while (gs_wire_next(&message, field))
        if (field->tag == tag)
            return true;
    return false;
}

static bool ends_a_flow(struct gs_wire packet)
{
    struct gs_field event;
    struct gs_field flow;
    return find_field(packet, GS_BYTES(GS_PF_PACKET_TRACK_EVENT), &event) &&
           find_field(event.bytes, GS_FIXED64(GS_PF_EVENT_TERMINATING_FLOW_ID), &flow);
}

double gs_bytes_per_gpu_span(const char *path)
{
    struct stat file;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &file) != 0)
        err(1, "%s", path);
    uint8_t *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        err(1, "%s", path);
    close(descriptor);

    size_t spans = 0;
    size_t size = 0;
    struct gs_wire rest = {bytes, bytes + file.st_size};
    struct gs_field packet;
    for (const uint8_t *begin = rest.at; gs_wire_next(&rest, &packet); begin = rest.at) {
        /* A span's end packet directly follows its begin packet. */
        if (ends_a_flow(packet.bytes) && gs_wire_next(&rest, &packet)) {
            spans++;
            size += (size_t)(rest.at - begin);
        }
    }
    munmap(bytes, (size_t)file.st_size);
    return spans ? (double)size / (double)spans : NAN;
}
