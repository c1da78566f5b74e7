#include "layer/collect/in_flight.h"

#include <inttypes.h>

#include "layer/record/actions.h"
#include "layer/submit/queue.h"
#include "model/shader_identity.h"
#include "writer/front_end/front_end.h"

/* Returns whether every shader is named. */
static bool record_batch(const struct gs_queue *queue, const struct gs_submission *submission,
                         const struct gs_submitted_batch *batch)
{
    struct gs_in_flight_work suspects = {0};
    for (uint32_t execution = batch->first_execution; execution < batch->end_execution;
         execution++) {
        GS_ARRAY_FOR_EACH (op, &submission->executions.items[execution].recording->ops) {
            if (op->kind != GS_OP_ACTION)
                continue;
            for (uint64_t call = 0; call < gs_op_calls(op); call++)
                gs_in_flight_add(&suspects,
                                 gs_shader_name_or(op->shader, gs_commands[op->command].name),
                                 gs_shader_of(op->shader));
        }
    }
    return gs_in_flight_record(&suspects, queue->device->trace, queue->timeline.track,
                               batch->number, batch->frame);
}

void gs_report_in_flight(struct gs_device *device)
{
    uint64_t total = 0;
    bool is_whole = true;
    for (uint32_t i = 0; i < device->queue_count; i++) {
        const struct gs_queue *queue = &device->queues[i];
        uint64_t count = 0;
        for (const struct gs_submission *next = queue->pending.first; next; next = next->next)
            GS_ARRAY_FOR_EACH (batch, &next->batches)
                if (batch->is_timed && !gs_batch_end(next, batch)->is_available)
                    is_whole &=
                        ++count <= GS_MAX_IN_FLIGHT_SUBMITS && record_batch(queue, next, batch);
        total += count;
    }

    if (device->is_loss_said)
        return;
    device->is_loss_said = true;
    gs_notice(device->trace, "the device %s was lost with %" PRIu64 " %s in flight%s",
              device->facts.name, total, total == 1 ? "batch" : "batches",
              total == 0 ? ""
              : is_whole ? "; the trace names their shaders"
                         : "; the trace names the first of their shaders");
}
