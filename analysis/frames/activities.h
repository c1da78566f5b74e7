/* What a process spends a frame's time on: each shader, compile, wait, submit and zone. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_ACTIVITIES_H
#define GPUSPAN_ANALYSIS_FRAMES_ACTIVITIES_H

#include "base/array.h"
#include "base/map.h"
#include "model/event.h"

/* Past any of these, further activities of a kind count as one, "(others)". */
#define GS_MAX_ACTIVITIES_OF_KIND 32768
#define GS_MAX_ACTIVITY_NAME_BYTES_OF_KIND ((size_t)4 << 20)
#define GS_MAX_USES_IN_FRAME 4096

enum gs_activity_kind {
    GS_ACTIVITY_SHADER,     /* or whatever else reports rank */
    GS_ACTIVITY_FIRST_CALL, /* what a shader's first call spent compiling */
    GS_ACTIVITY_GPU_ZONE,
    GS_ACTIVITY_COMPILE,
    GS_ACTIVITY_WAIT,
    GS_ACTIVITY_SUBMIT,
    GS_ACTIVITY_ZONE,
    GS_ACTIVITY_KIND_COUNT,
};

struct gs_activity {
    uint64_t key;
    enum gs_activity_kind kind;
    enum gs_category category;
    bool is_cxx_kernel;
    bool has_hash;
    uint64_t hash;

    /* These spare most searches of a frame's uses. */
    uint64_t frames_end; /* it is in no frame from this on */
    size_t last_place;

    char name[]; /* of a zone, its path */
};

/* An activity's sums in one frame. */
struct gs_use {
    const struct gs_activity *activity;
    uint64_t time_ns;
    uint64_t calls;
    uint64_t last_end_ns;
};

typedef GS_ARRAY(struct gs_use) gs_uses;

struct gs_activities {
    struct gs_map by_key;
    struct {
        size_t count;
        size_t name_bytes;
        struct gs_activity *others;
    } kinds[GS_ACTIVITY_KIND_COUNT];
};

/* False if memory ran out; it must still be finished. */
bool gs_activities_init(struct gs_activities *activities);
void gs_activities_finish(struct gs_activities *activities);

/* The activity of a span or a begin; `parent` is the zone around a zone, or NULL. NULL if memory
 * ran out. */
struct gs_activity *gs_activity_of(struct gs_activities *activities, enum gs_activity_kind kind,
                                   const struct gs_event *event, const struct gs_activity *parent);

/* Finds or adds the activity among the uses of that frame. NULL if memory ran out. */
struct gs_use *gs_use_of(struct gs_activities *activities, struct gs_activity *activity,
                         gs_uses *uses, uint64_t frame);

#endif
