/* Takes the place of the Verilator adapter in a build made with WITH_RTL=0. */
#include "sim/rtl.h"
#include "sim/run.h"

bool vb_sim_has_rtl(void)
{
    return false;
}

struct vb_rtl *vb_rtl_create(enum vb_rtl_build build, unsigned engine_count, uint64_t seed,
                             struct vb_sim_error *error)
{
    (void)build;
    (void)engine_count;
    (void)seed;
    vb_sim_error_set(error, "this build has no RTL (WITH_RTL=0), so only the model can run");
    return NULL;
}
