/* The probe that times the frame in rounds:
 *
 *     PROBE DEVICE passes|shaders NANOSECONDS GPUSPAN FOLDER
 *
 * It runs the untraced variants itself. For each level of detail it starts `PROBE DEVICE` under
 * GPUSPAN, with the trace in FOLDER/LEVEL.pftrace. Such a worker is asked with a size, and
 * answers with the frame's time. All stay alive and take turns, so that the variants of a round are
 * only milliseconds apart, and see the same clocks and the same load.
 *
 * A frame is timed as a GPU-bound program would feel it: from the end of one frame to the end of
 * the next, which was already queued. That includes all that a layer adds. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/os/child.h"
#include "cli/doctor/probes/frame/scene.h"

/* In a frame this long, a draw takes about as long as one of the 2,000 in a game's frame of 16 ms.
 */
#define TARGET_NS (4 * GS_NS_PER_MS)
#define CALIBRATION_STEPS 12
#define MAX_GROWTH 16 /* in one step */
#define MAX_SIZE (1 << 18)
#define MAX_TRIES 4
#define GROUPS_PER_TRIANGLE 16
#define MAX_GROUPS_IN_ROW 65535
#define CELLS 1024     /* as in draw.vert */
#define CELL_STRIDE 37 /* between draws, which is odd so that they reach every cell */

#define FRAMES_IN_FLIGHT 2
/* There is one for each pass, and one for the dispatches. */
#define FRAME_BUFFERS (GS_FRAME_PASSES + 1)

struct renderer {
    struct gs_vulkan_job job;
    struct gs_scene scene;
    VkQueryPool frame_ends;
    VkCommandBuffer buffers[FRAMES_IN_FLIGHT][FRAME_BUFFERS];
};

struct frame_timing {
    uint64_t frame_ns;
    bool is_gpu_bound;
};

static void renderer_init(struct renderer *renderer, unsigned device)
{
    struct gs_vulkan_job *job = &renderer->job;
    if (!gs_vulkan_job_init(job, device, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
                            GS_SCENE_EXTENSION) ||
        !job->valid_bits)
        GS_GIVE_UP(GS_FACT_NO_FRAME, "no queue has graphics, compute and timestamps");
    gs_scene_init(&renderer->scene, job);
    renderer->frame_ends = gs_vulkan_create_timestamps(job, FRAMES_IN_FLIGHT);
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = job->pool,
        .commandBufferCount = FRAME_BUFFERS};
    for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        GS_TRY(vkAllocateCommandBuffers, job->device, &allocation, renderer->buffers[i]);
}

static void renderer_finish(const struct renderer *renderer)
{
    GS_STEP(vkDestroyQueryPool, renderer->job.device, renderer->frame_ends, NULL);
    gs_scene_finish(&renderer->scene, renderer->job.device);
    gs_vulkan_job_finish(&renderer->job);
}

/* Each pass and dispatch waits for the one before, as if it read its output. So the parts' times
 * add up, and what leaving one out saves is its own time. */
static void record_barrier(VkCommandBuffer commands)
{
    const VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    GS_CALL(vkCmdPipelineBarrier, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void record_pass(const struct gs_scene *scene, VkCommandBuffer commands, size_t pass,
                        uint32_t size, enum gs_frame_part left_out)
{
    const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                         .renderPass = scene->pass,
                                         .framebuffer = scene->framebuffer,
                                         .renderArea = GS_SCENE_AREA,
                                         .clearValueCount = 1,
                                         .pClearValues =
                                             &(const VkClearValue){.color.uint32 = {0}}};
    GS_CALL(vkCmdBeginRenderPass, commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    uint32_t cell = 0;
    for (unsigned run = 0; run < gs_frame_passes[pass].repeats * GS_FRAME_FRAGMENT_SHADERS; run++) {
        enum gs_frame_part shader = run % GS_FRAME_FRAGMENT_SHADERS;
        unsigned draws = shader == left_out ? 0 : gs_frame_passes[pass].draws[shader];
        if (draws > 0)
            GS_CALL(vkCmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                    scene->pipelines[shader]);
        for (unsigned i = 0; i < draws; i++, cell = (cell + CELL_STRIDE) % CELLS)
            GS_CALL(vkCmdDraw, commands, 3 * size, 1, 3 * cell, 0);
    }
    GS_CALL(vkCmdEndRenderPass, commands);
    record_barrier(commands);
}

static void record_dispatches(const struct gs_scene *scene, VkCommandBuffer commands, uint32_t size,
                              enum gs_frame_part left_out)
{
    uint32_t groups = GROUPS_PER_TRIANGLE * size;
    uint32_t rows = 1 + (groups - 1) / MAX_GROUPS_IN_ROW;
    GS_CALL(vkCmdBindDescriptorSets, commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->layout, 0, 1,
            &scene->set, 0, NULL);
    for (enum gs_frame_part shader = GS_PART_LIGHT_COMPUTE; shader < GS_PART_COUNT; shader++) {
        if (shader == left_out)
            continue;
        GS_CALL(vkCmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                scene->pipelines[shader]);
        for (unsigned i = 0; i < GS_FRAME_DISPATCHES; i++) {
            GS_CALL(vkCmdDispatch, commands, groups / rows, rows, 1);
            record_barrier(commands);
        }
    }
}

static void record_frame(const struct renderer *renderer, uint32_t frame, uint32_t size,
                         enum gs_frame_part left_out)
{
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    for (size_t i = 0; i < FRAME_BUFFERS; i++) {
        VkCommandBuffer commands = renderer->buffers[frame][i];
        GS_TRY_QUIETLY(vkBeginCommandBuffer, commands, &begin);
        if (i == 0)
            GS_CALL(vkCmdResetQueryPool, commands, renderer->frame_ends, frame, 1);
        if (i == GS_FRAME_PASSES) {
            record_dispatches(&renderer->scene, commands, size, left_out);
            GS_CALL(vkCmdWriteTimestamp, commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                    renderer->frame_ends, frame);
        } else if (GS_PART_FIRST_PASS + i != left_out) {
            record_pass(&renderer->scene, commands, i, size, left_out);
        }
        GS_TRY_QUIETLY(vkEndCommandBuffer, commands);
    }
}

/* The idle wait also has the layer write its trace, which then disturbs no other process's turn. */
static struct frame_timing run_frames(const struct renderer *renderer, uint32_t size,
                                      enum gs_frame_part left_out)
{
    const struct gs_vulkan_job *job = &renderer->job;
    GS_TRY_QUIETLY(vkResetCommandPool, job->device, job->pool, 0);
    for (uint32_t frame = 0; frame < FRAMES_IN_FLIGHT; frame++)
        record_frame(renderer, frame, size, left_out);
    uint64_t start_ns = gs_now_ns();
    for (uint32_t frame = 0; frame < FRAMES_IN_FLIGHT; frame++) {
        const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    .commandBufferCount = FRAME_BUFFERS,
                                    .pCommandBuffers = renderer->buffers[frame]};
        GS_TRY_QUIETLY(vkQueueSubmit, job->queue, 1, &batch, VK_NULL_HANDLE);
    }
    double submitting_ns = (double)(gs_now_ns() - start_ns);
    GS_TRY_QUIETLY(vkQueueWaitIdle, job->queue);

    uint64_t ticks[FRAMES_IN_FLIGHT];
    gs_vulkan_read_timestamps(job, renderer->frame_ends, FRAMES_IN_FLIGHT, ticks);
    double frame_ns = gs_vulkan_interval_ns(job, ticks);
    /* If the GPU had to wait for the second frame, their ends are as far apart as their submits. */
    return (struct frame_timing){(uint64_t)frame_ns, submitting_ns < 0.9 * frame_ns};
}

/* Returns the size, in triangles for each draw, at which the frame takes a few milliseconds.
 * The size only grows: noise and the first use of a pipeline can only make a frame longer, and a
 * GPU's clocks rise under load. */
static uint32_t renderer_calibrate(const struct renderer *renderer)
{
    uint64_t size = 1;
    for (int step = 0; step < CALIBRATION_STEPS; step++) {
        uint64_t frame_ns = run_frames(renderer, (uint32_t)size, GS_PART_NONE).frame_ns;
        if (frame_ns < TARGET_NS)
            size = frame_ns > TARGET_NS / MAX_GROWTH ? (size * TARGET_NS + frame_ns / 2) / frame_ns
                                                     : size * MAX_GROWTH;
        size = size < MAX_SIZE ? size : MAX_SIZE;
    }
    return (uint32_t)size;
}

/* Returns 0 if the CPU was too slow to keep the GPU busy, in several tries. */
static uint64_t renderer_frame_ns(const struct renderer *renderer, uint32_t size,
                                  enum gs_frame_part left_out)
{
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        struct frame_timing timing = run_frames(renderer, size, left_out);
        if (timing.is_gpu_bound)
            return timing.frame_ns;
    }
    return 0;
}

enum argument {
    PROBE,
    DEVICE,
    UNIT,
    NANOSECONDS,
    GPUSPAN,
    FOLDER,
    ARGUMENT_COUNT,
};

struct worker {
    const char *level;
    struct gs_child child;
};

struct rounds {
    const struct renderer *renderer;
    uint32_t size;
    bool by_pass;
    struct worker workers[GS_FRAME_LEVELS];
};

static uint64_t time_whole_frame(uint64_t size, const void *renderer)
{
    return renderer_frame_ns(renderer, (uint32_t)size, GS_PART_NONE);
}

static struct worker start_worker(char **argv, const char *level, FILE *facts)
{
    const char *output = gs_intern_format("%s/%s.pftrace", argv[FOLDER], level);
    const struct gs_child_plan plan = {.argv =
                                           GS_WORDS(argv[GPUSPAN], "run", "--detail", level, "-o",
                                                    output, "--", argv[PROBE], argv[DEVICE]),
                                       .streams[GS_PROBE_DESCRIPTOR] = facts,
                                       .has_channel = true};
    struct worker worker = {.level = level};
    if (!gs_child_start(&worker.child, &plan))
        GS_GIVE_UP(GS_FACT_ERROR, "can't run %s: %s", *plan.argv,
                   strerror(worker.child.exit.start_error));
    return worker;
}

static void stop_worker(struct worker *worker, bool has_answered)
{
    struct gs_child_exit outcome = gs_child_wait(&worker->child);
    if (outcome.signal)
        GS_GIVE_UP(GS_FACT_ERROR, "the job crashed under --detail %s (%s)", worker->level,
                   strsignal(outcome.signal));
    if (outcome.status != 0 || !has_answered)
        GS_GIVE_UP(GS_FACT_ERROR, "the job ended under --detail %s with status %d", worker->level,
                   outcome.status);
}

static uint64_t time_variant(struct rounds *rounds, unsigned variant)
{
    if (variant < GS_VARIANT_TRACED)
        return renderer_frame_ns(rounds->renderer, rounds->size, variant);

    struct worker *worker = &rounds->workers[variant - GS_VARIANT_TRACED];
    uint64_t frame_ns = 0;
    if (!gs_child_ask(&worker->child, rounds->size, &frame_ns))
        stop_worker(worker, false);
    return frame_ns;
}

/* The count of variants is a prime, so each stride visits all, and gives each another neighbour.
 * It returns false if a variant got no time. */
static bool run_round(struct rounds *rounds, unsigned round)
{
    _Static_assert(GS_VARIANT_COUNT == 13, "it must be a prime");
    unsigned stride = 1 + round % (GS_VARIANT_COUNT - 1);
    uint64_t times_ns[GS_VARIANT_COUNT] = {0};
    bool is_complete = true;
    for (unsigned i = 0; i < GS_VARIANT_COUNT; i++) {
        unsigned variant = (round + i * stride) % GS_VARIANT_COUNT;
        if (variant < GS_VARIANT_WHOLE && !gs_part_has_share(variant, rounds->by_pass))
            continue;
        times_ns[variant] = time_variant(rounds, variant);
        is_complete &= times_ns[variant] > 0;
    }
    char text[GS_VARIANT_COUNT * sizeof " 18446744073709551615"];
    for (size_t i = 0, length = 0; i < GS_VARIANT_COUNT; i++)
        length += (size_t)sprintf(text + length, " %" PRIu64, times_ns[i]);
    gs_probe_report(GS_FACT_ROUND, "%s", text + 1);
    return is_complete;
}

static void run_rounds(const struct renderer *renderer, char **argv, FILE *facts)
{
    gs_probe_report(GS_FACT_STEP, "the untraced frame");
    struct rounds rounds = {renderer, renderer_calibrate(renderer),
                            .by_pass = strcmp(argv[UNIT], "passes") == 0};
    gs_probe_report(GS_FACT_TRACING, "1");
    for (size_t i = 0; i < GS_FRAME_LEVELS; i++)
        rounds.workers[i] = start_worker(argv, gs_detail_name(i), facts);
    /* A first frame may compile shaders and allocate queries. */
    for (unsigned variant = GS_VARIANT_TRACED; variant < GS_VARIANT_COUNT; variant++)
        time_variant(&rounds, variant);

    gs_probe_report(GS_FACT_STEP, "the rounds");
    uint64_t length_ns = strtoull(argv[NANOSECONDS], NULL, 10);
    uint64_t start_ns = gs_now_ns();
    for (unsigned round = 0, complete = 0; round < GS_FRAME_MAX_ROUNDS; round++) {
        bool has_enough = complete >= GS_FRAME_MIN_ROUNDS || round >= 2 * GS_FRAME_MIN_ROUNDS;
        if (has_enough && gs_now_ns() - start_ns >= length_ns)
            break;
        complete += run_round(&rounds, round);
    }
    for (size_t i = 0; i < GS_FRAME_LEVELS; i++)
        stop_worker(&rounds.workers[i], true);
}

int main(int argc, char **argv)
{
    bool is_worker = argc == DEVICE + 1;
    FILE *facts = gs_probe_begin(is_worker || argc == ARGUMENT_COUNT);
    struct renderer renderer;
    renderer_init(&renderer, (unsigned)strtoul(argv[DEVICE], NULL, 10));
    if (is_worker)
        gs_answer_parent(time_whole_frame, &renderer);
    else
        run_rounds(&renderer, argv, facts);
    renderer_finish(&renderer);
    return is_worker ? EXIT_SUCCESS : gs_probe_end();
}
