/* writer_load EVENTS SHADERS IN_FLIGHT: hands the writer draws as a front end would, of which about
 * IN_FLIGHT overlap at a time. Prints the process's CPU nanoseconds for each, file included. */
#include <stdio.h>
#include <time.h>

#include "base/array.h"
#include "base/os/system.h"
#include "tests/support/random.h"
#include "writer/front_end/api.h"

#define MAX_SHADERS 1000
#define EVENTS_PER_WRITE 100
#define DRAWS_PER_SUBMIT 1000
#define SUBMITS_PER_FRAME 5

static struct gs_shader shaders[MAX_SHADERS];
static char names[MAX_SHADERS][32];
static struct gs_event events[EVENTS_PER_WRITE];
static struct gs_arg sizes[EVENTS_PER_WRITE][2];

static void prepare(const struct gs_track *queue, struct gs_random *random)
{
    for (size_t i = 0; i < MAX_SHADERS; i++) {
        shaders[i] =
            (struct gs_shader){.hash = gs_random_next(random),
                               .hash_of = "spirv",
                               .stage_mask = 1 << GS_STAGE_VERTEX | 1 << GS_STAGE_FRAGMENT};
        shaders[i].stage_hashes[GS_STAGE_VERTEX] = gs_random_next(random);
        shaders[i].stage_hashes[GS_STAGE_FRAGMENT] = gs_random_next(random);
        snprintf(names[i], sizeof names[i], "opaque material %zu", i);
    }
    for (size_t i = 0; i < EVENTS_PER_WRITE; i++) {
        sizes[i][0] = GS_UINT_ARG("indices", 3);
        sizes[i][1] = GS_UINT_ARG("instances", 1);
        events[i] = (struct gs_event){.kind = GS_EVENT_SPAN,
                                      .category = GS_CATEGORY_GPU_DRAW,
                                      .track = queue,
                                      .has_static_names = true,
                                      .args = sizes[i],
                                      .arg_count = GS_COUNT_OF(sizes[i])};
    }
}

int main(int argc, char **argv)
{
    uint64_t count = argc == 4 ? strtoull(argv[1], NULL, 10) : 0;
    uint64_t shader_count = argc == 4 ? strtoull(argv[2], NULL, 10) : 0;
    uint64_t in_flight = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;
    if (count == 0 || count % EVENTS_PER_WRITE || shader_count == 0 || shader_count > MAX_SHADERS) {
        fputs("usage: writer_load EVENTS SHADERS IN_FLIGHT\n", stderr);
        return 2;
    }
    const struct gs_writer_api *writer = gpuspan_writer_api(GS_WRITER_API_VERSION);
    struct gs_trace *trace = writer ? writer->open(GS_API_VULKAN) : NULL;
    if (!trace)
        return 1;
    struct gs_random random = {1};
    prepare(writer->track(trace, &(struct gs_track){.kind = GS_TRACK_QUEUE,
                                                    .name = "queue",
                                                    .api = "vulkan",
                                                    .timing = "timestamp-query"}),
            &random);

    clock_t start = clock();
    uint64_t now_ns = gs_now_ns();
    for (uint64_t number = 0; number < count; number++) {
        struct gs_event *event = &events[number % EVENTS_PER_WRITE];
        uint64_t bits = gs_random_next(&random);
        uint64_t shader = (bits >> 32) * shader_count >> 32;
        uint64_t step_ns = 2000 + (bits & 0x1fff);
        uint64_t submit = number / DRAWS_PER_SUBMIT;
        event->name = names[shader];
        event->shader = &shaders[shader];
        event->start_ns = now_ns;
        event->end_ns = now_ns + step_ns * in_flight - 100;
        event->work = (struct gs_work){.frame = submit / SUBMITS_PER_FRAME,
                                       .submit = submit,
                                       .ordinal = number % DRAWS_PER_SUBMIT,
                                       .self_ns = GS_RANKED,
                                       .command = "vkCmdDrawIndexed",
                                       .labels = "scene/opaque"};
        sizes[number % EVENTS_PER_WRITE][0].as_uint = 3 + 3 * (bits >> 13 & 0xfff);
        now_ns += step_ns;
        if ((number + 1) % EVENTS_PER_WRITE == 0)
            writer->write_blocking(trace, events, EVENTS_PER_WRITE);
    }
    writer->flush_blocking(trace);
    printf("%f\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (double)count);
    return 0;
}
