#include "nvtx/message.h"

#include "base/intern.h"

#define REPLACEMENT_CHARACTER 0xfffd
#define CATEGORY_KEY(domain_index, category) ((uint64_t)(domain_index) << 32 | (category))

const char *gs_nvtx_from_wide(const wchar_t *wide, struct gs_nvtx_text *text)
{
    static const uint8_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t length = 0;
    for (; wide && *wide; wide++) {
        uint32_t code = (uint32_t)*wide;
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            code = REPLACEMENT_CHARACTER;
        unsigned following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        if (length + following >= GS_TEXT_MAX_BYTES)
            break;
        text->bytes[length++] = (char)(lead_bits[following] | code >> (6 * following));
        while (following-- > 0)
            text->bytes[length++] = (char)(0x80 | (code >> (6 * following) & 0x3f));
    }
    text->bytes[length] = '\0';
    return text->bytes;
}

static const char *read_name(const struct gs_nvtx_attributes *attributes, struct gs_nvtx_text *text)
{
    switch (attributes->message_type) {
    case GS_NVTX_MESSAGE_ASCII:
    case GS_NVTX_MESSAGE_REGISTERED: /* our handle is the text */
        return attributes->message;
    case GS_NVTX_MESSAGE_WIDE:
        return gs_nvtx_from_wide(attributes->message, text);
    default:
        return NULL;
    }
}

/* The result has no name if there is no payload, or a structured one of NVTX's extension. */
static struct gs_arg payload_arg(const struct gs_nvtx_attributes *attributes)
{
    switch (attributes->payload_type) {
    case GS_NVTX_PAYLOAD_UINT64:
        return GS_UINT_ARG("payload", attributes->payload.as_uint64);
    case GS_NVTX_PAYLOAD_INT64:
        return GS_INT_ARG("payload", attributes->payload.as_int64);
    case GS_NVTX_PAYLOAD_DOUBLE:
        return GS_DOUBLE_ARG("payload", attributes->payload.as_double);
    case GS_NVTX_PAYLOAD_UINT32:
        return GS_UINT_ARG("payload", attributes->payload.as_uint32);
    case GS_NVTX_PAYLOAD_INT32:
        return GS_INT_ARG("payload", attributes->payload.as_int32);
    case GS_NVTX_PAYLOAD_FLOAT:
        return GS_DOUBLE_ARG("payload", attributes->payload.as_float);
    default:
        return (struct gs_arg){0};
    }
}

void gs_nvtx_message_name_category(uint32_t domain_index, uint32_t category, const char *name)
{
    const char *interned = gs_intern_text(name);
    if (interned != gs_intern_cache_get(CATEGORY_KEY(domain_index, category)))
        gs_intern_cache_put(CATEGORY_KEY(domain_index, category), interned);
}

static struct gs_arg category_arg(uint32_t domain_index, uint32_t category)
{
    const char *name = gs_intern_cache_get(CATEGORY_KEY(domain_index, category));
    return name ? GS_TEXT_ARG("category", name) : GS_UINT_ARG("category", category);
}

static struct gs_arg color_arg(uint32_t argb, char text[sizeof "#rrggbb"])
{
    char *at = text;
    *at++ = '#';
    for (int shift = 20; shift >= 0; shift -= 4)
        *at++ = "0123456789abcdef"[argb >> shift & 0xf];
    *at = '\0';
    return GS_TEXT_ARG("color", text);
}

/* Every version of the attributes has this layout, so a program that forgot to set their version
 * and size is understood too. */
void gs_nvtx_message_read(struct gs_nvtx_message *message, uint32_t domain_index,
                          const struct gs_nvtx_attributes *attributes)
{
    static const struct gs_nvtx_attributes none;
    if (!attributes)
        attributes = &none;
    const char *name = read_name(attributes, &message->converted);
    message->name = name && *name ? name : "(unnamed)";

    struct gs_arg *arg = message->args;
    *arg = payload_arg(attributes);
    arg += arg->name != NULL;
    if (attributes->category != 0)
        *arg++ = category_arg(domain_index, attributes->category);
    if (attributes->color_type == GS_NVTX_COLOR_ARGB)
        *arg++ = color_arg(attributes->color, message->color);
    message->arg_count = (size_t)(arg - message->args);
}
