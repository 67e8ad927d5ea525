/* All that the firmware needs of its board. riscv.c and native.c each supply it. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define BOARD_MAC 0x020000000001
#define BOARD_IPV4 0xc0000201

/* The engine reaches this memory, at the addresses that the processor uses. */
enum { BOARD_MEMORY_BYTES = 1 << 20 };
extern uint8_t board_memory[BOARD_MEMORY_BYTES];

void board_put(char character);
void board_reset_engine(void);

/* The driver's port calls these two, hence the context. */
uint64_t board_read(void *context, uint32_t address);
void board_write(void *context, uint32_t address, uint64_t value, unsigned bytes);

void board_wait_a_microsecond(void);
void board_await_interrupt(void);
int board_engine_has_stopped(void);

int firmware_main(void);

#endif
