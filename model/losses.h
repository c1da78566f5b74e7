/* Why work is missing from a trace. Every gap has one of these reasons, and a count.
 * Any thread may call these functions. None blocks, and the texts that they return are static. */
#ifndef GPUSPAN_MODEL_LOSSES_H
#define GPUSPAN_MODEL_LOSSES_H

#include "model/event.h"

enum gs_loss_kind {
    GS_LOSS_KIND_DROPPED,  /* events that we had and could not store */
    GS_LOSS_KIND_UNTIMED,  /* draws, dispatches and copies that ran, or may have, with no time */
    GS_LOSS_KIND_FILTERED, /* events that the user asked to leave out */
    GS_LOSS_KIND_COUNT,
};

/* X(enumerator, kind, argument name in a counts record, explanation) */
#define GS_LOSSES(X)                                                                           \
    X(MAX_SIZE, DROPPED, "dropped_max_size", "the trace reached --max-size")                   \
    X(WRITE_FAILED, DROPPED, "dropped_write_failed", "the file could not be written")          \
    X(BACKLOG, DROPPED, "dropped_backlog", "the output did not keep up")                       \
    X(NO_MEMORY, DROPPED, "dropped_no_memory", "memory ran out")                               \
    X(INVALID, DROPPED, "dropped_invalid",                                                     \
      "an end had no begin, too many spans were open, or a value was not a number")            \
    X(RANGE, DROPPED, "dropped_range",                                                         \
      "a CUDA range never ended, ended in a capture, or could not be timed")                   \
    X(RESOURCES, UNTIMED, "untimed_resources",                                                 \
      "memory ran out, or too much work was in flight at once")                                \
    X(QUEUE_TYPE, UNTIMED, "untimed_queue_type",                                               \
      "the queue is transfer-only or for video, or has no timestamps")                         \
    X(PROTECTED, UNTIMED, "untimed_protected", "protected work can't be timed")                \
    X(DEVICE_GROUP, UNTIMED, "untimed_device_group", "the device is a group of several GPUs")  \
    X(SHARED_BUFFER, UNTIMED, "untimed_shared_buffer",                                         \
      "a simultaneous-use command buffer could run on several queues at once")                 \
    X(SHARED_SECONDARY, UNTIMED, "untimed_shared_secondary",                                   \
      "the secondary command buffer is simultaneous-use")                                      \
    X(SHARED_RESUME, UNTIMED, "untimed_shared_resume",                                         \
      "a simultaneous-use command buffer resumes a suspended render pass")                     \
    X(RECORDED_EARLY, UNTIMED, "untimed_recorded_early",                                       \
      "a one-time command buffer was recorded before the window opened")                       \
    X(UNSUPPORTED, UNTIMED, "untimed_unsupported", "this build can't time the command there")  \
    X(UNAVAILABLE, UNTIMED, "untimed_unavailable", "the driver gave no usable timestamp")      \
    X(UNFINISHED, UNTIMED, "untimed_unfinished", "it had not finished when the program ended") \
    X(DEVICE_LOST, UNTIMED, "untimed_device_lost", "the device was lost")                      \
    X(NO_PROFILING, UNTIMED, "untimed_no_profiling", "the driver would not profile the queue") \
    X(COMMAND_BUFFER, UNTIMED, "untimed_command_buffer",                                       \
      "an OpenCL command buffer is timed only as a whole")                                     \
    X(FAILED, UNTIMED, "untimed_failed", "the command failed")                                 \
    X(OTHER_TOOL, UNTIMED, "untimed_other_tool", "another profiler took CUPTI")                \
    X(MIN_DURATION, FILTERED, "filtered_min_duration", "shorter than --min-duration")

enum gs_loss {
    GS_LOSS_NONE,
#define GS_LOSS_ENUMERATOR(id, kind, name, explanation) GS_LOSS_##id,
    GS_LOSSES(GS_LOSS_ENUMERATOR) GS_LOSS_COUNT,
};

#define GS_LOSS_MAX_ARGS (GS_LOSS_KIND_COUNT + GS_LOSS_COUNT)

const char *gs_loss_kind_name(enum gs_loss_kind kind); /* "dropped": the argument with the total */
enum gs_loss_kind gs_loss_kind(enum gs_loss loss);
const char *gs_loss_name(enum gs_loss loss);
const char *gs_loss_explanation(enum gs_loss loss);
enum gs_loss gs_loss_from_name(const char *name); /* GS_LOSS_NONE if unknown */

/* Fills in the arguments of a counts or end record, and returns their number. The totals come
 * first, and then each reason whose count is not zero. */
size_t gs_loss_args(const uint64_t counts[GS_LOSS_COUNT], struct gs_arg args[GS_LOSS_MAX_ARGS]);

#endif
