#include "tests/zones/guest.h"

void check(bool holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: not %s; the last error: %s\n", file, line, text, gpuspan_error());
    _exit(1);
}

gpuspan_zone begin(const char *name)
{
    return gpuspan_begin(GPUSPAN_MAIN, NAME(name));
}

void empty_zone(gpuspan_trace trace, const char *name)
{
    gpuspan_end(gpuspan_begin(trace, NAME(name)));
}

gpuspan_trace start(const char *path)
{
    gpuspan_trace trace;
    OK(gpuspan_start(path, 0, &trace));
    return trace;
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

void run_thread(void *(*run)(void *), void *argument)
{
    pthread_join(start_thread(run, argument), NULL);
}

static const struct scenario *find(const char *name)
{
    const struct scenario *lists[] = {control_scenarios, event_scenarios, thread_scenarios,
                                      window_scenarios, crowd_scenarios};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
            if (strcmp(scenario->name, name) == 0)
                return scenario;
    return NULL;
}

int main(int count, char **words)
{
    const struct scenario *scenario = count > 1 ? find(words[1]) : NULL;
    if (!scenario)
        return 2;
    gpuspan_name_thread("main");
    if (count > 2)
        start(words[2]);
    scenario->run();
    if (count > 2)
        OK(gpuspan_stop(GPUSPAN_MAIN));
    return 0;
}
