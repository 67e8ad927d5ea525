#include "platform/riscv/devices.h"

#include "platform/riscv/faults.h"
#include "platform/riscv/image.h"
#include "platform/riscv/memory_map.h"
#include "platform/riscv/top.h"
#include "vb_spec.h"

#include <inttypes.h>

enum { WORD = 4, REGISTER = 8, HISTORY = 8, UART_REGISTERS = 8, UART_READY_TO_SEND = 0x60 };

#define WINDOW_BYTES (VB_MAP_ENGINE_NARROW - VB_MAP_ENGINE_WIDE)

struct engine_access {
    bool is_write;
    bool is_done;
    uint32_t address;
    unsigned bytes;
    uint32_t pc;
    uint64_t value;
    uint64_t nanoseconds;
    uint64_t repeats; /* so that a polling loop does not push out what led to it */
};

static struct engine_access history[HISTORY];
static uint64_t history_count;

/* The half of a register that the bridge keeps until the other is accessed. */
static struct {
    bool is_held;
    bool is_write;
    uint32_t address;
    uint32_t word;
} half;

static void fold_repeat(void)
{
    struct engine_access *last = &history[(history_count - 1) % HISTORY];
    struct engine_access *before = &history[(history_count - 2) % HISTORY];

    if (history_count >= 2 && last->is_write == before->is_write &&
        last->address == before->address && last->value == before->value &&
        last->pc == before->pc) {
        before->repeats++;
        last->bytes = 0; /* its place was the oldest entry's, and is now empty */
        history_count--;
    }
}

static const char *access_engine(const struct vb_bus_access *access, uint32_t address,
                                 uint64_t *value, unsigned bytes)
{
    struct engine_access *entry = &history[history_count++ % HISTORY];

    *entry = (struct engine_access){.is_write = access->is_write,
                                    .address = address,
                                    .bytes = bytes,
                                    .pc = access->pc,
                                    .value = *value,
                                    .nanoseconds = vb_top_nanoseconds()};
    if (!(access->is_write && vb_faults_swallow_write(address, *value)) &&
        !vb_top_access_engine(access->is_write, address, value, bytes))
        return "the engine's window ends before it";
    entry->value = *value;
    entry->is_done = true;
    fold_repeat();
    return NULL;
}

static const char *access_narrow(struct vb_bus_access *access, uint32_t address)
{
    uint64_t value = access->value;
    const char *error = access_engine(access, address, &value, WORD);

    access->value = (uint32_t)value;
    return error;
}

static const char *access_low_half(struct vb_bus_access *access, uint32_t address)
{
    uint64_t value = 0;
    const char *error = access->is_write ? NULL : access_engine(access, address, &value, REGISTER);

    if (!access->is_write)
        access->value = (uint32_t)value;
    half.is_held = true;
    half.is_write = access->is_write;
    half.address = address;
    half.word = access->is_write ? access->value : (uint32_t)(value >> 32);
    return error;
}

static const char *access_wide(struct vb_bus_access *access, uint32_t address)
{
    bool is_second =
        half.is_held && half.is_write == access->is_write && half.address + WORD == address;

    if (half.is_held && half.is_write && !is_second)
        return "the low word written before it still waits for its high word";
    if (address % REGISTER == 0)
        return access_low_half(access, address);
    half.is_held = false;
    if (!is_second)
        return access->is_write ? "a register's low word must be written first"
                                : access_narrow(access, address);
    if (!access->is_write) {
        access->value = half.word;
        return NULL;
    }

    uint64_t value = (uint64_t)access->value << 32 | half.word;

    return access_engine(access, half.address, &value, REGISTER);
}

static const char *write_control(const struct vb_bus_access *access)
{
    switch (access->address) {
    case VB_MAP_EXIT:
        if (access->value != 0)
            vb_top_say("the firmware returned %" PRId32, (int32_t)access->value);
        vb_top_stop(access->value == 0 ? VB_PLATFORM_PASSED : VB_PLATFORM_FAILED);
        return NULL;
    case VB_MAP_ENGINE_RESET:
        vb_faults_note_reset();
        vb_top_reset_engine();
        return NULL;
    default:
        return "nothing there can be written";
    }
}

static const char *read_control(struct vb_bus_access *access)
{
    switch (access->address) {
    case VB_MAP_MICROSECONDS:
        access->value = (uint32_t)(vb_top_nanoseconds() / 1000);
        return NULL;
    case VB_MAP_INTERRUPTS:
        access->value = vb_top_interrupts();
        return NULL;
    default:
        return "nothing there can be read";
    }
}

static void access_uart(struct vb_bus_access *access)
{
    if (!access->is_write)
        access->value = access->address == VB_MAP_UART_STATUS ? UART_READY_TO_SEND : 0;
    else if (access->address == VB_MAP_UART_DATA)
        putchar((uint8_t)access->value);
}

const char *vb_devices_access(struct vb_bus_access *access)
{
    uint32_t address = access->address;

    if (address - VB_MAP_UART_DATA < UART_REGISTERS) {
        access_uart(access);
        return NULL;
    }
    if (access->bytes != WORD || address % WORD != 0)
        return "devices take aligned words of 4 bytes";
    if (address - VB_MAP_ENGINE_WIDE < WINDOW_BYTES)
        return access_wide(access, address - VB_MAP_ENGINE_WIDE);
    if (address - VB_MAP_ENGINE_NARROW < WINDOW_BYTES)
        return access_narrow(access, address - VB_MAP_ENGINE_NARROW);
    return access->is_write ? write_control(access) : read_control(access);
}

/* Some registers come in arrays, of which the first alone has a name. */
static const char *register_name(uint32_t address)
{
    if (address - VB_REG_COUNTERS < VB_COUNTERS * REGISTER)
        return vb_counter_name((address - VB_REG_COUNTERS) / REGISTER);
    if (address - VB_REG_EVENT_RING < VB_EVENT_QUEUES * VB_EVENT_QUEUE_STRIDE)
        address = VB_REG_EVENT_RING + address % VB_EVENT_QUEUE_STRIDE;
    return vb_reg_name(address / REGISTER * REGISTER);
}

static void print_access(FILE *out, const struct engine_access *access)
{
    uint32_t doorbell = access->address - VB_DOORBELL_BASE;

    fprintf(out, "  %10.3f us  %-5s ", (double)access->nanoseconds / 1000,
            access->is_write ? "write" : "read");
    if (access->address >= VB_DOORBELL_BASE)
        fprintf(out, "doorbell page %" PRIu32 " + 0x%" PRIx32, doorbell / VB_DOORBELL_PAGE_BYTES,
                doorbell % VB_DOORBELL_PAGE_BYTES);
    else
        fprintf(out, "%s (0x%" PRIx32 ")", register_name(access->address), access->address);
    if (access->is_done || access->is_write)
        fprintf(out, " = 0x%0*" PRIx64, 2 * access->bytes, access->value);
    fputs(access->is_done ? " from " : ", under way, from ", out);
    vb_image_print_place(out, access->pc);
    if (access->repeats > 0)
        fprintf(out, ", %" PRIu64 " times", access->repeats + 1);
    fputc('\n', out);
}

void vb_devices_print_history(FILE *out)
{
    fputs(history_count ? "The last register accesses:\n" : "No register was accessed.\n", out);
    for (uint64_t i = history_count < HISTORY ? 0 : history_count - HISTORY; i < history_count; i++)
        if (history[i % HISTORY].bytes != 0)
            print_access(out, &history[i % HISTORY]);
}
