/* The C side of vb_checker. It needs no header of any simulator's. */
#include "model/model.h"
#include "sim/pins.h"

#include <stdio.h>

/* SystemVerilog passes a vector as words of 32 bits, lowest first. Each pin starts a word. */
#define WORDS(bits) (((bits) + 31) / 32)
#define ADD_WORDS(pin, bits, has_meaning) +WORDS(bits) // NOLINT(bugprone-macro-parentheses)
#define TAKE(pin, bits, has_meaning)                                                               \
    end -= WORDS(bits);                                                                            \
    memcpy(&pins.pin, end, sizeof pins.pin);

#define IMPORTED __attribute__((visibility("default")))

static struct vb_pins_in unpack_inputs(const uint32_t *words)
{
    const uint32_t *end = words VB_PINS_IN(ADD_WORDS, ADD_WORDS, , );
    struct vb_pins_in pins;

    VB_PINS_IN(TAKE, TAKE, , )
    return pins;
}

static struct vb_pins_out unpack_outputs(const uint32_t *words)
{
    const uint32_t *end = words VB_PINS_OUT(ADD_WORDS, ADD_WORDS, , );
    struct vb_pins_out pins;

    VB_PINS_OUT(TAKE, TAKE, , )
    return pins;
}

IMPORTED void *vb_checker_create(void)
{
    return vb_model_create();
}

IMPORTED void vb_checker_destroy(void *model)
{
    vb_model_destroy(model);
}

IMPORTED void vb_checker_clock(void *model, const uint32_t *inputs)
{
    struct vb_pins_in pins = unpack_inputs(inputs);

    vb_model_clock(model, &pins);
}

/* Returns the differences, or "". The simulator copies the text before the next call. */
IMPORTED const char *vb_checker_compare(void *model, const uint32_t *outputs)
{
    static _Thread_local char text[2048];
    struct vb_pins_out pins = unpack_outputs(outputs);

    if (vb_pins_agree(vb_model_outputs(model), &pins))
        return "";
    vb_pins_describe(vb_model_outputs(model), "in the model", &pins, "in the RTL", text,
                     sizeof text);
    return text;
}
