/* The CUDA probe of a build without CUDA. It can only tell whether the machine has a driver. */
#include "cli/doctor/probes/probe.h"

int cuInit(unsigned flags);

void gs_probe_list(void)
{
    gs_probe_open("libcuda.so.1");
    int result = GS_STEP(cuInit, 0);
    if (result != 0)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "the driver does not start (%d)", result);
    gs_probe_report(GS_FACT_LEFT_OUT, "1");
}

/* It lists no device. */
void gs_probe_run(unsigned number, bool measures)
{
    (void)measures;
    gs_probe_check_device(number, 0);
}
