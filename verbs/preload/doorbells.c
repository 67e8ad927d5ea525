/*
 * Doorbell pages. Each maps an empty file, so that every store raises SIGBUS and can be decoded.
 * The page is never opened, not even for one step, so no thread's store can be missed.
 */
#include "verbs/preload/preload.h"
#include "verbs/protocol.h"

#include <Zydis/Zydis.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>

enum { MAX_PAGES = 4096 };

struct page {
    _Atomic uintptr_t address; /* 0 if the entry is free */
    _Atomic int device;
    _Atomic uint32_t start; /* 0, or VB_MAP_SECOND_PAGE */
};

/* Read by a signal handler, so it has no lock. */
static struct page pages[MAX_PAGES];
static atomic_uint pages_ever_used;

static bool remember_page(uintptr_t address, int device, uint32_t start)
{
    for (unsigned index = 0; index < MAX_PAGES; index++) {
        if (!atomic_compare_exchange_strong(&pages[index].address, &(uintptr_t){0}, address))
            continue;
        pages[index].device = device;
        pages[index].start = start;
        unsigned used = pages_ever_used;
        while (used <= index && !atomic_compare_exchange_weak(&pages_ever_used, &used, index + 1))
            continue;
        return true;
    }
    return false;
}

static void *map_page(void *hint, int protection, int flags, int device, uint32_t start)
{
    int empty = memfd_create("verbatim-doorbell", MFD_CLOEXEC);

    if (empty < 0)
        return MAP_FAILED;
    void *page = vb_libc()->next_mmap(hint, VB_HOST_PAGE_BYTES, protection, flags, empty, 0);

    close(empty);
    if (page == MAP_FAILED || remember_page((uintptr_t)page, device, start))
        return page;
    vb_libc()->next_munmap(page, VB_HOST_PAGE_BYTES);
    errno = ENOMEM;
    return MAP_FAILED;
}

VB_INTERPOSE(mmap);
VB_ALSO_AS(mmap64, mmap);
void *vb_mmap(void *hint, size_t length, int protection, int flags, int file, off_t offset)
{
    if ((flags & MAP_ANONYMOUS) || !vb_is_device(file))
        return vb_libc()->next_mmap(hint, length, protection, flags, file, offset);
    vb_note_provider(__builtin_return_address(0));
    if (length != VB_HOST_PAGE_BYTES || !(protection & PROT_WRITE)) {
        errno = EINVAL;
        return MAP_FAILED;
    }
    if (offset == VB_MAP_IGNORED_PAGE)
        return vb_libc()->next_mmap(hint, length, protection, flags | MAP_ANONYMOUS, -1, 0);
    return map_page(hint, protection, flags, file, offset == VB_MAP_SECOND_PAGE ? offset : 0);
}

VB_INTERPOSE(munmap);
int vb_munmap(void *start, size_t length)
{
    for (unsigned index = 0; index < pages_ever_used; index++) {
        uintptr_t address = pages[index].address;

        if (address != 0 && address - (uintptr_t)start < length)
            atomic_compare_exchange_strong(&pages[index].address, &address, 0);
    }
    return vb_libc()->next_munmap(start, length);
}

static bool read_register(ZydisRegister name, const mcontext_t *registers, uint64_t *value)
{
    static const int in_encoding_order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                            REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15};
    uint8_t number = (uint8_t)ZydisRegisterGetId(name);

    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        *value = (uint64_t)registers->gregs[in_encoding_order[number]];
        return true;
    case ZYDIS_REGCLASS_XMM:
        if (name > ZYDIS_REGISTER_XMM15)
            return false;
        memcpy(value, &registers->fpregs->_xmm[number], sizeof *value);
        return true;
    default:
        return false;
    }
}

static bool is_plain_move(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVNTI ||
           mnemonic == ZYDIS_MNEMONIC_MOVD || mnemonic == ZYDIS_MNEMONIC_VMOVD ||
           mnemonic == ZYDIS_MNEMONIC_MOVQ || mnemonic == ZYDIS_MNEMONIC_VMOVQ;
}

/* Returns the length of the instruction, or 0 unless it stores 4 or 8 aligned bytes. */
static unsigned decode_store(const mcontext_t *registers, struct vb_request *doorbell)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, (const void *)registers->gregs[REG_RIP],
                                             ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction, operands)))
        return 0;
    if (!is_plain_move(instruction.mnemonic) || operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY)
        return 0;
    doorbell->length = operands[0].size / 8;
    if ((doorbell->length != 4 && doorbell->length != 8) || doorbell->offset % doorbell->length)
        return 0;
    if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        doorbell->value = operands[1].imm.value.u;
    else if (!read_register(operands[1].reg.value, registers, &doorbell->value))
        return 0;
    return instruction.length;
}

static void ring(int device, uint32_t offset, mcontext_t *registers)
{
    struct vb_request doorbell = {VB_REQUEST_DOORBELL, .offset = offset};
    unsigned instruction_bytes = decode_store(registers, &doorbell);

    if (instruction_bytes == 0)
        vb_abandon_program("verbatim: a doorbell page takes only plain stores of 4 or 8 bytes\n");
    /* A store may stall, but unlike send() it is no place for a thread to be cancelled. */
    if (TEMP_FAILURE_RETRY(
            syscall(SYS_sendto, device, &doorbell, sizeof doorbell, MSG_NOSIGNAL, NULL, 0)) < 0)
        vb_abandon_program("verbatim: a doorbell was rung after the device had gone\n");
    registers->gregs[REG_RIP] += instruction_bytes;
    vb_note_doorbell();
}

bool vb_take_doorbell(const siginfo_t *fault, ucontext_t *registers)
{
    uintptr_t address = (uintptr_t)fault->si_addr;
    uint32_t offset = address % VB_HOST_PAGE_BYTES;

    if (fault->si_code != BUS_ADRERR)
        return false;
    for (unsigned index = 0; index < pages_ever_used; index++) {
        if (pages[index].address == address - offset) {
            int program_errno = errno;

            ring(pages[index].device, pages[index].start + offset, &registers->uc_mcontext);
            errno = program_errno;
            return true;
        }
    }
    return false;
}
