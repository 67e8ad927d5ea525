/* Takes the place of sim/instruments/ in a program that is not instrumented. */
#include "sim/instruments.h"

bool vb_has_instruments(void)
{
    return false;
}

void vb_start_instruments(bool with_toggles)
{
    (void)with_toggles;
}

bool vb_read_instruments(vb_code_visitor *visit, void *context, struct vb_sim_error *error)
{
    (void)visit;
    (void)context;
    (void)error;
    return true;
}
