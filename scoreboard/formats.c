#include "scoreboard/formats.h"

#define HAS(feature) (1U << SB_HAS_##feature)

#define USUAL (HAS(SRQ) | HAS(SQE) | HAS(MANY_SGES) | HAS(ATOMICS) | HAS(EVERY_STATUS))
#define MELLANOX (USUAL | HAS(UC) | HAS(RESIZE) | HAS(HANDLE))

/* clang-format off */
const struct sb_format sb_formats[VB_SB_FORMATS] = {
    [VB_SB_IRDMA] = {
        .features = HAS(RESIZE) | HAS(NOP) | HAS(LOCAL_FENCE) | HAS(WINDOWS) |
                    HAS(ZERO_BASED_WINDOWS) | HAS(REGISTRATION) | HAS(ZERO_BASED_REGISTRATION) |
                    HAS(READ_INVALIDATE) | HAS(FATAL_STATUS) | HAS(HANDLE),
        .error_lands_on_oldest = true,
        .write_immediate_as_receive = true,
        .polling_overtakes_arm = true,
        .gives_source_mac = true},

    [VB_SB_MLX5] = {
        .features = MELLANOX | HAS(NOP) | HAS(LOCAL_FENCE) | HAS(WINDOWS) | HAS(REGISTRATION) |
                    HAS(ZERO_BASED_WINDOWS) | HAS(MAC),
        .gives_pkey_index = true},

    [VB_SB_MLX4] = {
        .features = MELLANOX | HAS(NOP) | HAS(LOCAL_FENCE) | HAS(WINDOWS) |
                    HAS(ZERO_BASED_WINDOWS) | HAS(MAC) | HAS(GID_LOOKUP),
        .gives_pkey_index = true},

    [VB_SB_TAVOR] = {
        .features = MELLANOX | HAS(GID_LOOKUP) | HAS(VECTOR),
        .gives_pkey_index = true,
        .rings_for_rq = true,
        .rings_for_srq = true,
        .rings_for_poll = true,
        .rings_for_purge = true},

    [VB_SB_ARBEL] = {
        .features = MELLANOX | HAS(GID_LOOKUP),
        .gives_pkey_index = true},

    [VB_SB_HNS] = {
        .features = USUAL | HAS(LOCAL_FENCE) | HAS(WINDOWS) | HAS(MAC) | HAS(GID_LOOKUP),
        .holds_only_dscp = true,
        .gives_source_mac = true,
        .rings_for_srq = true,
        .rings_for_purge = true},
};
/* clang-format on */

const char *sb_explain_lack(enum sb_feature feature)
{
    static const char *const lacks[SB_FEATURES] = {
        [SB_HAS_UC] = "the format has no UC",
        [SB_HAS_SRQ] = "the format has no SRQ",
        [SB_HAS_SQE] = "the format has no SQE",
        [SB_HAS_RESIZE] = "the format cannot resize a CQ",
        [SB_HAS_MANY_SGES] = "the format's WQEs hold at most 13 SGEs",
        [SB_HAS_ATOMICS] = "the format cannot post atomics",
        [SB_HAS_NOP] = "the format has no NOP",
        [SB_HAS_LOCAL_FENCE] = "the format has no local fence",
        [SB_HAS_WINDOWS] = "the format has no windows and no invalidation",
        [SB_HAS_ZERO_BASED_WINDOWS] = "the format has no zero-based windows",
        [SB_HAS_REGISTRATION] = "the format has no fast registration",
        [SB_HAS_ZERO_BASED_REGISTRATION] = "the format has no zero-based registration",
        [SB_HAS_READ_INVALIDATE] = "the format has no read with invalidate",
        [SB_HAS_EVERY_STATUS] = "the format has no code for this status",
        [SB_HAS_FATAL_STATUS] = "the format has a code for each error, so none is just fatal",
        [SB_HAS_MAC] = "the format's WQEs hold no MAC",
        [SB_HAS_HANDLE] = "the format's WQEs name no handle and no LID",
        [SB_HAS_GID_LOOKUP] = "the format does not look up the MAC for a GID",
        [SB_HAS_VECTOR] = "the format has no address vectors in memory",
    };
    return lacks[feature];
}
