/* Two models, driven at their pins, with no simulator around them. */
#include "model/model.h"

#include <inttypes.h>
#include <stdio.h>

static const struct vb_pins_in IDLE = {.rst_n = true, .reg_bready = true};

/* The engine is ready for an address and its data whenever no other write is under way. */
static void write_register(struct vb_model *model, uint32_t address, uint64_t value)
{
    struct vb_pins_in pins = IDLE;

    pins.reg_awvalid = pins.reg_wvalid = true;
    pins.reg_awaddr = address;
    pins.reg_wdata = value;
    pins.reg_wstrb = 0xff;
    vb_model_clock(model, &pins);
    while (!vb_model_outputs(model)->reg_bvalid)
        vb_model_clock(model, &IDLE);
    vb_model_clock(model, &IDLE);
}

static void print_scratch(const char *name, const struct vb_model *model)
{
    printf("%s: SCRATCH is %" PRIu64 "\n", name, vb_model_read_register(model, VB_REG_SCRATCH));
}

int main(void)
{
    struct vb_model *first = vb_model_create();
    struct vb_model *second = vb_model_create();

    if (!first || !second)
        return 1;
    write_register(first, VB_REG_SCRATCH, 1);
    write_register(second, VB_REG_SCRATCH, 2);
    print_scratch("first", first);
    print_scratch("second", second);

    vb_model_destroy(first);
    vb_model_destroy(second);
    return 0;
}
