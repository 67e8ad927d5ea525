/* Code coverage of the RTL and the model. Only an instrumented program has these instruments; any
 * other has no_instruments.c in their place. They measure one simulation in a process. */
#ifndef VB_SIM_INSTRUMENTS_H
#define VB_SIM_INSTRUMENTS_H

#include "sim/sim.h"

enum vb_code_kind {
    VB_CODE_COVER,
    VB_CODE_LINE,
    VB_CODE_BRANCH,
    VB_CODE_MODEL,
    VB_CODE_TOGGLE,
    VB_CODE_KINDS
};

/* A file that the program carries. A zero follows its bytes. */
struct vb_carried_file {
    const char *path; /* such as rtl/vb_fifo.sv */
    uint64_t length;
    const char *bytes;
};

struct vb_code_point {
    enum vb_code_kind kind;
    const struct vb_carried_file *file;
    unsigned line;
    const char *lines;    /* that run if it is hit, such as "3,5-7" */
    const char *instance; /* below vb_engine; "" for that, a package or the model */
    const char *what;     /* a cover point's name, a signal's bit, or such as "else" */
    bool hit;
};

/* The point's texts last for the call. One place may be visited more than once. */
typedef void vb_code_visitor(void *context, const struct vb_code_point *point);

bool vb_has_instruments(void);

/* The next simulation counts cover points, lines and branches, and has no waves. */
void vb_start_instruments(bool with_toggles);

/* Visits every point, whether it was counted or not, and always in the same order. */
bool vb_read_instruments(vb_code_visitor *visit, void *context, struct vb_sim_error *error);

#endif
