/* A program on gpuspan.h alone. `zones_guest SCENARIO [PATH]` runs one scenario, between a start
 * and a stop of PATH if that is given. It checks what the calls return, and tests check the file.
 */
#ifndef GPUSPAN_TESTS_ZONES_GUEST_H
#define GPUSPAN_TESTS_ZONES_GUEST_H

#include <errno.h>
#include <gpuspan.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

/* Each ends with zeros. */
extern const struct scenario control_scenarios[], event_scenarios[], thread_scenarios[],
    window_scenarios[], crowd_scenarios[];

#define SCENARIO(function)  \
    {                       \
#function, function \
    }
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == GPUSPAN_OK)
#define FAILS(call, status, text) \
    CHECK((call) == GPUSPAN_ERROR_##status && strstr(gpuspan_error(), text))
#define NAME(text) gpuspan_intern(text, NULL)
#define ARGS(...)                       \
    (const gpuspan_arg[]){__VA_ARGS__}, \
        sizeof((const gpuspan_arg[]){__VA_ARGS__}) / sizeof(gpuspan_arg)
#define NO_ARGS NULL, 0

void check(bool holds, const char *text, const char *file, int line);
gpuspan_zone begin(const char *name);
void empty_zone(gpuspan_trace trace, const char *name);
gpuspan_trace start(const char *path);
pthread_t start_thread(void *(*run)(void *), void *argument);
void run_thread(void *(*run)(void *), void *argument);

#endif
