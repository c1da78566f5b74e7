/* The main function of each API's probe. */
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/probes/probe.h"

int main(int argc, char **argv)
{
    gs_probe_begin(argc >= 2);
    if (argc == 2)
        gs_probe_list();
    else
        gs_probe_run((unsigned)strtoul(argv[2], NULL, 10), strcmp(argv[1], "measure") == 0);
    return gs_probe_end();
}
