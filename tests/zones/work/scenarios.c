/* What the programs do on every API. Each takes a scenario's name. */
#include <gpuspan.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "tests/zones/work/program.h"

static void check(gpuspan_status status)
{
    if (status == GPUSPAN_OK)
        return;
    fprintf(stderr, "%s\n", gpuspan_error());
    exit(1);
}

static void submit_in(const char *name)
{
    gpuspan_zone zone = gpuspan_begin(GPUSPAN_MAIN, gpuspan_intern(name, NULL));
    gs_backend_submit();
    gpuspan_end(zone);
}

static void *work(void *unused)
{
    gs_backend_submit();
    submit_in("worker");
    return unused;
}

static void submit_in_nested_zones(void)
{
    GPUSPAN_ZONE("outer");
    gs_backend_submit();
    submit_in("in/ner");
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, NULL) != 0 || pthread_join(worker, NULL) != 0)
        exit(1);
    gs_backend_submit();
}

static void zones(void)
{
    gs_backend_start();
    gs_backend_submit();
    submit_in_nested_zones();
    gpuspan_mark_frame(GPUSPAN_MAIN);
    submit_in("before the pause");
    check(gpuspan_pause(GPUSPAN_MAIN));
    submit_in("paused");
    gpuspan_mark_frame(GPUSPAN_MAIN);
    gs_backend_submit();
    check(gpuspan_resume(GPUSPAN_MAIN));
    submit_in("resumed");
    gs_backend_finish();
}

static void steps(void)
{
    gs_backend_start();
    for (int i = 0; i < 2; i++) {
        submit_in("between");
        GPUSPAN_ZONE("step");
        submit_in("forward");
    }
    gs_backend_submit();
    gs_backend_finish();
}

static void two_traces(void)
{
    gpuspan_trace first;
    gpuspan_trace second;
    check(gpuspan_start("first.pftrace", 0, &first));
    check(gpuspan_start("second.pftrace", 0, &second));
    gs_backend_start();
    submit_in("main");
    gs_backend_finish();
    check(gpuspan_stop(second));
    check(gpuspan_stop(first));
}

static void restart(void)
{
    gpuspan_trace trace;
    check(gpuspan_start("first.pftrace", 0, &trace));
    gs_backend_start();
    submit_in("first");
    gs_backend_wait();
    check(gpuspan_stop(trace));

    submit_in("stopped");
    gs_backend_wait();

    check(gpuspan_start("second.pftrace", 0, &trace));
    submit_in("second");
    gs_backend_finish();
    check(gpuspan_stop(trace));
}

static void late_start(void)
{
    gs_backend_start();
    gs_backend_submit();
    check(gpuspan_start("first.pftrace", 0, NULL));
    submit_in("late");
    gs_backend_finish();
}

/* Waits for nothing, so that work ends after its frame, and may be pending at exit. */
static void frames(void)
{
    gs_backend_start();
    for (int frame = 0; frame < 20; frame++) {
        submit_in("step");
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
    gs_backend_finish();
}

#ifdef HAS_NVTX
static void ranges(void)
{
    gs_backend_start();
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    const nvtxEventAttributes_t gemm = {.version = NVTX_VERSION,
                                        .size = sizeof gemm,
                                        .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                        .message.ascii = "gemm"};
    for (int i = 0; i < 2; i++) {
        nvtxRangePushA("step");
        submit_in("zone");
        nvtxDomainRangePushEx(domain, &gemm);
        gs_backend_submit();
        nvtxDomainRangePop(domain);
        nvtxRangePop();
    }
    gs_backend_submit();
    gs_backend_finish();
}
#endif

/* As a program that aborts when a wait fails. */
static void loss(void)
{
    gs_backend_start();
    for (int frame = 0; frame < 6; frame++) {
        submit_in("step");
        gs_backend_wait();
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
    gs_backend_fail();
    raise(SIGKILL);
}

static const struct gs_zoned_scenario *find(const struct gs_zoned_scenario *scenario,
                                            const char *name)
{
    while (scenario->name && strcmp(scenario->name, name) != 0)
        scenario++;
    return scenario->name ? scenario : NULL;
}

int main(int argc, char **argv)
{
    static const struct gs_zoned_scenario scenarios[] = {
        {"zones", zones},     {"steps", steps},           {"two_traces", two_traces},
        {"restart", restart}, {"late_start", late_start}, {"loss", loss},
        {"frames", frames},
#ifdef HAS_NVTX
        {"ranges", ranges},
#endif
        {NULL, NULL},
    };
    const char *name = argc == 2 ? argv[1] : "";
    const struct gs_zoned_scenario *scenario = find(scenarios, name);
    scenario = scenario ? scenario : find(gs_backend_scenarios, name);
    if (!scenario)
        return 2;
    scenario->run();
    return 0;
}
