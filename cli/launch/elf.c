#include "cli/launch/elf.h"

#include <gelf.h>

/* These are far above what linkers write. They bound the work that a damaged file makes. */
enum {
    MAX_SEGMENTS = 64,
    MAX_ENTRIES = 1024,
};

/* This goes by segments, as the dynamic linker does, since a file need not have sections. */
static const char *string_at(Elf *elf, GElf_Addr address)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t offset = segment.p_offset + (address - segment.p_vaddr);
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return offset < size && memchr(bytes + offset, 0, size - offset) ? bytes + offset
                                                                             : NULL;
    }
    return NULL;
}

static bool get_entry(Elf_Data *entries, int index, GElf_Dyn *entry)
{
    return index < MAX_ENTRIES && gelf_getdyn(entries, index, entry) && entry->d_tag != DT_NULL;
}

bool gs_elf_links_read(struct gs_elf_links *links, const char *bytes, size_t size)
{
    *links = (struct gs_elf_links){0};
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)bytes, size);
    bool is_elf = gelf_getclass(elf) == (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
    Elf_Data *entries = NULL;
    GElf_Phdr segment;
    for (int i = 0; is_elf && i < MAX_SEGMENTS && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_DYNAMIC)
            entries =
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);

    GElf_Addr strings = 0;
    GElf_Dyn entry;
    for (int i = 0; get_entry(entries, i, &entry); i++)
        if (entry.d_tag == DT_STRTAB)
            strings = entry.d_un.d_ptr;
    for (int i = 0; get_entry(entries, i, &entry); i++) {
        const char *text = string_at(elf, strings + entry.d_un.d_val);
        if (entry.d_tag == DT_RPATH)
            links->rpath = text;
        else if (entry.d_tag == DT_RUNPATH)
            links->runpath = text;
        else if (entry.d_tag == DT_NEEDED && text)
            (void)GS_ARRAY_APPEND(&links->needed, text);
    }
    if (links->runpath)
        links->rpath = NULL;
    elf_end(elf);
    return is_elf;
}
