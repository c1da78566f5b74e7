/* NVTX's functions. Those that we leave out, such as the naming of CUDA's objects, go on doing what
 * they do when no tool listens. */
#include "base/intern.h"
#include "nvtx/ranges.h"
#include "nvtx/session.h"
#include "nvtx/stacks.h"

const struct gs_front_end gs_front_end = {
    .api = GS_API_NVTX, .name = "NVTX", .find_writer = gs_linked_writer};

#define ASCII(text) \
    (&(struct gs_nvtx_attributes){.message_type = GS_NVTX_MESSAGE_ASCII, .message = (text)})
#define WIDE(text) \
    (&(struct gs_nvtx_attributes){.message_type = GS_NVTX_MESSAGE_WIDE, .message = (text)})

static void domain_mark(void *handle, const struct gs_nvtx_attributes *attributes)
{
    struct gs_nvtx_domain *domain = gs_nvtx_domain_of(handle);
    struct gs_nvtx_message message;
    gs_nvtx_message_read(&message, domain, attributes);
    struct gs_trace *trace = domain->is_ours ? NULL : gs_session_trace();
    if (!trace)
        return;
    if (domain->name)
        message.args[message.arg_count++] = GS_TEXT_ARG("domain", domain->name);
    gs_writer->write_marker_nonblocking(trace,
                                        &(struct gs_event){.kind = GS_EVENT_INSTANT,
                                                           .category = GS_CATEGORY_CPU_ZONE,
                                                           .track = gs_writer->thread_track(trace),
                                                           .name = message.name,
                                                           .args = message.args,
                                                           .arg_count = message.arg_count});
}

static uint64_t domain_start(void *handle, const struct gs_nvtx_attributes *attributes)
{
    GS_KEEP_ERRNO;
    struct gs_nvtx_domain *domain = gs_nvtx_domain_of(handle);
    struct gs_nvtx_message message;
    gs_nvtx_message_read(&message, domain, attributes);
    return gs_nvtx_start(domain, &message);
}

static int domain_push(void *handle, const struct gs_nvtx_attributes *attributes)
{
    GS_KEEP_ERRNO;
    struct gs_nvtx_domain *domain = gs_nvtx_domain_of(handle);
    struct gs_nvtx_message message;
    gs_nvtx_message_read(&message, domain, attributes);
    return gs_nvtx_push(domain, &message);
}

static int domain_pop(void *handle)
{
    GS_KEEP_ERRNO;
    return gs_nvtx_pop(gs_nvtx_domain_of(handle));
}

static void end(uint64_t id)
{
    GS_KEEP_ERRNO;
    gs_nvtx_end(id);
}

static void domain_end(void *handle, uint64_t id)
{
    (void)handle;
    end(id);
}

static void domain_name_category_a(void *handle, uint32_t category, const char *name)
{
    gs_nvtx_name_category(gs_nvtx_domain_of(handle), category, name);
}

static const void *domain_register_a(void *handle, const char *text)
{
    (void)handle;
    const char *kept = gs_intern_text(text);
    return kept ? kept : "";
}

static void *domain_create_a(const char *name)
{
    return gs_nvtx_domain_named(name);
}

static void name_thread_a(uint32_t tid, const char *name)
{
    struct gs_trace *trace = name && *name ? gs_session_trace() : NULL;
    /* Many programs pass this in place of the kernel's id. */
    if (tid == (uint32_t)gs_thread_handle())
        tid = gs_thread_id();
    if (trace)
        gs_writer->name_thread(trace, tid, name);
}

/* The rest are other spellings of those. */

static void mark_ex(const struct gs_nvtx_attributes *attributes)
{
    domain_mark(NULL, attributes);
}

static void mark_a(const char *name)
{
    domain_mark(NULL, ASCII(name));
}

static void mark_w(const wchar_t *name)
{
    domain_mark(NULL, WIDE(name));
}

static uint64_t start_ex(const struct gs_nvtx_attributes *attributes)
{
    return domain_start(NULL, attributes);
}

static uint64_t start_a(const char *name)
{
    return domain_start(NULL, ASCII(name));
}

static uint64_t start_w(const wchar_t *name)
{
    return domain_start(NULL, WIDE(name));
}

static int push_ex(const struct gs_nvtx_attributes *attributes)
{
    return domain_push(NULL, attributes);
}

static int push_a(const char *name)
{
    return domain_push(NULL, ASCII(name));
}

static int push_w(const wchar_t *name)
{
    return domain_push(NULL, WIDE(name));
}

static int pop(void)
{
    return domain_pop(NULL);
}

static void domain_name_category_w(void *handle, uint32_t category, const wchar_t *name)
{
    struct gs_nvtx_text text;
    domain_name_category_a(handle, category, gs_nvtx_from_wide(name, &text));
}

static void name_category_a(uint32_t category, const char *name)
{
    domain_name_category_a(NULL, category, name);
}

static void name_category_w(uint32_t category, const wchar_t *name)
{
    domain_name_category_w(NULL, category, name);
}

static const void *domain_register_w(void *handle, const wchar_t *name)
{
    struct gs_nvtx_text text;
    return domain_register_a(handle, gs_nvtx_from_wide(name, &text));
}

static void *domain_create_w(const wchar_t *name)
{
    struct gs_nvtx_text text;
    return domain_create_a(gs_nvtx_from_wide(name, &text));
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
    [GS_NVTX_END] = (gs_nvtx_function)end,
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
    [GS_NVTX_DOMAIN_MARK] = (gs_nvtx_function)domain_mark,
    [GS_NVTX_DOMAIN_START] = (gs_nvtx_function)domain_start,
    [GS_NVTX_DOMAIN_END] = (gs_nvtx_function)domain_end,
    [GS_NVTX_DOMAIN_PUSH] = (gs_nvtx_function)domain_push,
    [GS_NVTX_DOMAIN_POP] = (gs_nvtx_function)domain_pop,
    [GS_NVTX_DOMAIN_NAME_CATEGORY_A] = (gs_nvtx_function)domain_name_category_a,
    [GS_NVTX_DOMAIN_NAME_CATEGORY_W] = (gs_nvtx_function)domain_name_category_w,
    [GS_NVTX_DOMAIN_REGISTER_A] = (gs_nvtx_function)domain_register_a,
    [GS_NVTX_DOMAIN_REGISTER_W] = (gs_nvtx_function)domain_register_w,
    [GS_NVTX_DOMAIN_CREATE_A] = (gs_nvtx_function)domain_create_a,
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
