/* Messages from inside a traced process. Any thread may log, and errno is kept. */
#ifndef GPUSPAN_BASE_LOG_H
#define GPUSPAN_BASE_LOG_H

#include <stdatomic.h>

/* Writes one line on stderr, with its control characters replaced. */
__attribute__((format(printf, 1, 2))) void gs_warn(const char *format, ...);

/* Makes the call the first time that this line is reached. Other threads don't wait for it. */
#define GS_ONCE(call)                                  \
    do {                                               \
        static atomic_flag is_done = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&is_done))       \
            (call);                                    \
    } while (0)

#define GS_WARN_ONCE(...) GS_ONCE(gs_warn(__VA_ARGS__))

#endif
