/* What the testbench knows of each opcode. */
#ifndef VB_TB_OPERATIONS_H
#define VB_TB_OPERATIONS_H

#include "driver/work.h"
#include "scoreboard/scoreboard.h"

enum vb_trait {
    VB_GATHERS = 1 << 0,  /* its entries are read; they may be inline */
    VB_SCATTERS = 1 << 1, /* they are written */
    VB_HAS_TARGET = 1 << 2,
    VB_USES_RECEIVE = 1 << 3,
    VB_IS_ATOMIC = 1 << 4,
    VB_CHANGES_KEY = 1 << 5,
};

struct vb_opcode_facts {
    const char *name; /* NULL for a number that is no opcode */
    enum vb_sb_operation judged_as;
    unsigned traits;
};

struct vb_opcode_facts vb_facts_of(enum vb_wr_opcode opcode);

/* True if it has any of them. */
static inline bool vb_has_trait(enum vb_wr_opcode opcode, unsigned traits)
{
    return vb_facts_of(opcode).traits & traits;
}

/* The others send nothing, and take no PSN. */
static inline bool vb_moves_data(enum vb_wr_opcode opcode)
{
    return vb_has_trait(opcode, VB_GATHERS | VB_SCATTERS);
}

static inline bool vb_needs_receive(enum vb_wr_opcode opcode)
{
    return vb_has_trait(opcode, VB_USES_RECEIVE);
}

enum vb_sb_completed vb_judged_completion(enum vb_wc_opcode opcode);
const char *vb_wc_status_name(enum vb_wc_status status);

#endif
