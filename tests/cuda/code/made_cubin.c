#include "tests/cuda/code/made_cubin.h"

#include <elf.h>
#include <stdio.h>

#include "base/bytes.h"
#include "tests/support/test.h"

struct gs_cubin gs_make_cubin(const char *name, const char *code, size_t function_count)
{
    size_t count = function_count + 2;
    Elf64_Shdr *sections = gs_test_alloc(count * sizeof *sections);
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = EM_CUDA,
                         .e_version = EV_CURRENT,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof *sections};
    struct gs_bytes file = {0};
    struct gs_bytes names = {0};
    gs_bytes_append(&file, &header, sizeof header);
    gs_bytes_append(&names, "", 1);
    for (size_t i = 0; i < function_count; i++) {
        sections[i + 1] = (Elf64_Shdr){.sh_name = names.count,
                                       .sh_type = SHT_PROGBITS,
                                       .sh_offset = file.count,
                                       .sh_size = strlen(code)};
        gs_bytes_append_text(&file, code);
        char number[24];
        snprintf(number, sizeof number, "%.0zu", i);
        gs_bytes_append_text(&names, ".text.");
        gs_bytes_append_text(&names, name);
        gs_bytes_append(&names, number, strlen(number) + 1);
    }
    sections[count - 1] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = file.count, .sh_size = names.count};
    gs_bytes_append(&file, names.items, names.count);
    gs_bytes_finish(&names);

    bool is_extended = count >= SHN_LORESERVE;
    if (is_extended)
        sections[0] = (Elf64_Shdr){.sh_size = count, .sh_link = count - 1};
    header.e_shnum = is_extended ? 0 : count;
    header.e_shstrndx = is_extended ? SHN_XINDEX : count - 1;
    header.e_shoff = file.count;
    gs_bytes_append(&file, sections, count * sizeof *sections);
    gs_test_defer(free, file.items);
    if (file.failed)
        gs_test_fail("out of memory");
    memcpy(file.items, &header, sizeof header);
    return (struct gs_cubin){(const char *)file.items, file.count};
}
