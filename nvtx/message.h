/* Turns NVTX's attributes into an event's name and arguments.
 * Any thread may call these functions. None blocks, and the caller has nothing to free. */
#ifndef GPUSPAN_NVTX_MESSAGE_H
#define GPUSPAN_NVTX_MESSAGE_H

#include "base/text.h"
#include "model/event.h"
#include "model/nvtx_abi.h"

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

/* Each domain numbers its own categories. `attributes` may be NULL. */
void gs_nvtx_message_read(struct gs_nvtx_message *message, uint32_t domain_index,
                          const struct gs_nvtx_attributes *attributes);
void gs_nvtx_message_name_category(uint32_t domain_index, uint32_t category, const char *name);

/* Converts to UTF-8 whatever the locale, cut to fit, and returns text->bytes. NULL is empty. */
const char *gs_nvtx_from_wide(const wchar_t *wide, struct gs_nvtx_text *text);

#endif
