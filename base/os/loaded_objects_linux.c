#include "base/os/loaded_objects.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/os/system.h"

/* The loader's tables hold addresses as numbers. */
#define AT(type, address) ((type *)(address)) // NOLINT(performance-no-int-to-ptr)

struct gs_loaded_object {
    const struct dl_phdr_info *info;
};

struct visitor {
    bool (*visit)(const struct gs_loaded_object *object, void *context);
    void *context;
};

struct job {
    const char *library;
    const struct gs_redirect *redirects;
    size_t count;
    bool has_failed;
};

struct word {
    uintptr_t address;
    uintptr_t value;
    bool is_stored;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(gs_page_size() - 1);
}

/* As the loader left it. PROT_NONE if the address is not in this object. */
static int protection_at(const struct dl_phdr_info *object, uintptr_t address)
{
    int protection = PROT_NONE;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= page_of(start) && address < page_of(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

/* The page keeps its other rights meanwhile, since other threads may be using it. */
static bool store(const struct dl_phdr_info *object, uintptr_t address, uintptr_t value)
{
    int protection = protection_at(object, address);
    void *page = AT(void, page_of(address));
    if (protection == PROT_NONE || mprotect(page, 1, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(AT(uintptr_t, address), value, __ATOMIC_RELEASE);
    (void)mprotect(page, 1, protection);
    return true;
}

static int store_if_inside(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct word *word = argument;
    word->is_stored = store(object, word->address, word->value);
    return word->is_stored;
}

static bool redirect_symbol(const struct gs_redirect *redirect)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(AT(void, (uintptr_t)redirect->from), &info, (void **)&symbol, RTLD_DL_SYMENT) ||
        !symbol || strcmp(info.dli_sname, redirect->name) != 0)
        return false;
    struct word word = {(uintptr_t)&symbol->st_value,
                        symbol->st_value + (uintptr_t)redirect->to - (uintptr_t)redirect->from,
                        false};
    dl_iterate_phdr(store_if_inside, &word);
    return word.is_stored;
}

static const ElfW(Dyn) * dynamic_section(const struct dl_phdr_info *object)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return AT(ElfW(Dyn), object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = dynamic_section(object); entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* glibc has added the object's base, unless the section is read-only. */
static uintptr_t dynamic_address(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_value(object, tag);
    return address < object->dlpi_addr ? object->dlpi_addr + address : address;
}

static const char *find_name(const struct dl_phdr_info *object, ElfW(Sxword) tag,
                             const char *prefix)
{
    const char *names = AT(char, dynamic_address(object, DT_STRTAB));
    for (const ElfW(Dyn) *entry = dynamic_section(object); entry && entry->d_tag; entry++)
        if (entry->d_tag == tag && strncmp(names + entry->d_un.d_val, prefix, strlen(prefix)) == 0)
            return names + entry->d_un.d_val;
    return "";
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    const struct visitor *visitor = argument;
    return visitor->visit(&(struct gs_loaded_object){object}, visitor->context);
}

bool gs_visit_loaded_objects(bool (*visit)(const struct gs_loaded_object *object, void *context),
                             void *context)
{
    return dl_iterate_phdr(visit_object, &(struct visitor){visit, context});
}

const char *gs_loaded_object_path(const struct gs_loaded_object *object)
{
    return object->info->dlpi_name;
}

bool gs_loaded_object_holds(const struct gs_loaded_object *object, const void *address)
{
    return protection_at(object->info, (uintptr_t)address) != PROT_NONE;
}

const char *gs_loaded_object_soname(const struct gs_loaded_object *object, const char *prefix)
{
    return find_name(object->info, DT_SONAME, prefix);
}

const char *gs_loaded_object_needed(const struct gs_loaded_object *object, const char *prefix)
{
    return find_name(object->info, DT_NEEDED, prefix);
}

static void rebind(struct job *job, const struct dl_phdr_info *object, ElfW(Sxword) table_tag,
                   ElfW(Sxword) size_tag)
{
    const ElfW(Rela) *table = AT(ElfW(Rela), dynamic_address(object, table_tag));
    size_t count = dynamic_value(object, size_tag) / sizeof *table;
    for (size_t i = 0; i < count; i++) {
        uintptr_t slot = object->dlpi_addr + table[i].r_offset;
        if (ELF64_R_SYM((uint64_t)table[i].r_info) == 0 || slot % sizeof slot != 0)
            continue;
        for (size_t k = 0; k < job->count; k++) {
            const struct gs_redirect *redirect = &job->redirects[k];
            if (redirect->from && *AT(uintptr_t, slot) == (uintptr_t)redirect->from)
                job->has_failed |= !store(object, slot, (uintptr_t)redirect->to);
        }
    }
}

static int rebind_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct job *job = argument;
    if (*find_name(object, DT_NEEDED, job->library)) {
        rebind(job, object, DT_JMPREL, DT_PLTRELSZ);
        rebind(job, object, DT_RELA, DT_RELASZ);
    }
    return 0;
}

bool gs_redirect(const char *library, const struct gs_redirect *redirects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (redirects[i].from && !redirect_symbol(&redirects[i]))
            return false;
    /* This waits for a dlopen on another thread, whose pages must stay writable until it is done.
     * Any later one binds to the new symbols, and leaves us nothing to change. */
    Dl_info unused;
    (void)dladdr(library, &unused);
    struct job job = {library, redirects, count, false};
    dl_iterate_phdr(rebind_object, &job);
    return !job.has_failed;
}
