#include "writer/live/listeners.h"

#include "base/os/thread.h"
#include "model/options.h"
#include "writer/forward/forward.h"

/* The thread that looks may be waiting for the dynamic loader's lock, which the caller may hold. */
#define PATIENCE_NS GS_NS_PER_S

unsigned gpuspan_detail_listeners = GS_LISTENER_UNKNOWN;

static struct gs_mutex lock = GS_MUTEX_INIT;
static bool has_looked_for_tools;

void gs_listeners_set(unsigned listeners, bool are_listening)
{
    if (are_listening)
        __atomic_fetch_or(&gpuspan_detail_listeners, listeners, __ATOMIC_SEQ_CST);
    else
        __atomic_fetch_and(&gpuspan_detail_listeners, ~listeners, __ATOMIC_SEQ_CST);
}

unsigned gs_listeners_find(void)
{
    GS_KEEP_ERRNO;
    if (gs_mutex_lock_within(&lock, PATIENCE_NS)) {
        if (__atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_ACQUIRE) & GS_LISTENER_UNKNOWN) {
            gs_listeners_set(GS_LISTENER_ENVIRONMENT, gs_options_enabled());
            if (!has_looked_for_tools)
                gs_listeners_set(gs_forward_find(), true);
            has_looked_for_tools = true;
        }
        gs_mutex_unlock(&lock);
    }
    gs_listeners_set(GS_LISTENER_UNKNOWN, false);
    return __atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_ACQUIRE);
}

bool gpuspan_detail_has_listeners(void)
{
    return gs_listeners() != 0;
}

GS_IN_FORKED_CHILD(look_again)
{
    gs_mutex_init(&lock);
    gpuspan_detail_listeners = (gpuspan_detail_listeners & GS_LISTENER_TOOLS) | GS_LISTENER_UNKNOWN;
}
