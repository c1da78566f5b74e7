/* Fills in NVTX's tables of functions. Those that we leave out, such as the naming of CUDA's
 * objects, go on doing what they do when no tool listens. */
#include "base/intern.h"
#include "nvtx/message.h"
#include "nvtx/ranges.h"
#include "writer/front_end/front_end.h"

const struct gs_front_end gs_front_end = {
    .api = GS_API_NVTX, .name = "NVTX", .find_writer = gs_linked_writer};

#define MESSAGE(type, text) \
    (&(struct gs_nvtx_attributes){.message_type = (type), .message = (text)})

static void domain_end(struct gs_nvtx_domain *handle, uint64_t id)
{
    (void)handle;
    gs_nvtx_end(id);
}

static const void *domain_register_a(struct gs_nvtx_domain *handle, const char *text)
{
    (void)handle;
    const char *interned = gs_intern_text(text);
    return interned ? interned : "";
}

static void name_thread_a(uint32_t tid, const char *name)
{
    struct gs_trace *trace = name && *name ? gs_session_trace() : NULL;
    /* Many programs pass their thread handle in place of the kernel's id. */
    if (tid == (uint32_t)gs_thread_handle())
        tid = gs_thread_id();
    if (trace)
        gs_writer->name_thread(trace, tid, name);
}

/* Defines the forms of a function for the default domain: with attributes, a text or a wide one. */
#define DEFINE_FORMS(verb, result_type, return_keyword)                            \
    static result_type verb##_ex(const struct gs_nvtx_attributes *attributes)      \
    {                                                                              \
        return_keyword gs_nvtx_##verb(NULL, attributes);                           \
    }                                                                              \
    static result_type verb##_a(const char *name)                                  \
    {                                                                              \
        return_keyword gs_nvtx_##verb(NULL, MESSAGE(GS_NVTX_MESSAGE_ASCII, name)); \
    }                                                                              \
    static result_type verb##_w(const wchar_t *name)                               \
    {                                                                              \
        return_keyword gs_nvtx_##verb(NULL, MESSAGE(GS_NVTX_MESSAGE_WIDE, name));  \
    }

DEFINE_FORMS(mark, void, )
DEFINE_FORMS(start, uint64_t, return )
DEFINE_FORMS(push, int, return )

static int pop(void)
{
    return gs_nvtx_pop(NULL);
}

static void domain_name_category_w(struct gs_nvtx_domain *handle, uint32_t category,
                                   const wchar_t *name)
{
    struct gs_nvtx_text text;
    gs_nvtx_name_category(handle, category, gs_nvtx_from_wide(name, &text));
}

static void name_category_a(uint32_t category, const char *name)
{
    gs_nvtx_name_category(NULL, category, name);
}

static void name_category_w(uint32_t category, const wchar_t *name)
{
    domain_name_category_w(NULL, category, name);
}

static const void *domain_register_w(struct gs_nvtx_domain *handle, const wchar_t *name)
{
    struct gs_nvtx_text text;
    return domain_register_a(handle, gs_nvtx_from_wide(name, &text));
}

static struct gs_nvtx_domain *domain_create_w(const wchar_t *name)
{
    struct gs_nvtx_text text;
    return gs_nvtx_create_domain(gs_nvtx_from_wide(name, &text));
}

static void name_thread_w(uint32_t tid, const wchar_t *name)
{
    struct gs_nvtx_text text;
    name_thread_a(tid, gs_nvtx_from_wide(name, &text));
}

static const gs_nvtx_function core_functions[GS_NVTX_MAX_SLOTS] = {
    [GS_NVTX_MARK_EX] = (gs_nvtx_function)mark_ex,
    [GS_NVTX_MARK_A] = (gs_nvtx_function)mark_a,
    [GS_NVTX_MARK_W] = (gs_nvtx_function)mark_w,
    [GS_NVTX_START_EX] = (gs_nvtx_function)start_ex,
    [GS_NVTX_START_A] = (gs_nvtx_function)start_a,
    [GS_NVTX_START_W] = (gs_nvtx_function)start_w,
    [GS_NVTX_END] = (gs_nvtx_function)gs_nvtx_end,
    [GS_NVTX_PUSH_EX] = (gs_nvtx_function)push_ex,
    [GS_NVTX_PUSH_A] = (gs_nvtx_function)push_a,
    [GS_NVTX_PUSH_W] = (gs_nvtx_function)push_w,
    [GS_NVTX_POP] = (gs_nvtx_function)pop,
    [GS_NVTX_NAME_CATEGORY_A] = (gs_nvtx_function)name_category_a,
    [GS_NVTX_NAME_CATEGORY_W] = (gs_nvtx_function)name_category_w,
    [GS_NVTX_NAME_THREAD_A] = (gs_nvtx_function)name_thread_a,
    [GS_NVTX_NAME_THREAD_W] = (gs_nvtx_function)name_thread_w,
};

static const gs_nvtx_function core2_functions[GS_NVTX_MAX_SLOTS] = {
    [GS_NVTX_DOMAIN_MARK] = (gs_nvtx_function)gs_nvtx_mark,
    [GS_NVTX_DOMAIN_START] = (gs_nvtx_function)gs_nvtx_start,
    [GS_NVTX_DOMAIN_END] = (gs_nvtx_function)domain_end,
    [GS_NVTX_DOMAIN_PUSH] = (gs_nvtx_function)gs_nvtx_push,
    [GS_NVTX_DOMAIN_POP] = (gs_nvtx_function)gs_nvtx_pop,
    [GS_NVTX_DOMAIN_NAME_CATEGORY_A] = (gs_nvtx_function)gs_nvtx_name_category,
    [GS_NVTX_DOMAIN_NAME_CATEGORY_W] = (gs_nvtx_function)domain_name_category_w,
    [GS_NVTX_DOMAIN_REGISTER_A] = (gs_nvtx_function)domain_register_a,
    [GS_NVTX_DOMAIN_REGISTER_W] = (gs_nvtx_function)domain_register_w,
    [GS_NVTX_DOMAIN_CREATE_A] = (gs_nvtx_function)gs_nvtx_create_domain,
    [GS_NVTX_DOMAIN_CREATE_W] = (gs_nvtx_function)domain_create_w,
};

static bool fill(const struct gs_nvtx_callbacks *callbacks, enum gs_nvtx_module module,
                 const gs_nvtx_function *functions)
{
    gs_nvtx_function **slots = NULL;
    unsigned count = 0;
    if (!callbacks->get_module(module, &slots, &count) || !slots)
        return false;
    for (unsigned i = 0; i < count && i < GS_NVTX_MAX_SLOTS; i++) {
        if (functions[i] && slots[i])
            *slots[i] = functions[i];
    }
    return true;
}

__attribute__((visibility("default"))) gs_nvtx_initialize InitializeInjectionNvtx2;

/* Each binary of the process that uses NVTX calls this once. It opens no file: many libraries set
 * NVTX up and never use it. */
int InitializeInjectionNvtx2(gs_nvtx_get_export *get_export)
{
    GS_KEEP_ERRNO;
    const struct gs_nvtx_callbacks *callbacks = get_export(GS_NVTX_EXPORT_CALLBACKS);
    if (!callbacks || !gs_session_is_allowed() || !gs_session_connect() ||
        !fill(callbacks, GS_NVTX_CORE, core_functions))
        return 0;
    fill(callbacks, GS_NVTX_CORE2, core2_functions);
    const struct gs_nvtx_version *version = get_export(GS_NVTX_EXPORT_VERSION);
    if (version && version->set_tool_version)
        version->set_tool_version(GS_NVTX_VERSION);
    return 1;
}
