/* The frame on which `gpuspan doctor` measures what tracing does to a GPU. It is one batch: three
 * passes, whose draws come in runs of shaders of unlike cost, and then some dispatches. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_FRAME_PLAN_H
#define GPUSPAN_CLI_DOCTOR_PROBES_FRAME_PLAN_H

#include "model/options.h"

/* Each of these can be left out of the frame. */
enum gs_frame_part {
    GS_PART_LIGHT_FRAGMENT,
    GS_PART_MEDIUM_FRAGMENT,
    GS_PART_HEAVY_FRAGMENT,
    GS_PART_FIRST_PASS,
    GS_PART_SECOND_PASS,
    GS_PART_THIRD_PASS,
    GS_PART_LIGHT_COMPUTE,
    GS_PART_HEAVY_COMPUTE,
    GS_PART_COUNT,
    GS_PART_NONE = GS_PART_COUNT,
};

#define GS_FRAME_FRAGMENT_SHADERS 3
#define GS_FRAME_PASSES 3
#define GS_FRAME_DISPATCHES 4 /* of each compute shader */

static const struct {
    const char *name;    /* a pipeline has it as its debug name */
    unsigned iterations; /* of a shader's loop */
} gs_frame_parts[GS_PART_COUNT] = {
    {"light fragment shader", 4},
    {"medium fragment shader", 16},
    {"heavy fragment shader", 64},
    {"first pass", 0},
    {"second pass", 0},
    {"third pass", 0},
    {"light compute shader", 16},
    {"heavy compute shader", 64},
};

/* A pass repeats a run of each fragment shader. */
static const struct {
    unsigned repeats;
    unsigned draws[GS_FRAME_FRAGMENT_SHADERS];
} gs_frame_passes[GS_FRAME_PASSES] = {{4, {30, 10, 0}}, {6, {15, 20, 10}}, {4, {10, 0, 10}}};

#define GS_FRAME_LEVELS (GS_DETAIL_SUBMIT + 1)

/* A round runs each variant once: the frame untraced without each part, then untraced and whole,
 * then traced at each level. */
#define GS_VARIANT_WHOLE GS_PART_NONE
#define GS_VARIANT_TRACED (GS_VARIANT_WHOLE + 1)
#define GS_VARIANT_COUNT (GS_VARIANT_TRACED + GS_FRAME_LEVELS)

/* With fewer, not even the least and the greatest enclose a median with a chance of 99%. */
#define GS_FRAME_MIN_ROUNDS 8
#define GS_FRAME_MAX_ROUNDS 200

static inline unsigned gs_frame_draws(void)
{
    unsigned draws = 0;
    for (size_t pass = 0; pass < GS_FRAME_PASSES; pass++)
        for (size_t shader = 0; shader < GS_FRAME_FRAGMENT_SHADERS; shader++)
            draws += gs_frame_passes[pass].repeats * gs_frame_passes[pass].draws[shader];
    return draws;
}

static inline bool gs_part_is_pass(enum gs_frame_part part)
{
    return part >= GS_PART_FIRST_PASS && part <= GS_PART_THIRD_PASS;
}

/* Where the draws of a pass run together, passes have a share in the place of their shaders. */
static inline bool gs_part_has_share(enum gs_frame_part part, bool by_pass)
{
    return part >= GS_PART_LIGHT_COMPUTE || gs_part_is_pass(part) == by_pass;
}

#endif
