/* Uses gpuspan.h. Its arguments are steps: see main(). */
#include <dlfcn.h>
#include <errno.h>
#include <gpuspan.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 8,
    ROUNDS = 200,
};

static void tell_story(void)
{
    gpuspan_name load = gpuspan_intern("load", NULL);
    gpuspan_name_thread("teller");
    GPUSPAN_ZONE("outer");
    errno = EDOM;
    gpuspan_async_begin(GPUSPAN_MAIN, load, 1, NULL, 0);
    gpuspan_async_begin(GPUSPAN_MAIN, load, 2, NULL, 0);
    gpuspan_instant(GPUSPAN_MAIN, gpuspan_intern("tick", NULL), GPUSPAN_SCOPE_THREAD, NULL, 0);
    gpuspan_async_end(GPUSPAN_MAIN, load, 2, NULL, 0);
    gpuspan_async_end(GPUSPAN_MAIN, load, 1, NULL, 0);
    if (errno != EDOM)
        abort();
}

static void *work(void *unused)
{
    gpuspan_name job = gpuspan_intern("job", NULL);
    for (int i = 0; i < ROUNDS; i++) {
        GPUSPAN_ZONE("round");
        gpuspan_async_begin(GPUSPAN_MAIN, job, (uintptr_t)&job, NULL, 0);
        gpuspan_async_end(GPUSPAN_MAIN, job, (uintptr_t)&job, NULL, 0);
    }
    return unused;
}

static void run_threads(void)
{
    pthread_t workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(workers[i], NULL);
}

static void zone(gpuspan_trace trace, const char *name)
{
    gpuspan_end(gpuspan_begin(trace, gpuspan_intern(name, NULL)));
}

static void write_own_trace(const char *path)
{
    gpuspan_trace trace;
    gpuspan_start(path, 0, &trace);
    zone(trace, "own");
    gpuspan_stop(trace);
}

static void forward(const char *tool, bool is_wanted)
{
    if (gpuspan_forward(strcmp(tool, "nvtx") == 0 ? GPUSPAN_NVTX : GPUSPAN_ROCTX, is_wanted))
        printf("error: %s\n", gpuspan_error());
}

static void wait_for_signal(void)
{
    puts("waiting");
    fflush(stdout);
    pause();
}

#define IS(step) (strcmp(*argv, step) == 0)

int main(int argc, char **argv)
{
    (void)argc;
    for (argv++; *argv; argv++) {
        if (IS("story"))
            tell_story();
        else if (IS("threads"))
            run_threads();
        else if (IS("zone"))
            zone(GPUSPAN_MAIN, *++argv);
        else if (IS("count"))
            gpuspan_counter(GPUSPAN_MAIN, gpuspan_intern("bytes", "memory"), 1);
        else if (IS("own"))
            write_own_trace(*++argv);
        else if (IS("on"))
            forward(*++argv, true);
        else if (IS("off"))
            forward(*++argv, false);
        else if (IS("name"))
            gpuspan_name_thread("named");
        else if (IS("write"))
            gpuspan_write_history(GPUSPAN_MAIN);
        else if (IS("flush"))
            gpuspan_flush(GPUSPAN_MAIN);
        else if (IS("wait"))
            wait_for_signal();
        else if (IS("kill"))
            raise(SIGKILL);
        else if (!IS("load") || !dlopen(*++argv, RTLD_NOW))
            return 2;
    }
    return 0;
}
