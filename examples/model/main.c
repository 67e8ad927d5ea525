/* Two models, driven at their pins with no simulator around them. One is a saved copy of the other.
 */
#include "model/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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

static void explain(void *name, uint64_t cycle, const char *text)
{
    printf("%s, cycle %" PRIu64 ": %s\n", (const char *)name, cycle, text);
}

/* The bytes could as well go to a file, and come back in another process. */
static const char *copy(struct vb_model *to, const struct vb_model *from)
{
    void *saved = malloc(vb_model_saved_size());

    if (!saved)
        return "there is no memory";
    vb_model_save(from, saved);

    const char *error = vb_model_restore(to, saved, vb_model_saved_size());

    free(saved);
    return error;
}

int main(void)
{
    struct vb_model *first = vb_model_create();
    struct vb_model *second = vb_model_create();

    if (!first || !second)
        return 1;
    vb_model_explain_to(second, explain, "second");
    write_register(first, VB_REG_SCRATCH, 1);

    const char *error = copy(second, first);

    write_register(first, VB_REG_SCRATCH, 2);
    write_register(second, VB_REG_VERSION, 7);
    print_scratch("first", first);
    print_scratch("second", second);

    vb_model_destroy(first);
    vb_model_destroy(second);
    if (error)
        fprintf(stderr, "%s\n", error);
    return error != NULL;
}
