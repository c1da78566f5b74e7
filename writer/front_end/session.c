#include "writer/front_end/session.h"

const struct gs_writer_api *gs_writer;
struct gs_session gs_session;

static struct gs_mutex lock = GS_MUTEX_INIT;

GS_IN_FORKED_CHILD(leave_parents_trace)
{
    gs_mutex_init(&lock);
    if (!gs_front_end.stops_at_fork)
        gs_session.state = GS_SESSION_UNOPENED;
    else if (gs_session.state == GS_SESSION_OPEN)
        gs_session.state = GS_SESSION_OFF;
}

/* The writer warns of it when it opens the trace. */
static void ignore_bad_value(const struct gs_option *option, const char *text)
{
    (void)option;
    (void)text;
}

bool gs_session_is_allowed(void)
{
    static struct gs_options options; /* too large for a small thread's stack */
    GS_KEEP_ERRNO;
    if (gs_options_disabled())
        return false;
    gs_mutex_lock(&lock);
    gs_options_init(&options);
    gs_options_read_environment(&options, ignore_bad_value);
    bool is_allowed = options.apis & gs_front_end.api;
    gs_mutex_unlock(&lock);
    return is_allowed;
}

static void find_writer(void)
{
    gs_writer_entry *entry = gs_front_end.find_writer();
    if (!entry)
        return;
    gs_writer = entry(GS_WRITER_API_VERSION);
    if (!gs_writer)
        gs_warn("the program's libgpuspan.so is of another version; %s is not traced",
                gs_front_end.name);
}

bool gs_session_connect(void)
{
    static struct gs_once once = GS_ONCE_INIT;
    gs_call_once(&once, find_writer);
    return gs_writer != NULL;
}

struct gs_trace *gs_session_open(void)
{
    return gs_session_connect() ? gs_writer->open(gs_front_end.api) : NULL;
}

void gs_session_open_once(void)
{
    gs_mutex_lock(&lock);
    if (gs_session.state == GS_SESSION_UNOPENED) {
        gs_session.trace = gs_session_open();
        gs_session.state = gs_session.trace ? GS_SESSION_OPEN : GS_SESSION_OFF;
    }
    gs_mutex_unlock(&lock);
}

void gs_session_stop(void)
{
    gs_session.state = GS_SESSION_OFF;
}
