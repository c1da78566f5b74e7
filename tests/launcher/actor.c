/* A traced program with no GPU, for the launcher's tests. Its arguments are steps: see main(). */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include "writer/front_end/api.h"

enum {
    DRAW_NS = 1000,
    LINGER_US = 300000,
};

static const struct gs_writer_api *writer;
static volatile sig_atomic_t signal_count;

static void do_nothing(struct gs_work_source *source)
{
    (void)source;
}

static bool poll_nothing(struct gs_work_source *source)
{
    (void)source;
    return true;
}

static void drain_nothing(struct gs_work_source *source, uint64_t deadline_ns)
{
    (void)source;
    (void)deadline_ns;
}

/* What creating a device does. */
static struct gs_trace *open_trace(void)
{
    static struct gs_work_source source = {
        .poll = poll_nothing, .drain = drain_nothing, .abandon = do_nothing};
    static struct gs_trace *trace;
    if (!trace && (trace = writer->open(GS_API_VULKAN))) {
        writer->add_source(trace, &source);
        writer->flush_blocking(trace);
    }
    return trace;
}

/* Draws of DRAW_NS each, of a shader whose hash follows from the first letter of its name. */
static void draw(const char *name, unsigned long count)
{
    static uint64_t clock_ns = 1000000;
    struct gs_trace *trace = open_trace();
    if (!trace || writer->window(trace, writer->frame(trace)) != GS_WINDOW_OPEN)
        return;
    const struct gs_track *queue = writer->track(
        trace, &(struct gs_track){
                   .kind = GS_TRACK_QUEUE, .name = "queue", .api = "vulkan", .timing = "made-up"});
    struct gs_shader shader = {.hash = (unsigned char)name[0], .hash_of = "spirv"};
    uint64_t submit = writer->number_submits(trace, 1);
    writer->count_submitted(trace, (int64_t)count);
    for (unsigned long i = 0; i < count; i++, clock_ns += 2 * DRAW_NS) {
        struct gs_event event = {.category = GS_CATEGORY_GPU_DRAW,
                                 .track = queue,
                                 .name = name,
                                 .start_ns = clock_ns,
                                 .end_ns = clock_ns + DRAW_NS,
                                 .shader = &shader,
                                 .work = {GS_NONE, submit, i, GS_RANKED, "vkCmdDraw", NULL}};
        writer->write_blocking(trace, &event, 1);
    }
    writer->flush_blocking(trace);
}

static void write_span(enum gs_category category, const char *name)
{
    struct gs_event event = {.category = category,
                             .track = writer->thread_track(open_trace()),
                             .name = name,
                             .start_ns = DRAW_NS,
                             .end_ns = DRAW_NS + 1};
    writer->write_blocking(open_trace(), &event, 1);
    writer->flush_blocking(open_trace());
}

static void count_untimed(unsigned long count)
{
    writer->count_submitted(open_trace(), (int64_t)count);
    writer->count_loss(open_trace(), GS_LOSS_PROTECTED, count);
    writer->flush_blocking(open_trace());
}

/* Removing a source, even one that was never added, waits for the file. */
static void wait_for_disk(void)
{
    writer->remove_source(open_trace(), &(struct gs_work_source){0});
}

/* Leaves the network, and makes the working directory read-only. */
static void enter_sandbox(void)
{
    char *folder = getcwd(NULL, 0);
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) != 0 ||
        mount(folder, folder, NULL, MS_BIND, NULL) != 0 ||
        mount_setattr(-1, folder, 0, &(struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY},
                      sizeof(struct mount_attr)) != 0)
        abort();
    free(folder);
}

/* Leaves one descriptor free. */
static void use_up_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    while (dup(0) >= 0)
        continue;
    close(31);
}

static void count_signal(int number)
{
    (void)number;
    signal_count = signal_count + 1;
}

/* Says "ready", and how many signals came close upon the first. */
static void count_signals(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    puts("ready");
    while (signal_count == 0)
        usleep(1000);
    usleep(LINGER_US);
    printf("signals: %d\n", (int)signal_count);
}

static void await_file(const char *path)
{
    puts("ready");
    while (access(path, F_OK) != 0)
        usleep(5000);
}

int main(int argc, char **argv)
{
    (void)argc;
    writer = gpuspan_writer_api(GS_WRITER_API_VERSION);
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *name = "shader";
    while (*++argv) {
        const char *step = *argv;
        const char *value = step + strcspn(step, "=") + (strchr(step, '=') != NULL);
        unsigned long number = strtoul(value, NULL, 10);
#define IS(word) (strncmp(step, word, strlen(word)) == 0)
        if (IS("device"))
            open_trace();
        else if (IS("name="))
            name = value;
        else if (IS("draw="))
            draw(name, number);
        else if (IS("submit")) /* whose work never finishes */
            write_span(GS_CATEGORY_CPU_SUBMIT, "vkQueueSubmit");
        else if (IS("zone"))
            write_span(GS_CATEGORY_CPU_ZONE, name);
        else if (IS("compile"))
            write_span(GS_CATEGORY_CPU_COMPILE, name);
        else if (IS("untimed="))
            count_untimed(number);
        else if (IS("pending="))
            writer->count_submitted(open_trace(), (int64_t)number);
        else if (IS("forever="))
            while (putchar('\n') != EOF)
                draw(name, number);
        else if (IS("to-disk"))
            wait_for_disk();
        else if (IS("close"))
            closefrom(3);
        else if (IS("sandbox"))
            enter_sandbox();
        else if (IS("user="))
            (void)!setuid((uid_t)number);
        else if (IS("no-descriptors"))
            use_up_descriptors();
        else if (IS("_exit"))
            _exit(0);
        else if (IS("exec"))
            return execv("/proc/self/exe", argv);
        else if (IS("await="))
            await_file(value);
        else if (IS("count-signals="))
            count_signals((int)number);
        else if (IS("raise="))
            raise((int)number);
        else if (IS("exit="))
            return (int)number;
        else
            abort();
    }
    return 0;
}
