/* The board on verbatim-platform. */
#include "board.h"
#include "platform/riscv/memory_map.h"

#define WORD(address) (*(volatile uint32_t *)(uintptr_t)(address))

enum { MSTATUS_MIE = 1 << 3, MIE_EXTERNAL = 1 << 11 };

static volatile int interrupted;

void board_put(char character)
{
    WORD(VB_MAP_UART_DATA) = (uint8_t)character;
}

void board_reset_engine(void)
{
    WORD(VB_MAP_ENGINE_RESET) = 1;
}

uint64_t board_read(void *context, uint32_t address)
{
    uint32_t low = WORD(VB_MAP_ENGINE_WIDE + address);

    (void)context;
    return (uint64_t)WORD(VB_MAP_ENGINE_WIDE + address + 4) << 32 | low;
}

void board_write(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    (void)context;
    if (bytes == 4) {
        WORD(VB_MAP_ENGINE_NARROW + address) = (uint32_t)value;
        return;
    }
    WORD(VB_MAP_ENGINE_WIDE + address) = (uint32_t)value;
    WORD(VB_MAP_ENGINE_WIDE + address + 4) = (uint32_t)(value >> 32);
}

void board_wait_a_microsecond(void)
{
    for (uint32_t start = WORD(VB_MAP_MICROSECONDS); WORD(VB_MAP_MICROSECONDS) == start;)
        continue;
}

int board_engine_has_stopped(void)
{
    return (WORD(VB_MAP_INTERRUPTS) & VB_MAP_IRQ_FATAL) != 0;
}

#ifdef __riscv
/* The line stays high until the driver has run, and that takes no locks; so this only masks it. */
__attribute__((interrupt("machine"), aligned(4))) static void on_interrupt(void)
{
    __asm__ volatile("csrc mie, %0" ::"r"(MIE_EXTERNAL));
    interrupted = 1;
}

/* Interrupts are open only after the wfi, so that none slips in between the test and the sleep. */
void board_await_interrupt(void)
{
    __asm__ volatile("csrw mtvec, %0; csrs mie, %1" ::"r"(on_interrupt), "r"(MIE_EXTERNAL));
    for (interrupted = 0; !interrupted;)
        __asm__ volatile("wfi; csrs mstatus, %0; csrc mstatus, %0" ::"i"(MSTATUS_MIE) : "memory");
}
#endif

/* The platform has cleared the RAM, and pointed the stack at its top. */
void start(void)
{
    WORD(VB_MAP_EXIT) = (uint32_t)firmware_main();
}
