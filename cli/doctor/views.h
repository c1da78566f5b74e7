/* Prints what `gpuspan doctor` found, which it borrows. Only the main thread may call these, and
 * they block as their stream does. */
#ifndef GPUSPAN_CLI_DOCTOR_VIEWS_H
#define GPUSPAN_CLI_DOCTOR_VIEWS_H

#include <stdio.h>

#include "cli/doctor/checkup.h"

void gs_checkup_print_text(FILE *out, const struct gs_checkup *checkup);
/* Returns false if memory ran out. */
bool gs_checkup_print_json(FILE *out, const struct gs_checkup *checkup);

#endif
