/* Puts the netlist that is linked in behind sim/rtl.h, in place of the Verilated RTL. */
#include "regress/mutation/netlist/machine.h"
#include "regress/text.h"
#include "sim/rtl.h"
#include "sim/run.h"

#include <stdlib.h>

extern const char vb_netlist_block[], vb_netlist_block_end[];

#define FIRST_TERM(pin, bits, has_meaning) uint32_t pin;
struct pin_terms {
    VB_PINS_IN(FIRST_TERM, FIRST_TERM, , )
    VB_PINS_OUT(FIRST_TERM, FIRST_TERM, , )
};

struct engine {
    struct vb_netlist_machine *machine;
    struct vb_pins_in inputs;
    struct vb_pins_out outputs;
};

struct engines {
    struct vb_rtl rtl;
    struct vb_netlist netlist;
    struct pin_terms terms;
    char *complaint;
    unsigned count;
    struct engine engines[];
};

static void destroy(struct vb_rtl *rtl)
{
    struct engines *all = (struct engines *)rtl;

    for (unsigned i = 0; i < all->count; i++)
        vb_destroy_machine(all->engines[i].machine);
    free(all->complaint);
    free(all);
}

static void set_bytes(struct engine *engine, uint32_t term, const uint8_t *bytes, size_t count)
{
    for (uint64_t word, at = 0; at < count; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        vb_set_input(engine->machine, term++, word);
    }
}

static void set_inputs(struct vb_rtl *rtl, unsigned index, const struct vb_pins_in *inputs)
{
    struct engines *all = (struct engines *)rtl;
    struct engine *engine = &all->engines[index];

#define SET_SCALAR(pin, bits, has_meaning)                                                         \
    if (inputs->pin != engine->inputs.pin)                                                         \
        vb_set_input(engine->machine, all->terms.pin, inputs->pin);
#define SET_BYTES(pin, bits, has_meaning)                                                          \
    set_bytes(engine, all->terms.pin, inputs->pin, (bits) / 8);
    VB_PINS_IN(SET_SCALAR, SET_BYTES, , )
    engine->inputs = *inputs;
}

static void get_bytes(struct engine *engine, uint32_t term, uint8_t *bytes, size_t count)
{
    for (size_t at = 0; at < count; at += sizeof(uint64_t)) {
        uint64_t word = vb_get_output(engine->machine, term++);
        memcpy(bytes + at, &word, sizeof word);
    }
}

static void get_outputs(struct vb_rtl *rtl, unsigned index, struct vb_pins_out *outputs)
{
    struct engines *all = (struct engines *)rtl;
    struct engine *engine = &all->engines[index];

#define GET_SCALAR(pin, bits, has_meaning)                                                         \
    engine->outputs.pin = vb_get_output(engine->machine, all->terms.pin);
#define GET_BYTES(pin, bits, has_meaning)                                                          \
    get_bytes(engine, all->terms.pin, engine->outputs.pin, (bits) / 8);
    if (vb_outputs_may_differ(engine->machine)) {
        VB_PINS_OUT(GET_SCALAR, GET_BYTES, , )
    }
    *outputs = engine->outputs;
}

static void set_clock(struct vb_rtl *rtl, unsigned index, bool level)
{
    struct engines *all = (struct engines *)rtl;
    const char *failed = level ? vb_clock_machine(all->engines[index].machine) : NULL;

    if (failed != NULL && all->complaint == NULL) {
        all->complaint = vb_text("Assertion failed in engine%u.vb_engine.%s", index, failed);
        rtl->complaint = all->complaint;
    }
}

static bool find_pins(struct engines *all)
{
    bool are_found = true;

#define FIND(pin, suffix)                                                                          \
    are_found &= (all->terms.pin = vb_find_pin(&all->netlist, #pin suffix)) != 0;
#define FIND_INPUT(pin, bits, has_meaning) FIND(pin, "_i")
#define FIND_OUTPUT(pin, bits, has_meaning) FIND(pin, "_o")
    VB_PINS_IN(FIND_INPUT, FIND_INPUT, , )
    VB_PINS_OUT(FIND_OUTPUT, FIND_OUTPUT, , )
    return are_found;
}

/* VERBATIM_MUTANTS lists the numbers of those that are on, with commas between. */
static bool switch_on_mutants(struct engines *all, struct vb_sim_error *error)
{
    for (char *rest = getenv("VERBATIM_MUTANTS"); rest != NULL && *rest != '\0';) {
        const char *start = rest;
        uint32_t term = vb_find_switch(&all->netlist, strtoul(start, &rest, 10));
        if (term == 0)
            return vb_sim_error_set(error, "VERBATIM_MUTANTS: this sample has no mutant '%.*s'",
                                    (int)strcspn(start, ","), start);
        for (unsigned i = 0; i < all->count; i++)
            vb_set_input(all->engines[i].machine, term, 1);
        rest += *rest == ',';
    }
    return true;
}

bool vb_sim_has_rtl(void)
{
    return true;
}

struct vb_rtl *vb_rtl_create(enum vb_rtl_build build, unsigned engine_count, uint64_t seed,
                             struct vb_sim_error *error)
{
    struct engines *all =
        vb_allocated(calloc(1, sizeof *all + engine_count * sizeof *all->engines));

    (void)build;
    all->rtl = (struct vb_rtl){.destroy = destroy,
                               .set_inputs = set_inputs,
                               .set_clock = set_clock,
                               .get_outputs = get_outputs};
    bool is_ready = (vb_open_netlist(&all->netlist, vb_netlist_block,
                                     vb_netlist_block_end - vb_netlist_block) &&
                     find_pins(all)) ||
                    vb_sim_error_set(error, "the netlist is not one of this engine's pins");
    for (; is_ready && all->count < engine_count; all->count++)
        all->engines[all->count].machine =
            vb_create_machine(&all->netlist, vb_random_child((struct vb_random){seed}, all->count));
    if (!is_ready || !switch_on_mutants(all, error)) {
        destroy(&all->rtl);
        return NULL;
    }
    /* The cycle of reset. No assertion counts, since the state means nothing before it. */
    for (unsigned i = 0; i < engine_count; i++)
        vb_clock_machine(all->engines[i].machine);
    return &all->rtl;
}
