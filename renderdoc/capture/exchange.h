/* What gpuspan and its capture layer tell each other, in a file that both map. The range is
 * written before the program starts. The rest is atomic, so any thread or process may use it. */
#ifndef GPUSPAN_RENDERDOC_CAPTURE_EXCHANGE_H
#define GPUSPAN_RENDERDOC_CAPTURE_EXCHANGE_H

#include <stdatomic.h>
#include <stdint.h>

/* The variable names a folder, which holds these two files. */
#define GS_CAPTURE_FOLDER_VARIABLE "GPUSPAN_CAPTURE_FOLDER"
#define GS_CAPTURE_EXCHANGE_FILE "exchange"
#define GS_CAPTURE_FINISHED_FILE "finished"

enum gs_capture_unit {
    GS_CAPTURE_DEVICE,  /* from the first submit until its device is destroyed, or the exit */
    GS_CAPTURE_FRAMES,  /* they end at presents */
    GS_CAPTURE_SUBMITS, /* batches, as a trace's `submit`; widened to whole calls */
};

struct gs_capture_range {
    enum gs_capture_unit unit;
    uint64_t first; /* both count from 0 in each process, and are included */
    uint64_t last;
};

enum gs_capture_state {
    GS_CAPTURE_WAITING,
    GS_CAPTURE_STARTED,
    GS_CAPTURE_WRITTEN,
    GS_CAPTURE_FAILED,
    GS_CAPTURE_NO_RENDERDOC,
};

struct gs_capture_exchange {
    struct gs_capture_range range;
    _Atomic(enum gs_capture_state) state;
    atomic_int owner;           /* the pid that is captured */
    atomic_int refusal;         /* the last error of vkCreateInstance or vkCreateDevice */
    atomic_bool has_device;     /* some process made one */
    atomic_bool has_other_work; /* in the range, but of another instance or process */
    _Atomic(uint64_t) reached;  /* the most frames or submits that one process has ended */
};

#endif
