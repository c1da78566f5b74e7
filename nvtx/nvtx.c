/* Receives a program's NVTX calls, as a tool that fills in NVTX's tables of functions. Those that
 * we leave out, such as the naming of CUDA's objects, go on doing what they do when no tool
 * listens. */
#include <limits.h>

#include "base/intern.h"
#include "base/text.h"
#include "model/nvtx_abi.h"
#include "writer/front_end/front_end.h"

/* Later domains share one. */
#define MAX_DOMAINS 256
/* Ranges past these limits are counted as lost. */
#define MAX_OPEN_RANGES 16384
#define MAX_DEPTH 1024

#define TEXT_SIZE (GS_TEXT_MAX_BYTES + 1)
#define REPLACEMENT_CHARACTER 0xfffd
/* Each domain numbers its own categories. */
#define CATEGORY_KEY(domain, category) ((uint64_t)(domain)->index << 32 | (category))
#define MESSAGE(type, text) \
    (&(struct gs_nvtx_attributes){.message_type = (type), .message = (text)})

const struct gs_front_end gs_front_end = {
    .api = GS_API_NVTX, .name = "NVTX", .find_writer = gs_linked_writer};

/* A domain keeps one library's ranges and categories apart from another's. Its address is the
 * program's handle, and it is never freed. */
struct domain {
    const char *name; /* NULL for the default domain */
    uint32_t index;
    bool is_ours; /* it has the zones that we forwarded, and have recorded already */
    _Atomic(const struct gs_track *) track; /* for its start/end ranges */
};

enum {
    DEFAULT_DOMAIN,
    OWN_DOMAIN,
    OVERFLOW_DOMAIN,
    FIRST_FREE_DOMAIN,
};

static struct domain domains[FIRST_FREE_DOMAIN + MAX_DOMAINS] = {
    [OWN_DOMAIN] = {.name = GS_NVTX_OWN_DOMAIN, .index = OWN_DOMAIN, .is_ours = true},
    [OVERFLOW_DOMAIN] = {.name = "(other domains)", .index = OVERFLOW_DOMAIN},
};
static uint32_t domain_count = FIRST_FREE_DOMAIN;
static struct gs_mutex lock = GS_MUTEX_INIT;

GS_IN_FORKED_CHILD(forget_tracks)
{
    gs_mutex_init(&lock);
    for (uint32_t i = 0; i < domain_count; i++)
        domains[i].track = NULL;
}

/* Equal names give the same domain, in every binary of the process. */
static struct domain *domain_create_a(const char *name)
{
    if (!name || !*name)
        return &domains[DEFAULT_DOMAIN];
    if (strcmp(name, GS_NVTX_OWN_DOMAIN) == 0)
        return &domains[OWN_DOMAIN];
    const char *interned = gs_intern_text(name);
    GS_LOCK_GUARD(&lock);
    for (uint32_t i = FIRST_FREE_DOMAIN; i < domain_count; i++) {
        if (domains[i].name == interned)
            return &domains[i];
    }
    if (!interned || domain_count == GS_COUNT_OF(domains)) {
        GS_WARN_ONCE("no room for another NVTX domain; later ones share one");
        return &domains[OVERFLOW_DOMAIN];
    }
    domains[domain_count].name = interned;
    domains[domain_count].index = domain_count;
    return &domains[domain_count++];
}

static struct domain *domain_of(struct domain *handle)
{
    return handle ? handle : &domains[DEFAULT_DOMAIN];
}

/* An event's name and arguments. It borrows from NVTX's attributes and points into itself. */
struct message {
    const char *name;
    struct gs_arg args[4]; /* payload, category, color, and room for one more */
    size_t arg_count;
    char color[sizeof "#rrggbb"];
    char converted[TEXT_SIZE];
};

/* Converts to UTF-8 whatever the locale, cut to fit. NULL is the empty text. */
static const char *from_wide(const wchar_t *wide, char text[TEXT_SIZE])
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
        text[length++] = (char)(lead_bits[following] | code >> (6 * following));
        while (following-- > 0)
            text[length++] = (char)(0x80 | (code >> (6 * following) & 0x3f));
    }
    text[length] = '\0';
    return text;
}

#define UTF8(wide) from_wide(wide, (char[TEXT_SIZE]){""})

static const char *read_name(const struct gs_nvtx_attributes *attributes, char text[TEXT_SIZE])
{
    switch (attributes->message_type) {
    case GS_NVTX_MESSAGE_ASCII:
    case GS_NVTX_MESSAGE_REGISTERED: /* our handle is the text */
        return attributes->message;
    case GS_NVTX_MESSAGE_WIDE:
        return from_wide(attributes->message, text);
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

static void domain_name_category_a(struct domain *handle, uint32_t category, const char *name)
{
    const struct domain *domain = domain_of(handle);
    const char *interned = gs_intern_text(name);
    if (interned != gs_intern_cache_get(CATEGORY_KEY(domain, category)))
        gs_intern_cache_put(CATEGORY_KEY(domain, category), interned);
}

static struct gs_arg category_arg(const struct domain *domain, uint32_t category)
{
    const char *name = gs_intern_cache_get(CATEGORY_KEY(domain, category));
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
static void read_message(struct message *message, const struct domain *domain,
                         const struct gs_nvtx_attributes *attributes)
{
    static const struct gs_nvtx_attributes none;
    if (!attributes)
        attributes = &none;
    const char *name = read_name(attributes, message->converted);
    message->name = name && *name ? name : "(unnamed)";

    struct gs_arg *arg = message->args;
    *arg = payload_arg(attributes);
    arg += arg->name != NULL;
    if (attributes->category != 0)
        *arg++ = category_arg(domain, attributes->category);
    if (attributes->color_type == GS_NVTX_COLOR_ARGB)
        *arg++ = color_arg(attributes->color, message->color);
    message->arg_count = (size_t)(arg - message->args);
}

static void count_loss(enum gs_loss loss)
{
    struct gs_trace *trace = gs_session_trace();
    if (trace)
        gs_count_loss(trace, loss, 1);
}

static void domain_mark(struct domain *handle, const struct gs_nvtx_attributes *attributes)
{
    struct domain *domain = domain_of(handle);
    struct gs_trace *trace = domain->is_ours ? NULL : gs_session_trace();
    if (!trace)
        return;
    struct message message;
    read_message(&message, domain, attributes);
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

/* Half of the slots for start/end ranges stay vacant, so that a vacant one is soon found. */
#define SLOT_COUNT (UINT64_C(2) * MAX_OPEN_RANGES)
#define VACANT 0
/* This is the id of a range that is not recorded, and of a slot that is being filled or emptied. */
#define NO_RANGE UINT64_MAX

/* An end has only the id, and must repeat the name. */
struct range {
    struct gs_trace *trace; /* in a forked child, the parent's ignores the end */
    const struct gs_track *track;
    char *name;
};

/* A range is in slot id % SLOT_COUNT: ids whose slot is taken are skipped. */
static struct slot {
    _Atomic uint64_t id;
    struct range range;
} range_slots[SLOT_COUNT];

static _Atomic uint64_t last_id;
static atomic_uint open_count;

static uint64_t add_range(struct range range)
{
    for (;;) {
        uint64_t id = ++last_id;
        struct slot *slot = &range_slots[id % SLOT_COUNT];
        if (atomic_compare_exchange_strong(&slot->id, &(uint64_t){VACANT}, NO_RANGE)) {
            slot->range = range;
            slot->id = id;
            return id;
        }
    }
}

static bool take_range(uint64_t id, struct range *range)
{
    struct slot *slot = &range_slots[id % SLOT_COUNT];
    if (id == VACANT || !atomic_compare_exchange_strong(&slot->id, &id, NO_RANGE))
        return false;
    *range = slot->range;
    slot->id = VACANT;
    return true;
}

static void write_range_event(enum gs_event_kind kind, uint64_t id, const struct range *range,
                              const struct gs_arg *args, size_t arg_count)
{
    gs_writer->write_marker_nonblocking(range->trace,
                                        &(struct gs_event){.kind = kind,
                                                           .category = GS_CATEGORY_CPU_ZONE,
                                                           .track = range->track,
                                                           .name = range->name,
                                                           .async_id = id,
                                                           .args = args,
                                                           .arg_count = arg_count});
}

/* These ranges may overlap, and may end on another thread. */
static uint64_t domain_start(struct domain *handle, const struct gs_nvtx_attributes *attributes)
{
    GS_KEEP_ERRNO;
    struct domain *domain = domain_of(handle);
    struct gs_trace *trace = domain->is_ours ? NULL : gs_session_trace();
    if (!trace)
        return NO_RANGE;
    struct message message;
    read_message(&message, domain, attributes);
    bool has_room = open_count++ < MAX_OPEN_RANGES;
    char *name = has_room ? strndup(message.name, GS_TEXT_MAX_BYTES) : NULL;
    if (!name) {
        open_count--;
        count_loss(has_room ? GS_LOSS_NO_MEMORY : GS_LOSS_INVALID);
        return NO_RANGE;
    }
    const char *track_name = domain->name ? domain->name : "NVTX";
    if (!domain->track)
        domain->track =
            gs_writer->track(trace, &(struct gs_track){.kind = GS_TRACK_OTHER, .name = track_name});
    struct range range = {trace, domain->track, name};
    uint64_t id = add_range(range);
    write_range_event(GS_EVENT_ASYNC_BEGIN, id, &range, message.args, message.arg_count);
    return id;
}

static void end(uint64_t id)
{
    GS_KEEP_ERRNO;
    struct range range;
    if (id == NO_RANGE)
        return;
    if (!take_range(id, &range)) {
        count_loss(GS_LOSS_INVALID);
        return;
    }
    write_range_event(GS_EVENT_ASYNC_END, id, &range, NULL, 0);
    free(range.name);
    open_count--;
}

/* A thread's push/pop ranges in one domain. */
struct stack {
    GS_ARRAY(uint64_t) zones;
    size_t unrecorded; /* ranges above those, for which there was no room */
};

/* It is indexed by domain. */
typedef GS_ARRAY(struct stack) thread_stacks;

static struct gs_thread_key stacks_key;

/* The writer ends the zones that a thread leaves open. */
static void free_stacks(void *value)
{
    thread_stacks *stacks = value;
    GS_ARRAY_FOR_EACH (stack, stacks)
        GS_ARRAY_FINISH(&stack->zones);
    GS_ARRAY_FINISH(stacks);
    free(stacks);
}

__attribute__((constructor)) static void create_key(void)
{
    gs_thread_key_init(&stacks_key, free_stacks);
}

/* Returns NULL, and counts a loss, if memory ran out. */
static struct stack *stack_of(const struct domain *domain)
{
    thread_stacks *stacks = gs_thread_key_get(&stacks_key);
    if (!stacks && (stacks = calloc(1, sizeof *stacks)) &&
        !gs_thread_key_set(&stacks_key, stacks)) {
        free(stacks);
        stacks = NULL;
    }
    while (stacks && stacks->count <= domain->index && GS_ARRAY_RESERVE(stacks, 1))
        stacks->items[stacks->count++] = (struct stack){0};
    if (stacks && domain->index < stacks->count)
        return &stacks->items[domain->index];
    count_loss(GS_LOSS_NO_MEMORY);
    return NULL;
}

static int depth(const struct stack *stack)
{
    size_t count = stack->zones.count + stack->unrecorded;
    return count < INT_MAX ? (int)count : INT_MAX;
}

/* This and the next return the range's level, from 0, or -1 on failure. */
static int domain_push(struct domain *handle, const struct gs_nvtx_attributes *attributes)
{
    GS_KEEP_ERRNO;
    const struct domain *domain = domain_of(handle);
    struct stack *stack = stack_of(domain);
    if (!stack)
        return -1;
    int level = depth(stack);
    if (domain->is_ours) {
        stack->unrecorded++;
    } else if (level >= MAX_DEPTH || stack->unrecorded || !GS_ARRAY_RESERVE(&stack->zones, 1)) {
        stack->unrecorded++;
        count_loss(level >= MAX_DEPTH ? GS_LOSS_INVALID : GS_LOSS_NO_MEMORY);
    } else {
        struct message message;
        read_message(&message, domain, attributes);
        struct gs_trace *trace = gs_session_trace();
        stack->zones.items[stack->zones.count++] =
            trace ? gs_writer->begin_zone(trace, domain->name, message.name, message.args,
                                          message.arg_count)
                  : 0;
    }
    return level;
}

static int domain_pop(struct domain *handle)
{
    GS_KEEP_ERRNO;
    const struct domain *domain = domain_of(handle);
    struct stack *stack = stack_of(domain);
    if (!stack)
        return -1;
    if (depth(stack) == 0) {
        if (!domain->is_ours)
            count_loss(GS_LOSS_INVALID);
        return -1;
    }
    if (stack->unrecorded)
        stack->unrecorded--;
    else
        gs_writer->end_zone(stack->zones.items[--stack->zones.count]);
    return depth(stack);
}

static void domain_end(struct domain *handle, uint64_t id)
{
    (void)handle;
    end(id);
}

static const void *domain_register_a(struct domain *handle, const char *text)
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
#define DEFINE_FORMS(verb, result_type, return_keyword)                           \
    static result_type verb##_ex(const struct gs_nvtx_attributes *attributes)     \
    {                                                                             \
        return_keyword domain_##verb(NULL, attributes);                           \
    }                                                                             \
    static result_type verb##_a(const char *name)                                 \
    {                                                                             \
        return_keyword domain_##verb(NULL, MESSAGE(GS_NVTX_MESSAGE_ASCII, name)); \
    }                                                                             \
    static result_type verb##_w(const wchar_t *name)                              \
    {                                                                             \
        return_keyword domain_##verb(NULL, MESSAGE(GS_NVTX_MESSAGE_WIDE, name));  \
    }

DEFINE_FORMS(mark, void, )
DEFINE_FORMS(start, uint64_t, return )
DEFINE_FORMS(push, int, return )

static int pop(void)
{
    return domain_pop(NULL);
}

static void domain_name_category_w(struct domain *handle, uint32_t category, const wchar_t *name)
{
    domain_name_category_a(handle, category, UTF8(name));
}

static void name_category_a(uint32_t category, const char *name)
{
    domain_name_category_a(NULL, category, name);
}

static void name_category_w(uint32_t category, const wchar_t *name)
{
    domain_name_category_w(NULL, category, name);
}

static const void *domain_register_w(struct domain *handle, const wchar_t *name)
{
    return domain_register_a(handle, UTF8(name));
}

static struct domain *domain_create_w(const wchar_t *name)
{
    return domain_create_a(UTF8(name));
}

static void name_thread_w(uint32_t tid, const wchar_t *name)
{
    name_thread_a(tid, UTF8(name));
}

#define SLOT(slot, function) [GS_NVTX_##slot] = (gs_nvtx_function)(function)
#define A_AND_W(slot, function) SLOT(slot##_A, function##_a), SLOT(slot##_W, function##_w)

static const gs_nvtx_function core_functions[GS_NVTX_MAX_SLOTS] = {
    SLOT(MARK_EX, mark_ex),
    A_AND_W(MARK, mark),
    SLOT(START_EX, start_ex),
    A_AND_W(START, start),
    SLOT(END, end),
    SLOT(PUSH_EX, push_ex),
    A_AND_W(PUSH, push),
    SLOT(POP, pop),
    A_AND_W(NAME_CATEGORY, name_category),
    A_AND_W(NAME_THREAD, name_thread),
};

static const gs_nvtx_function core2_functions[GS_NVTX_MAX_SLOTS] = {
    SLOT(DOMAIN_MARK, domain_mark),
    SLOT(DOMAIN_START, domain_start),
    SLOT(DOMAIN_END, domain_end),
    SLOT(DOMAIN_PUSH, domain_push),
    SLOT(DOMAIN_POP, domain_pop),
    A_AND_W(DOMAIN_NAME_CATEGORY, domain_name_category),
    A_AND_W(DOMAIN_REGISTER, domain_register),
    A_AND_W(DOMAIN_CREATE, domain_create),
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
