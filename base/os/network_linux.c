#include "base/os/network.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static bool write_setting(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_written = write(file, text, strlen(text)) >= 0;
    close(file);
    return is_written;
}

static bool map_to_itself(const char *path, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    return write_setting(path, line);
}

static bool unshare_as_user(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           map_to_itself("/proc/self/uid_map", user) && map_to_itself("/proc/self/gid_map", group);
}

static bool raise_loopback(void)
{
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (control < 0)
        return false;
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    bool is_up = ioctl(control, SIOCSIFFLAGS, &loopback) == 0;
    close(control);
    return is_up;
}

bool gs_private_network_enter(void)
{
    /* Root needs no user namespace, and in one would lose its right to other users' files. */
    return (unshare(CLONE_NEWNET) == 0 || unshare_as_user()) && raise_loopback();
}
