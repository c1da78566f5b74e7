#include "base/os/file.h"

#include <signal.h>
#include <unistd.h>

int gs_write_quietly(int descriptor, const void *data, size_t size)
{
    GS_KEEP_ERRNO;
    sigset_t raised;
    sigset_t before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);

    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}
