#include "sim/pins.h"

#include <stdio.h>

#define DIFFERS(pin) (memcmp(&first->pin, &second->pin, sizeof first->pin) != 0)
#define VALID_IN_BOTH(valid) (first->valid && second->valid)

bool vb_pins_agree(const struct vb_pins_out *first, const struct vb_pins_out *second)
{
#define COMPARE(pin, bits, has_meaning)                                                            \
    if ((has_meaning) && DIFFERS(pin))                                                             \
        return false;
    VB_PINS_OUT(COMPARE, COMPARE, true, VALID_IN_BOTH)
    return true;
}

/* Scalars are little-endian like the wide pins, so both print as Verilog would. */
static void print_value(FILE *text, const void *value, unsigned bits)
{
    fputs("0x", text);
    for (unsigned byte = (bits + 7) / 8; byte-- > 0;)
        fprintf(text, "%02x", ((const uint8_t *)value)[byte]);
}

struct difference {
    const char *pin;
    unsigned bits;
    const void *first;
    const void *second;
};

static void print_difference(FILE *text, struct difference difference, const char *first_name,
                             const char *second_name)
{
    fprintf(text, "%s%s is ", ftell(text) == 0 ? "" : "; ", difference.pin);
    print_value(text, difference.first, difference.bits);
    fprintf(text, " %s and ", first_name);
    print_value(text, difference.second, difference.bits);
    fprintf(text, " %s", second_name);
}

void vb_pins_describe(const struct vb_pins_out *first, const char *first_name,
                      const struct vb_pins_out *second, const char *second_name, char *text,
                      size_t text_size)
{
    text[0] = '\0';
    FILE *stream = fmemopen(text, text_size, "w");
    if (!stream)
        return;
#define DESCRIBE(pin, bits, has_meaning)                                                           \
    if ((has_meaning) && DIFFERS(pin))                                                             \
        print_difference(stream, (struct difference){#pin, bits, &first->pin, &second->pin},       \
                         first_name, second_name);
    VB_PINS_OUT(DESCRIBE, DESCRIBE, true, VALID_IN_BOTH)
    fclose(stream);
}

static const char *changed_payload(const struct vb_pins_out *first,
                                   const struct vb_pins_out *second)
{
#define FIND(pin, bits, has_meaning)                                                               \
    if ((has_meaning) && DIFFERS(pin))                                                             \
        return #pin;
    VB_PINS_OUT(FIND, FIND, false, VALID_IN_BOTH)
    return NULL;
}

void vb_stability_check(struct vb_stability *stability, struct vb_site *site)
{
    stability->stalled = false;
    const struct vb_pins_out *held = &stability->held;
#define CHECK_VALID(valid, ready, checker)                                                         \
    if (held->valid && !site->out->valid)                                                          \
        vb_site_fail(site, checker, #valid " fell before " #ready " had taken the transfer");
    VB_OUTPUT_CHANNELS(CHECK_VALID)

    const char *pin = changed_payload(held, site->out);
    if (pin)
        vb_site_fail(site, strncmp(pin, "tx_", 3) == 0 ? "stream" : "axi",
                     "%s changed while its transfer was stalled", pin);
}

void vb_stability_hold(struct vb_stability *stability, const struct vb_site *site)
{
    stability->stalled = true;
    stability->held = *site->out;
#define KEEP_IF_STALLED(valid, ready, checker) stability->held.valid &= !site->in.ready;
    VB_OUTPUT_CHANNELS(KEEP_IF_STALLED)
}
