/* Numbers as people read them. Each returns `text`. */
#ifndef GPUSPAN_CLI_COMMON_UNITS_H
#define GPUSPAN_CLI_COMMON_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define GS_UNIT_TEXT_SIZE 32

/* Three significant digits: "850 ns", "1.25 ms", "73.0 s". */
const char *gs_format_time(uint64_t time_ns, char text[GS_UNIT_TEXT_SIZE]);
/* Likewise, in powers of 1,000: "512 B", "4.19 MB", and "12.5 GB/s". */
const char *gs_format_bytes(uint64_t bytes, char text[GS_UNIT_TEXT_SIZE]);
const char *gs_format_bandwidth(double bytes_per_second, char text[GS_UNIT_TEXT_SIZE]);
/* "1,234,567" */
const char *gs_format_count(uint64_t count, char text[GS_UNIT_TEXT_SIZE]);
/* "62.5%" for 0.625. What is not zero never reads as zero. */
const char *gs_format_share(double share, char text[GS_UNIT_TEXT_SIZE]);

#define GS_SHORT_HASH_DIGITS 8
/* Its first digits, or "-" without one. */
const char *gs_format_short_hash(bool has_hash, uint64_t hash, char text[GS_UNIT_TEXT_SIZE]);

/* A mean of a trace's numbers, to the nearest whole one. As a double, it may not fit any more. */
static inline uint64_t gs_rounded(double value)
{
    return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)(value + 0.5) : 0;
}

/* The ending of a plural: "s" or "". */
static inline const char *gs_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
