/* NVTX's attributes as a name and arguments. */
#ifndef GPUSPAN_NVTX_MESSAGE_H
#define GPUSPAN_NVTX_MESSAGE_H

#include "base/text.h"
#include "model/nvtx_abi.h"
#include "nvtx/domains.h"

struct gs_nvtx_text {
    char bytes[GS_TEXT_MAX_BYTES + 1];
};

/* It borrows from the attributes and points into itself. */
struct gs_nvtx_message {
    const char *name;
    struct gs_arg args[4]; /* payload, category, color, and room for one more */
    size_t arg_count;
    char color[sizeof "#rrggbb"];
    struct gs_nvtx_text converted;
};

/* `attributes` may be NULL. */
void gs_nvtx_message_read(struct gs_nvtx_message *message, const struct gs_nvtx_domain *domain,
                          const struct gs_nvtx_attributes *attributes);

/* As UTF-8 whatever the locale, cut to fit. NULL is the empty text. Returns text->bytes. */
const char *gs_nvtx_from_wide(const wchar_t *wide, struct gs_nvtx_text *text);

#endif
