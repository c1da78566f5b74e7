/* Fields of the CSV views, quoted as RFC 4180 says. */
#ifndef GPUSPAN_CLI_COMMON_CSV_H
#define GPUSPAN_CLI_COMMON_CSV_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Each prints one field and the comma after it. */
void gs_csv_print_field(FILE *out, const char *text);
void gs_csv_print_hash(FILE *out, bool has_hash, uint64_t hash);

#endif
