/* Firmware that goes wrong. Each function is the entry point of one test. */
#include "platform/riscv/memory_map.h"
#include "vb_spec.h"

#define WORD(address) (*(volatile uint32_t *)(uintptr_t)(address))

static void write_register(uint32_t address, uint32_t value)
{
    WORD(VB_MAP_ENGINE_WIDE + address) = value;
    WORD(VB_MAP_ENGINE_WIDE + address + 4) = 0;
}

void illegal(void)
{
    write_register(VB_REG_SCRATCH, 0x1234);
    __asm__ volatile(".word 0xffffffff");
}

void breakpoint(void)
{
    __asm__ volatile("ebreak");
}

void wild_store(void)
{
    WORD(0x40) = 1;
}

void wild_jump(void)
{
    ((void (*)(void))0x40)();
}

void half_a_register(void)
{
    WORD(VB_MAP_ENGINE_WIDE + VB_REG_ENABLE) = 1;
    WORD(VB_MAP_ENGINE_WIDE + VB_REG_MAC) = 1;
}

void polls(void)
{
    write_register(VB_REG_SCRATCH, 0x1234);
    while (WORD(VB_MAP_ENGINE_WIDE + VB_REG_ENABLE) == 0)
        continue;
}

void sleeps(void)
{
    __asm__ volatile("wfi");
}

void misuses(void)
{
    write_register(VB_REG_VERSION, 2);
    WORD(VB_MAP_ENGINE_NARROW + VB_REG_ENABLE) = 1;
    sleeps();
}

void returns_3(void)
{
    WORD(VB_MAP_EXIT) = 3;
}
