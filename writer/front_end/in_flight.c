#include "writer/front_end/in_flight.h"

#include "base/hash.h"
#include "writer/front_end/session.h"

#define MAX_SUSPECTS 1024

void gs_in_flight_add(struct gs_in_flight_work *suspects, const char *name,
                      const struct gs_shader *shader)
{
    GS_ARRAY_FOR_EACH (suspect, &suspects->list) {
        if (suspect->shader == shader && suspect->name == name) {
            suspect->calls++;
            return;
        }
    }
    struct gs_in_flight_shader *added =
        suspects->list.count < MAX_SUSPECTS ? GS_ARRAY_PUSH(&suspects->list) : NULL;
    if (added)
        *added = (struct gs_in_flight_shader){name, shader, 1};
    suspects->is_partial |= !added;
}

bool gs_in_flight_record(struct gs_in_flight_work *suspects, struct gs_trace *trace,
                         const struct gs_track *queue, uint64_t submit, uint64_t frame)
{
    struct gs_arg args[6] = {
        GS_TEXT_ARG("queue", queue->name),
        GS_UINT_ARG("submit", submit),
        GS_UINT_ARG("frame", frame),
    };
    size_t shared = gs_stored_frame(frame) == GS_NONE ? 2 : 3;
    gs_writer->write_record_nonblocking(trace, GS_RECORD_IN_FLIGHT, args, shared);
    GS_ARRAY_FOR_EACH (suspect, &suspects->list) {
        const struct gs_shader *shader = suspect->shader;
        char hash[GS_HASH_TEXT_SIZE];
        args[shared] = GS_TEXT_ARG("name", suspect->name);
        args[shared + 1] = GS_UINT_ARG("calls", suspect->calls);
        args[shared + 2] =
            GS_TEXT_ARG("shader", shader ? gs_hash_format(shader->hash, hash) : NULL);
        gs_writer->write_record_nonblocking(trace, GS_RECORD_IN_FLIGHT, args,
                                            shared + (shader ? 3 : 2));
    }
    bool is_whole = !suspects->is_partial;
    GS_ARRAY_FINISH(&suspects->list);
    suspects->is_partial = false;
    return is_whole;
}
