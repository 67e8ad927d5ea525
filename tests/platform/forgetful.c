/* Linked in place of vb_sim_run: every few cycles, the model is saved, wiped and restored. */
#include "sim/inspect.h"

#include <assert.h>
#include <stdlib.h>

enum { CYCLES_BETWEEN_SAVES = 37 };

bool real_run(struct vb_sim *sim, uint64_t cycles) __asm__("__real_vb_sim_run");
bool forgetful_run(struct vb_sim *sim, uint64_t cycles) __asm__("__wrap_vb_sim_run");

static void save_wipe_and_restore(struct vb_model *model)
{
    size_t size = vb_model_saved_size();
    uint8_t *saved = malloc(size);

    assert(saved);
    vb_model_save(model, saved);
    vb_model_clock(model, &(struct vb_pins_in){.rst_n = false});

    saved[size / 2] ^= 1;
    const char *if_damaged = vb_model_restore(model, saved, size);
    saved[size / 2] ^= 1;
    const char *if_short = vb_model_restore(model, saved, size - 1);
    const char *if_whole = vb_model_restore(model, saved, size);

    assert(if_damaged && if_short && !if_whole);
    free(saved);
}

bool forgetful_run(struct vb_sim *sim, uint64_t cycles)
{
    for (; cycles > CYCLES_BETWEEN_SAVES; cycles -= CYCLES_BETWEEN_SAVES) {
        real_run(sim, CYCLES_BETWEEN_SAVES);
        save_wipe_and_restore(vb_node_model(vb_sim_node(sim, 0)));
    }
    return real_run(sim, cycles);
}
