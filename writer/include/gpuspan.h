/* Puts your program's own zones, counters and frames on one timeline with its GPU work.
 * Link gpuspan::gpuspan, or use pkg-config's gpuspan. It needs C99 or C++11, and GCC or Clang.
 *
 *     void draw_world(void)
 *     {
 *         GPUSPAN_ZONE("draw world");
 *         ...
 *     }
 *
 * Any thread may call any function, but a signal handler must not. No function changes errno.
 * Strings are UTF-8 and are copied, and a tree is the only thing that you must free. If you define
 * GPUSPAN_COMPILE_OUT, every call does nothing and you need not link the library. */
#ifndef GPUSPAN_H
#define GPUSPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUSPAN_INLINE static inline __attribute__((always_inline, unused))
#ifdef GPUSPAN_COMPILE_OUT
#define GPUSPAN_API GPUSPAN_INLINE
#else
#define GPUSPAN_API __attribute__((visibility("default")))
#endif

/* ---- Traces ---- */

/* Events for a trace that is not open are ignored, so a handle is safe to use after its stop. */
typedef uint64_t gpuspan_trace;

/* GPU work goes to this trace. It is that of `gpuspan run`, or else the first that was opened. */
#define GPUSPAN_MAIN UINT64_C(0)
/* This trace is never open. */
#define GPUSPAN_NO_TRACE UINT64_MAX

typedef enum gpuspan_status {
    GPUSPAN_OK,
    GPUSPAN_ERROR_ARGUMENT,
    GPUSPAN_ERROR_NOT_OPEN,
    GPUSPAN_ERROR_NOT_ALLOWED,
    GPUSPAN_ERROR_FILE,
    GPUSPAN_ERROR_RESOURCES
} gpuspan_status;

/* Describes this thread's last failure. The string is never NULL, and is valid until the next. */
GPUSPAN_API const char *gpuspan_error(void);

/* This flag of gpuspan_start keeps only the latest frames, in memory, as --history does. */
#define GPUSPAN_FLIGHT_RECORDER 1U

/* Starts a trace, or shares the one that is already open at `path`. It waits for the disk.
 * `path` takes the same patterns as --output. If that file exists, the pid is added to the name.
 * A NULL path shares the main trace, or starts it with no file, which is enough for an overlay.
 * `flags` is 0 or GPUSPAN_FLIGHT_RECORDER, and is ignored if the trace is already open.
 * Unless `trace` is NULL, it receives the handle, or GPUSPAN_NO_TRACE after a failure. */
GPUSPAN_API gpuspan_status gpuspan_start(const char *path, unsigned flags, gpuspan_trace *trace);
/* Undoes one gpuspan_start, and the last stop finishes the file. It waits for the disk but not for
 * the GPU: work that is still running is added to the file when it ends. */
GPUSPAN_API gpuspan_status gpuspan_stop(gpuspan_trace trace);
/* These affect everyone who shares the trace. A zone is recorded whole if it began while the trace
 * was not paused. Frames are still counted during a pause. */
GPUSPAN_API gpuspan_status gpuspan_pause(gpuspan_trace trace);
GPUSPAN_API gpuspan_status gpuspan_resume(gpuspan_trace trace);
/* Waits until every thread's events so far are in the file, or the disk has stalled for 2 s. */
GPUSPAN_API gpuspan_status gpuspan_flush(gpuspan_trace trace);
/* Writes the frames that a flight recorder holds to its file, and waits as a flush does. */
GPUSPAN_API gpuspan_status gpuspan_write_history(gpuspan_trace trace);
/* Returns the file's absolute path, which is valid until the trace stops. It returns NULL if the
 * trace has no file or is not open. */
GPUSPAN_API const char *gpuspan_path(gpuspan_trace trace);

/* Returns false if nothing would receive an event, so you can skip working out its arguments. */
GPUSPAN_INLINE bool gpuspan_is_on(void);

/* ---- Names and arguments ---- */

/* A name with its category. It is valid in every trace, until the process ends. */
typedef const struct gpuspan_interned *gpuspan_name;

/* Equal strings give the same name. This call is slower than a zone, so keep its result. A NULL
 * `category` means "cpu.zone". */
GPUSPAN_API gpuspan_name gpuspan_intern(const char *name, const char *category);

typedef enum gpuspan_type {
    GPUSPAN_TYPE_UINT,
    GPUSPAN_TYPE_INT,
    GPUSPAN_TYPE_DOUBLE,
    GPUSPAN_TYPE_BOOL,
    GPUSPAN_TYPE_TEXT
} gpuspan_type;

typedef struct gpuspan_arg {
    const char *name;
    gpuspan_type type;
    union {
        uint64_t as_uint;
        int64_t as_int;
        double as_double;
        bool as_bool;
        const char *as_text;
    } value;
} gpuspan_arg;

GPUSPAN_INLINE gpuspan_arg gpuspan_uint(const char *name, uint64_t value);
GPUSPAN_INLINE gpuspan_arg gpuspan_int(const char *name, int64_t value);
GPUSPAN_INLINE gpuspan_arg gpuspan_double(const char *name, double value);
GPUSPAN_INLINE gpuspan_arg gpuspan_bool(const char *name, bool value);
GPUSPAN_INLINE gpuspan_arg gpuspan_text(const char *name, const char *value);

/* ---- Events of the calling thread. `args` may be NULL if `count` is 0. ---- */

/* An open zone. It is 0 if nothing was recording, and you may end that too. */
typedef uint64_t gpuspan_zone;

/* Records a zone from here to the end of the block. The strings are read only the first time. */
#define GPUSPAN_ZONE(name) GPUSPAN_ZONE_IN(GPUSPAN_MAIN, name, GPUSPAN_DETAIL_NULL)
#define GPUSPAN_ZONE_IN(trace, name, category) \
    GPUSPAN_DETAIL_SCOPE(__COUNTER__, trace, name, category)

/* Zones nest. End each on the thread that began it, which also ends any still open inside it. */
GPUSPAN_INLINE gpuspan_zone gpuspan_begin(gpuspan_trace trace, gpuspan_name name);
GPUSPAN_INLINE void gpuspan_end(gpuspan_zone zone);
GPUSPAN_INLINE gpuspan_zone gpuspan_begin_with(gpuspan_trace trace, gpuspan_name name,
                                               const gpuspan_arg *args, size_t count);
GPUSPAN_INLINE void gpuspan_end_with(gpuspan_zone zone, const gpuspan_arg *args, size_t count);

typedef enum gpuspan_scope {
    GPUSPAN_SCOPE_THREAD,
    GPUSPAN_SCOPE_PROCESS,
    GPUSPAN_SCOPE_GLOBAL
} gpuspan_scope;

GPUSPAN_INLINE void gpuspan_instant(gpuspan_trace trace, gpuspan_name name, gpuspan_scope scope,
                                    const gpuspan_arg *args, size_t count);

/* Records a counter's value. Each name gets a track of its own. */
GPUSPAN_INLINE void gpuspan_counter(gpuspan_trace trace, gpuspan_name name, double value);

/* An async span need not nest, and may continue on another thread. Its `name` and `id` together
 * must differ from those of every other open span. */
GPUSPAN_INLINE void gpuspan_async_begin(gpuspan_trace trace, gpuspan_name name, uint64_t id,
                                        const gpuspan_arg *args, size_t count);
GPUSPAN_INLINE void gpuspan_async_step(gpuspan_trace trace, gpuspan_name name, uint64_t id,
                                       gpuspan_name step, const gpuspan_arg *args, size_t count);
GPUSPAN_INLINE void gpuspan_async_end(gpuspan_trace trace, gpuspan_name name, uint64_t id,
                                      const gpuspan_arg *args, size_t count);

/* Names the calling thread in every trace, including later ones, but not in the system. */
GPUSPAN_API void gpuspan_name_thread(const char *name);

/* ---- Frames ---- */

/* Ends a frame. Once the main trace has had a mark, presents no longer end frames. */
GPUSPAN_API void gpuspan_mark_frame(gpuspan_trace trace);
/* Returns the number of the current frame, counting from 0. */
GPUSPAN_API uint64_t gpuspan_frame(gpuspan_trace trace);

/* ---- Tracks of your own, for spans that you timed yourself ---- */

typedef const struct gpuspan_interned_track *gpuspan_track;

/* Equal strings give the same track, which is valid in every trace. */
GPUSPAN_API gpuspan_track gpuspan_cpu_track(const char *name);
GPUSPAN_API gpuspan_track gpuspan_gpu_track(const char *name);

/* A span's frame and times. Fill it in from gpuspan_now_ns, or get it from a function below. */
typedef struct gpuspan_span {
    uint64_t frame;
    uint64_t start_ns;
    uint64_t end_ns;
} gpuspan_span;

/* Reads the clock of every event, which is CLOCK_BOOTTIME. */
GPUSPAN_API uint64_t gpuspan_now_ns(void);

/* Returns a span that starts with `frame`, or starts now if that is not one of the last 1,024. */
GPUSPAN_API gpuspan_span gpuspan_at_frame(gpuspan_trace trace, uint64_t frame,
                                          uint64_t duration_ns);
/* Returns a span that starts where `other` ends, in the same frame. */
GPUSPAN_INLINE gpuspan_span gpuspan_after(gpuspan_span other, uint64_t duration_ns);
/* Returns a span that starts `offset_ns` after `other` starts, in the same frame. */
GPUSPAN_INLINE gpuspan_span gpuspan_overlapping(gpuspan_span other, uint64_t offset_ns,
                                                uint64_t duration_ns);

/* Spans may come in any order, and may overlap. */
GPUSPAN_INLINE void gpuspan_add_span(gpuspan_trace trace, gpuspan_track track, gpuspan_name name,
                                     gpuspan_span span, const gpuspan_arg *args, size_t count);

/* ---- For an overlay ---- */

/* A node at depth 0 is a track, and a deeper one is a zone, label, pass or shader. Times are per
 * frame. Later versions may add members at the end of this struct and the next. */
typedef struct gpuspan_node {
    const char *name;
    const char *category; /* of a track, "cpu" or "gpu" */
    uint32_t depth;
    double calls;
    double mean_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    double percent; /* of the mean frame */
} gpuspan_node;

typedef struct gpuspan_tree {
    uint64_t frames; /* how many the means are over */
    uint64_t last_frame;
    double frame_ns;
    size_t count;
    const gpuspan_node *const *nodes; /* each before its children, in order of first appearance */
} gpuspan_tree;

/* Sets how many of the latest frames the tree and a flight recorder keep, from 1 to 100,000. The
 * default is 300, or what --history says. */
GPUSPAN_API gpuspan_status gpuspan_keep_frames(gpuspan_trace trace, uint32_t count);
GPUSPAN_API gpuspan_status gpuspan_clear_frames(gpuspan_trace trace);
/* Gives you the mean of the kept frames. It first processes the events that are waiting, so call it
 * a few times a second rather than in each frame. After a failure the tree is empty, and not NULL.
 * Pass it to gpuspan_free_tree either way. */
GPUSPAN_API gpuspan_status gpuspan_read_tree(gpuspan_trace trace, const gpuspan_tree **tree);
GPUSPAN_API void gpuspan_free_tree(const gpuspan_tree *tree);

/* ---- Other tools ---- */

typedef enum gpuspan_tool {
    GPUSPAN_NVTX,
    GPUSPAN_ROCTX
} gpuspan_tool;

/* Sets whether later zones are passed to that tool, whether or not a trace records them. */
GPUSPAN_API gpuspan_status gpuspan_forward(gpuspan_tool tool, bool is_wanted);

#include "gpuspan/inline.h"
#ifdef GPUSPAN_COMPILE_OUT
#include "gpuspan/compiled_out.h"
#endif

#ifdef __cplusplus
}
#endif

#endif
