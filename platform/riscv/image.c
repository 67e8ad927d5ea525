#include "platform/riscv/image.h"

#include "platform/riscv/memory_map.h"
#include "platform/riscv/options.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>

static Elf *elf;

static void load_segment(const char *path, const GElf_Phdr *segment, uint8_t *ram)
{
    size_t file_bytes;
    const char *file = elf_rawfile(elf, &file_bytes);

    if (segment->p_paddr < VB_MAP_RAM ||
        segment->p_paddr + segment->p_memsz > (uint64_t)VB_MAP_RAM + VB_MAP_RAM_BYTES)
        vb_platform_refuse(
            "%s has %" PRIu64 " bytes at 0x%" PRIx64 ", outside the RAM of %u MiB at 0x%x", path,
            segment->p_memsz, segment->p_paddr, VB_MAP_RAM_BYTES >> 20, VB_MAP_RAM);
    if (segment->p_filesz > segment->p_memsz || segment->p_offset + segment->p_filesz > file_bytes)
        vb_platform_refuse("%s is cut short or damaged", path);
    memcpy(ram + (segment->p_paddr - VB_MAP_RAM), file + segment->p_offset, segment->p_filesz);
}

uint32_t vb_image_load(const char *path, uint8_t *ram)
{
    int file = open(path, O_RDONLY);
    GElf_Ehdr header;

    if (file < 0)
        vb_platform_refuse("cannot open %s: %s", path, strerror(errno));
    elf_version(EV_CURRENT);
    elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (!gelf_getehdr(elf, &header))
        vb_platform_refuse("%s is not an ELF file", path);
    if (header.e_machine != EM_RISCV || gelf_getclass(elf) != ELFCLASS32 ||
        header.e_type != ET_EXEC)
        vb_platform_refuse("%s is not a linked program for 32-bit RISC-V", path);

    for (int index = 0; index < header.e_phnum; index++) {
        GElf_Phdr segment;

        if (!gelf_getphdr(elf, index, &segment))
            vb_platform_refuse("%s is cut short or damaged", path);
        if (segment.p_type == PT_LOAD && segment.p_memsz > 0)
            load_segment(path, &segment, ram);
    }
    return (uint32_t)header.e_entry;
}

struct place {
    const char *name;
    uint64_t start;
};

/* Assembly gives its labels no size, so such a one reaches as far as the next symbol. */
static void search_symbols(Elf_Scn *section, size_t names, uint32_t address, struct place *best)
{
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;

    for (int index = 0; gelf_getsym(symbols, index, &symbol); index++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        uint64_t reach = symbol.st_size ? symbol.st_size : VB_MAP_RAM_BYTES;
        bool is_users = name && !strchr(".$", name[0]) && symbol.st_shndx != SHN_ABS;

        if (is_users && address - symbol.st_value < reach && symbol.st_value >= best->start)
            *best = (struct place){name, symbol.st_value};
    }
}

void vb_image_print_place(FILE *out, uint32_t address)
{
    struct place best = {0};
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            search_symbols(section, header.sh_link, address, &best);
    fprintf(out, "0x%08" PRIx32, address);
    if (best.name)
        fprintf(out, " <%s+0x%" PRIx64 ">", best.name, address - best.start);
}
