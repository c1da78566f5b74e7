/* progress_load TRACE: shows each kind of progress, for progress_test.c. */
#include <unistd.h>

#include "cli/common/messages.h"
#include "cli/syntax/syntax.h"

#define PAST_THE_DELAY_US 550000

static bool ignore(void *context, const struct gs_event *event)
{
    return context != event;
}

int main(int argc, char **argv)
{
    struct gs_reader *reader = gs_reader_create(ignore, NULL);
    gs_progress_follow(reader);
    gs_reader_read(reader, argv[0]); /* no trace, but it starts the clock */
    usleep(PAST_THE_DELAY_US);
    gs_reader_read(reader, argv[argc - 1]);
    gs_reader_destroy(reader);
    gs_say("a message");
    gs_progress_count("A label that is too long for the terminal", 1, 4);
    gs_progress_end();
    return 0;
}
