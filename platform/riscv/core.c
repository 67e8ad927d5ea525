#include "platform/riscv/core.h"

#include "platform/riscv/devices.h"
#include "platform/riscv/image.h"
#include "platform/riscv/memory_map.h"
#include "platform/riscv/top.h"

#include <inttypes.h>
#include <string.h>
#include <unicorn/unicorn.h>

/* From the RISC-V privileged architecture. */
enum {
    OPCODE_MASK = 0x7f,
    OPCODE_SYSTEM = 0x73,
    INSTRUCTION_WFI = 0x10500073,
    MSTATUS_MIE = 1 << 3,
    MSTATUS_MPIE = 1 << 7,
    MSTATUS_MPP_MACHINE = 3 << 11,
    EXTERNAL_INTERRUPT = 11,
    MTVEC_MODE_MASK = 3,
    MTVEC_VECTORED = 1,
};
#define MCAUSE_INTERRUPT 0x80000000U

#define DEVICES_START VB_MAP_UART_DATA
#define DEVICES_BYTES (VB_MAP_RAM - DEVICES_START)

static struct {
    uc_engine *unicorn;
    const uint8_t *ram;
    uint32_t pc;
    bool may_be_interrupted; /* a line or an enable may have changed */
    bool takes_interrupt;
    bool sleeps;
} core;

static uint32_t get(int reg)
{
    uint64_t value = 0;

    uc_reg_read(core.unicorn, reg, &value);
    return (uint32_t)value;
}

static void set(int reg, uint64_t value)
{
    uc_reg_write(core.unicorn, reg, &value);
}

void vb_core_report(void)
{
    fputs("PC ", stderr);
    vb_image_print_place(stderr, core.pc);
    fputs(core.sleeps ? ", waiting for an interrupt; RA " : "; RA ", stderr);
    vb_image_print_place(stderr, get(UC_RISCV_REG_RA));
    fputc('\n', stderr);
    vb_devices_print_history(stderr);
}

static void stop_at_trap(void)
{
    vb_core_report();
    vb_top_stop(VB_PLATFORM_FAILED);
}

static void trap_on_access(const char *verb, uint64_t address, const char *cause)
{
    vb_top_say("trap: a %s at 0x%08" PRIx64 ": %s", verb, address, cause);
    stop_at_trap();
}

static uint32_t access_device(bool is_write, uint64_t offset, unsigned bytes, uint64_t value)
{
    struct vb_bus_access access = {is_write, (uint32_t)(DEVICES_START + offset), bytes,
                                   (uint32_t)value, core.pc};
    const char *error = vb_devices_access(&access);

    if (error)
        trap_on_access(is_write ? "store" : "load", access.address, error);
    core.may_be_interrupted = true;
    return access.value;
}

static uint64_t on_load(uc_engine *unicorn, uint64_t offset, unsigned bytes, void *unused)
{
    (void)unicorn, (void)unused;
    return access_device(false, offset, bytes, 0);
}

static void on_store(uc_engine *unicorn, uint64_t offset, unsigned bytes, uint64_t value,
                     void *unused)
{
    (void)unicorn, (void)unused;
    access_device(true, offset, bytes, value);
}

static bool on_bad_address(uc_engine *unicorn, uc_mem_type type, uint64_t address, int bytes,
                           int64_t value, void *unused)
{
    bool is_fetch = type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT;
    const char *verb = type == UC_MEM_WRITE_UNMAPPED ? "store" : "load";

    (void)unicorn, (void)bytes, (void)value, (void)unused;
    trap_on_access(is_fetch ? "jump arrives" : verb, address, "no memory is there");
    return false;
}

static void on_exception(uc_engine *unicorn, uint32_t cause, void *unused)
{
    static const char *const causes[] = {
        "misaligned jump",  "fetch fault",     "illegal instruction",
        "breakpoint",       "misaligned load", "load fault",
        "misaligned store", "store fault",     "ecall"};

    (void)unicorn, (void)unused;
    vb_top_say("trap: %s", cause < sizeof causes / sizeof causes[0] ? causes[cause] : "exception");
    stop_at_trap();
}

static bool interrupt_is_pending(void)
{
    return vb_top_interrupts() != 0 && get(UC_RISCV_REG_MIE) >> EXTERNAL_INTERRUPT & 1;
}

/* Before each instruction. One that stops the emulation is not run. */
static void on_instruction(uc_engine *unicorn, uint64_t address, uint32_t bytes, void *unused)
{
    uint32_t instruction = 0;

    (void)unused;
    core.pc = (uint32_t)address;
    if (bytes == sizeof instruction && address - VB_MAP_RAM <= VB_MAP_RAM_BYTES - bytes)
        memcpy(&instruction, core.ram + (address - VB_MAP_RAM), sizeof instruction);
    if (vb_top_count_instruction() || core.may_be_interrupted)
        core.takes_interrupt = interrupt_is_pending() && get(UC_RISCV_REG_MSTATUS) & MSTATUS_MIE;
    core.may_be_interrupted = (instruction & OPCODE_MASK) == OPCODE_SYSTEM;
    core.sleeps = instruction == INSTRUCTION_WFI && !core.takes_interrupt;
    if (core.takes_interrupt || core.sleeps)
        uc_emu_stop(unicorn);
}

static void enter_handler(void)
{
    uint32_t vector = get(UC_RISCV_REG_MTVEC);
    uint32_t status = get(UC_RISCV_REG_MSTATUS);

    set(UC_RISCV_REG_MEPC, core.pc);
    set(UC_RISCV_REG_MCAUSE, MCAUSE_INTERRUPT | EXTERNAL_INTERRUPT);
    set(UC_RISCV_REG_MSTATUS, (status & ~MSTATUS_MIE) | MSTATUS_MPIE | MSTATUS_MPP_MACHINE);
    core.pc = vector & ~MTVEC_MODE_MASK;
    if ((vector & MTVEC_MODE_MASK) == MTVEC_VECTORED)
        core.pc += 4 * EXTERNAL_INTERRUPT;
    core.takes_interrupt = false;
}

static void sleep_until_interrupt(void)
{
    while (!interrupt_is_pending())
        vb_top_await_interrupt_change();
    core.pc += sizeof(uint32_t);
    core.sleeps = false;
}

static void create(uint8_t *ram)
{
    enum { FIRST = 1, LAST = 0 }; /* Unicorn's way to say every address */
    uc_hook hook;

    core.ram = ram;
    if (uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &core.unicorn) ||
        uc_mem_map_ptr(core.unicorn, VB_MAP_RAM, VB_MAP_RAM_BYTES, UC_PROT_ALL, ram) ||
        uc_mmio_map(core.unicorn, DEVICES_START, DEVICES_BYTES, on_load, NULL, on_store, NULL) ||
        uc_hook_add(core.unicorn, &hook, UC_HOOK_CODE, on_instruction, NULL, FIRST, LAST) ||
        uc_hook_add(core.unicorn, &hook, UC_HOOK_INTR, on_exception, NULL, FIRST, LAST) ||
        uc_hook_add(core.unicorn, &hook, UC_HOOK_MEM_INVALID, on_bad_address, NULL, FIRST, LAST))
        vb_platform_refuse("Unicorn cannot make a RISC-V core");
    set(UC_RISCV_REG_SP, VB_MAP_RAM + VB_MAP_RAM_BYTES);
}

void vb_core_run(uint8_t *ram, uint32_t entry)
{
    enum { NO_END = 1 }; /* no instruction is at an odd address */

    create(ram);
    for (core.pc = entry;;) {
        uc_err error = uc_emu_start(core.unicorn, core.pc, NO_END, 0, 0);

        if (core.takes_interrupt) {
            enter_handler();
        } else if (core.sleeps) {
            sleep_until_interrupt();
        } else {
            vb_top_say("trap: %s",
                       error == UC_ERR_INSN_INVALID ? "breakpoint" : uc_strerror(error));
            stop_at_trap();
        }
    }
}
