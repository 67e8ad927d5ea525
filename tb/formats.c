#include "tb/formats.h"

#include <string.h>

enum { MELLANOX_LSO = 0x0e, MTHCA_BIND = 0x18, IRDMA_GEN3_ATOMIC = 0x0f, HNS_FAST_REGISTER = 0x0a };

enum {
    USUAL = VB_FLUSHES_EACH_WQE | VB_CQ_HAS_RECORD | VB_PROBES_RECEIVES,
    MELLANOX = USUAL | VB_CARRIES_LID | VB_SRQ_HAS_RECORD,
    UNDEFINED = 0x1d, /* where an opcode has five bits */
};

#define MTHCA_OPCODES                                                                              \
    {                                                                                              \
        UNDEFINED, MTHCA_BIND, VB_MTHCA_OP_WRITE, VB_MTHCA_OP_READ, VB_MTHCA_OP_FETCH_ADD,         \
            UNDEFINED, UNDEFINED                                                                   \
    }

const struct vb_format_facts vb_formats[VB_FORMAT_COUNT] = {
    [VB_FORMAT_IRDMA] = {"irdma",
                         VB_SB_IRDMA,
                         VB_CQ_HAS_RECORD | VB_PROBES_RECEIVES,
                         {0x3d, IRDMA_GEN3_ATOMIC, VB_IRDMA_OP_WRITE, VB_IRDMA_OP_READ, 0x3d,
                          VB_IRDMA_OP_SEND_INVALIDATE, VB_IRDMA_OP_LOCAL_INVALIDATE}},
    [VB_FORMAT_MLX5] = {"mlx5",
                        VB_SB_MLX5,
                        MELLANOX | VB_CARRIES_MAC | VB_REGISTRATION_GRANTS_BIND,
                        {0xfe, MELLANOX_LSO, VB_MLX5_OP_WRITE, VB_MLX5_OP_READ,
                         VB_MLX5_OP_FETCH_ADD, VB_MLX5_OP_SEND_INVALIDATE, 0xfe}},
    [VB_FORMAT_MLX4] = {"mlx4",
                        VB_SB_MLX4,
                        MELLANOX | VB_CARRIES_MAC | VB_CARRIES_LONE_GID,
                        {UNDEFINED, MELLANOX_LSO, VB_MLX4_OP_WRITE, VB_MLX4_OP_READ,
                         VB_MLX4_OP_FETCH_ADD, VB_MLX4_OP_SEND_INVALIDATE,
                         VB_MLX4_OP_LOCAL_INVALIDATE}},
    [VB_FORMAT_TAVOR] = {"tavor", VB_SB_TAVOR, VB_CARRIES_LID | VB_CARRIES_LONE_GID, MTHCA_OPCODES},
    [VB_FORMAT_ARBEL] = {"arbel", VB_SB_ARBEL, MELLANOX | VB_CARRIES_LONE_GID, MTHCA_OPCODES},
    [VB_FORMAT_HNS] = {"hns",
                       VB_SB_HNS,
                       USUAL | VB_CARRIES_MAC | VB_CARRIES_LONE_GID | VB_ATOMIC_HAS_ONE_SGE |
                           VB_CQ_USES_EVERY_SLOT,
                       {UNDEFINED, HNS_FAST_REGISTER, VB_HNS_OP_WRITE, VB_HNS_OP_READ,
                        VB_HNS_OP_FETCH_ADD, VB_HNS_OP_SEND_INVALIDATE,
                        VB_HNS_OP_LOCAL_INVALIDATE}},
};

bool vb_format_is_built(unsigned format)
{
    return VB_FORMATS_BUILT >> format & 1;
}

const char *vb_format_option(unsigned format)
{
    return format < VB_FORMAT_COUNT ? vb_formats[format].name : NULL;
}

bool vb_format_from_option(const char *name, enum vb_format *format)
{
    for (unsigned index = 0; index < VB_FORMAT_COUNT; index++) {
        if (strcmp(name, vb_formats[index].name) == 0) {
            *format = index;
            return true;
        }
    }
    return false;
}

enum vb_format vb_next_format(enum vb_format format)
{
    do
        format = (format + 1) % VB_FORMAT_COUNT;
    while (!vb_format_is_built(format));
    return format;
}
