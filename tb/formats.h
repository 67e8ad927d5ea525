/* What the testbench knows of each ring format, beyond the driver's features. */
#ifndef VB_TB_FORMATS_H
#define VB_TB_FORMATS_H

#include "scoreboard/scoreboard.h"
#include "vb_spec.h"

enum { VB_FORMAT_COUNT = VB_FORMAT_HNS + 1, VB_ALL_FORMATS = (1 << VB_FORMAT_COUNT) - 1 };

enum vb_format_trait {
    /* What a UD send can say of its destination. With none of these, it names a handle. */
    VB_CARRIES_MAC = 1 << 0,
    VB_CARRIES_LID = 1 << 1,
    VB_CARRIES_LONE_GID = 1 << 2, /* with no MAC beside it */
    VB_FLUSHES_EACH_WQE = 1 << 3, /* else one CQE stands for a whole queue */
    VB_ATOMIC_HAS_ONE_SGE = 1 << 4,
    VB_REGISTRATION_GRANTS_BIND = 1 << 5, /* its WQE has no bit for that right */
    VB_CQ_HAS_RECORD = 1 << 6, /* the engine reads from memory how far software has polled */
    VB_CQ_USES_EVERY_SLOT = 1 << 7,
    VB_PROBES_RECEIVES = 1 << 8, /* it reads memory to learn whether an RQ has a receive */
    VB_SRQ_HAS_RECORD = 1 << 9,  /* likewise for an SRQ, before it reads which slot is next */
};

/* As a WQE has them. Where the format lacks an operation, its place holds the undefined one. */
struct vb_raw_opcodes {
    uint8_t undefined;
    uint8_t not_modelled; /* a real device has it */
    uint8_t write;
    uint8_t read;
    uint8_t fetch_add;
    uint8_t send_invalidate;
    uint8_t local_invalidate;
};

struct vb_format_facts {
    const char *name;
    enum vb_sb_format judged_as;
    unsigned traits;
    struct vb_raw_opcodes opcodes;
};

extern const struct vb_format_facts vb_formats[VB_FORMAT_COUNT];

static inline bool vb_format_has_trait(enum vb_format format, enum vb_format_trait trait)
{
    return vb_formats[format].traits & trait;
}

bool vb_format_is_built(unsigned format);

/* Formats are numbered from 0, built or not. Returns NULL past the last. */
const char *vb_format_option(unsigned format);
bool vb_format_from_option(const char *name, enum vb_format *format);

/* The next that is built, going round. In a build with one format, that one. */
enum vb_format vb_next_format(enum vb_format format);

#endif
