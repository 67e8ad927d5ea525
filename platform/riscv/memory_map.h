/* The example platform as firmware sees it. docs/platform.md describes each device. */
#ifndef VB_PLATFORM_MEMORY_MAP_H
#define VB_PLATFORM_MEMORY_MAP_H

/* The engine's DMA uses the same addresses. */
#define VB_MAP_RAM 0x80000000U
#define VB_MAP_RAM_BYTES 0x4000000U

#define VB_MAP_UART_DATA 0x10000000U   /* write a character */
#define VB_MAP_UART_STATUS 0x10000005U /* as a 16550's; it is always ready to send */

#define VB_MAP_EXIT 0x10000100U         /* write the firmware's result: 0 is success */
#define VB_MAP_MICROSECONDS 0x10000104U /* read the time since the start */
#define VB_MAP_ENGINE_RESET 0x10000108U /* write any value */
#define VB_MAP_INTERRUPTS 0x1000010cU   /* read VB_MAP_IRQ bits; either is the external interrupt */
#define VB_MAP_IRQ_EVENT 1U
#define VB_MAP_IRQ_FATAL 2U

/* The engine's register window, twice. A low word and then its high word make an access of 8 bytes.
 */
#define VB_MAP_ENGINE_WIDE 0x40000000U
/* Here each word is an access of its own, as for a doorbell of 4 bytes. */
#define VB_MAP_ENGINE_NARROW 0x41000000U

#endif
