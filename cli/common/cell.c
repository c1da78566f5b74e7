#include "cli/common/cell.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "cli/common/units.h"

bool gs_datum_is_absent(const struct gs_datum *datum, enum gs_view_format format)
{
    bool is_text = datum->kind <= GS_DATUM_WORDS || datum->kind == GS_DATUM_FIGURE;
    return (datum->absent_in & format) || (is_text && !datum->text) ||
           (datum->real_format && !isfinite(datum->real));
}

/* Writes backwards from `end`. Most cells are integers, and snprintf is several times slower. */
static const char *format_integer(uint64_t value, char *end)
{
    *--end = '\0';
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

const char *gs_datum_exact(const struct gs_datum *datum, char text[GS_DATUM_TEXT_SIZE])
{
    if (datum->kind <= GS_DATUM_WORDS || datum->kind == GS_DATUM_FIGURE)
        return datum->text;
    if (datum->kind == GS_DATUM_FLAG)
        return datum->integer ? "true" : "false";
    if (datum->kind == GS_DATUM_HASH)
        return gs_hash_format(datum->integer, text);

    if (datum->kind == GS_DATUM_STAGES) {
        *text = '\0';
        for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++)
            if (datum->shader->stage_mask >> stage & 1)
                gs_append(text, GS_DATUM_TEXT_SIZE, " ", "%s=%016" PRIx64, gs_stage_name(stage),
                          datum->shader->stage_hashes[stage]);
    } else if (datum->real_format) {
        strfromd(text, GS_DATUM_TEXT_SIZE, datum->real_format, datum->real);
    } else if (datum->kind == GS_DATUM_SIGNED) {
        snprintf(text, GS_DATUM_TEXT_SIZE, "%" PRId64, (int64_t)datum->integer);
    } else {
        return format_integer(datum->integer, text + GS_DATUM_TEXT_SIZE);
    }
    return text;
}

const char *gs_datum_readable(const struct gs_datum *datum, char text[GS_DATUM_TEXT_SIZE])
{
    uint64_t whole = datum->real_format ? gs_rounded(datum->real) : datum->integer;
    switch (datum->kind) {
    case GS_DATUM_HASH:
        return gs_format_short_hash(whole, text);
    case GS_DATUM_COUNT:
        return gs_format_count(whole, text);
    case GS_DATUM_TIME:
        return gs_format_time(whole, text);
    case GS_DATUM_BYTES:
        return gs_format_bytes(whole, text);
    case GS_DATUM_BANDWIDTH:
        return gs_format_bandwidth(datum->real, text);
    case GS_DATUM_SHARE:
        return gs_format_share(datum->real, text);
    default:
        return gs_datum_exact(datum, text);
    }
}
