/* What `gpuspan doctor` and its probes tell each other. A probe is a tiny program of one API, which
 * opens its loader by name as any program does:
 *
 *     PROBE list        the loader and the devices
 *     PROBE measure N   runs the job on device N, and reads empty pairs
 *     PROBE job N       runs the job alone, to be traced
 *
 * frame/main.c describes one more, which measures a frame.
 *
 * A probe writes facts to a descriptor of their own, since drivers print on the usual two. Each
 * is "KEY=VALUE" and a zero byte, and is written at once, so that it outlasts a crash. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_PROTOCOL_H
#define GPUSPAN_CLI_DOCTOR_PROBES_PROTOCOL_H

#define GS_PROBE_DESCRIPTOR 3
/* The job launches an empty kernel this often, and waits for it each time. */
#define GS_PROBE_LAUNCHES 20
#define GS_PROBE_PAIRS 100
#define GS_PROBE_MAX_DEVICES 64

#define GS_FACT_STEP "step"           /* the call that it is about to make */
#define GS_FACT_ERROR "error"         /* why it gave up */
#define GS_FACT_NO_LOADER "no_loader" /* the name that was not found */
#define GS_FACT_NO_DRIVER "no_driver" /* how the loader said so */
#define GS_FACT_LEFT_OUT "left_out"   /* there is a driver, but this build lacks the API */
#define GS_FACT_LOADER "loader"       /* its path */
#define GS_FACT_VERSION "version"     /* the loader's */
#define GS_FACT_DEVICE "device"       /* its name; one for each, in order */
#define GS_FACT_IS_CPU "is_cpu"       /* 0 or 1, of the device before it */
#define GS_FACT_DRIVER "driver"       /* likewise */
#define GS_FACT_UNTIMED "untimed"     /* which of the device's queues have no timestamps */
#define GS_FACT_PAIR "pair"           /* what an empty pair read, in nanoseconds */
#define GS_FACT_LIBRARY "library"     /* the path of a library of gpuspan that is loaded */
#define GS_FACT_NO_FRAME "no_frame"   /* why the device can't run the frame */
#define GS_FACT_TRACING "tracing"     /* the frame ran untraced, and will now be traced */
#define GS_FACT_ROUND "round"         /* each variant's nanoseconds, or 0, with spaces between */
#define GS_FACT_DONE "done"

#endif
