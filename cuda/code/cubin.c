#include "cuda/code/cubin.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>

#define CODE_PREFIX ".text."
#define CODE_PREFIX_LENGTH (sizeof CODE_PREFIX - 1)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cubins are little-endian");

struct elf {
    const char *bytes;
    size_t size;
    const char *sections;
    size_t section_count;
    const char *names; /* ends in a zero */
    size_t names_size;
};

static bool holds(const struct elf *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

static Elf64_Shdr section_at(const struct elf *elf, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, elf->sections + index * sizeof section, sizeof section);
    return section;
}

static bool find_tables(struct elf *elf)
{
    Elf64_Ehdr header;
    if (!holds(elf, 0, sizeof header))
        return false;
    memcpy(&header, elf->bytes, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_machine != EM_CUDA ||
        header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shoff == 0 ||
        !holds(elf, header.e_shoff, sizeof(Elf64_Shdr)))
        return false;
    elf->sections = elf->bytes + header.e_shoff;

    /* Numbers too large for the header are in the first section. */
    Elf64_Shdr first = section_at(elf, 0);
    elf->section_count = header.e_shnum ? header.e_shnum : first.sh_size;
    size_t names_index = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
    if (elf->section_count > (elf->size - header.e_shoff) / sizeof first ||
        names_index >= elf->section_count)
        return false;

    Elf64_Shdr names = section_at(elf, names_index);
    if (names.sh_type != SHT_STRTAB || names.sh_size == 0 ||
        !holds(elf, names.sh_offset, names.sh_size))
        return false;
    elf->names = elf->bytes + names.sh_offset;
    elf->names_size = names.sh_size;
    return elf->names[elf->names_size - 1] == '\0';
}

/* With no visitor, it only checks the sections. */
static bool walk(const struct elf *elf, gs_cubin_visitor *visit, void *user)
{
    uint64_t total = 0;
    for (size_t i = 1; i < elf->section_count; i++) {
        Elf64_Shdr section = section_at(elf, i);
        if (section.sh_name >= elf->names_size)
            return false;
        const char *name = elf->names + section.sh_name;
        if (section.sh_type != SHT_PROGBITS || section.sh_size == 0 ||
            strncmp(name, CODE_PREFIX, CODE_PREFIX_LENGTH) != 0)
            continue;
        if (!holds(elf, section.sh_offset, section.sh_size))
            return false;
        /* Sections that all overlap would take quadratic time to hash. */
        total += section.sh_size + strlen(name);
        if (total / 2 > elf->size)
            return false;
        if (visit)
            visit(user,
                  &(struct gs_cubin_function){name + CODE_PREFIX_LENGTH,
                                              elf->bytes + section.sh_offset, section.sh_size});
    }
    return true;
}

bool gs_cubin_read(const void *cubin, size_t size, gs_cubin_visitor *visit, void *user)
{
    struct elf elf = {.bytes = cubin, .size = size};
    return cubin && find_tables(&elf) && walk(&elf, NULL, NULL) && walk(&elf, visit, user);
}
