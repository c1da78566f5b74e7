/* The variables that a command runs with: its drivers, display and sanitizer settings. */
#ifndef GPUSPAN_TESTS_SUPPORT_ENVIRONMENT_H
#define GPUSPAN_TESTS_SUPPORT_ENVIRONMENT_H

#include "tests/support/command.h"

const char *const *gs_command_environment(const struct gs_command *command);

/* The folder that holds the manifest of the validation layer of the test's stack, for a test that
 * sets VK_LAYER_PATH itself. */
const char *gs_validation_manifest_folder(void);

/* The folder that holds the libOpenCL.so.1 that a command with this way runs on. */
const char *gs_opencl_loader_folder(enum gs_opencl_way way);

/* The entry for a command's `env` that lets the program move its clock: see clock.h. It is not for
 * a `foreign` command. */
const char *gs_test_clock_variable(void);

#endif
