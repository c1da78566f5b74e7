/* --trigger as a part of the window. A thread sleeps until the file's folder changes, for as long
 * as the collector runs. The collector looks too, and so finds within 10 ms what a watch misses. */
#ifndef GPUSPAN_WRITER_LIVE_TRIGGER_H
#define GPUSPAN_WRITER_LIVE_TRIGGER_H

#include "base/os/folder_watch.h"
#include "base/os/thread.h"

struct gs_trace;

struct gs_trigger {
    struct gs_mutex lock; /* so that an older look can't undo a newer one */
    bool shuts_window;    /* a flight recorder has its own use for the file */
    bool is_there;
    atomic_bool has_thread;
    struct gs_folder_watch watch;
};

/* With each recording. */
void gs_trigger_start(struct gs_trace *trace);
/* Opens or shuts the window now, and starts the thread if it is needed. */
void gs_trigger_look(struct gs_trace *trace);

#endif
