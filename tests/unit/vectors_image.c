/* The provider's memory and doorbells. */
#include "tests/unit/vectors_file.h"

#include <string.h>

static enum region region_named(const char *name)
{
    static const struct {
        const char *name;
        enum region region;
    } regions[] = {
        {"qp", REGION_QP},
        {"qp_db", REGION_QP_RECORD},
        {"qp_shadow", REGION_QP_RECORD},
        {"rq_db", REGION_QP_RECORD},
        {"sq_db", REGION_SQ_RECORD},
        {"cq", REGION_CQ},
        {"cq_db", REGION_CQ_RECORD},
        {"cq_shadow", REGION_CQ_RECORD},
        {"cq_arm_db", REGION_ARM_RECORD},
        {"srq", REGION_SRQ},
        {"srq_db", REGION_SRQ_RECORD},
        {"srq_idx", REGION_SRQ_INDEX},
        {"av", REGION_ADDRESS_VECTOR},
    };

    for (size_t i = 0; i < COUNT_OF(regions); i++)
        if (strcmp(name, regions[i].name) == 0)
            return regions[i].region;
    fail_msg("the vectors have an unknown region, %s", name);
    return REGION_QP;
}

void size_regions(struct image *image, const struct scenario *scenario)
{
    json_t *regions = member(scenario->setup, "regions");

    *image = (struct image){0};
    for (void *at = json_object_iter(regions); at; at = json_object_iter_next(regions, at)) {
        const char *name = json_object_iter_key(at);

        image->size[region_named(name)] = number(regions, name);
    }
}

void apply_patches(struct image *image, const json_t *patches)
{
    for (size_t i = 0; i < json_array_size(patches); i++) {
        const json_t *patch = json_array_get(patches, i);
        enum region region = region_named(json_string_value(member(patch, "region")));
        size_t offset = number(patch, "off");

        assert_in_range(offset, 0, image->size[region]);
        decode_hex(member(patch, "hex"), image->bytes[region] + offset,
                   image->size[region] - offset);
    }
}

/* irdma's provider leaves an earlier SGE in a receive that has none. */
static void mend_stale_sge(struct image *image, const json_t *step)
{
    const json_t *patch = json_array_get(member(step, "mem"), 0);

    vb_irdma_fragment_pack(&(struct vb_irdma_fragment){.valid = true},
                           image->bytes[REGION_QP] + number(patch, "off"));
}

/* hns's provider lets inline data run past the end of the extension, into the RQ. */
static void measure_overrun(struct image *image, const json_t *setup, const json_t *step)
{
    const json_t *patch = json_array_get(member(step, "mem"), 0);
    struct vb_hns_wqe wqe = vb_hns_wqe_unpack(image->bytes[REGION_QP] + number(patch, "off"));

    image->overrun =
        wqe.length - (number(setup, "ext_sge.slots") - wqe.first_entry) * VB_HNS_DATA_BYTES;
}

void apply_step(struct image *image, const struct scenario *scenario, const json_t *step)
{
    const json_t *setup = scenario->setup;
    bool has_defect = json_object_get(step, "note") && json_object_get(step, "wr");

    /* A provider may leave a part of a WQE that it refuses. */
    if (json_object_get(step, "wr") && number(step, "ret") != 0)
        return;
    apply_patches(image, json_object_get(step, "device_init"));
    apply_patches(image, member(step, "mem"));
    if (has_defect && scenario->format == VB_FORMAT_IRDMA)
        mend_stale_sge(image, step);
    if (has_defect && scenario->format == VB_FORMAT_HNS)
        measure_overrun(image, setup, step);
    /* A later patch may bring back the bytes that should have been replaced. */
    if (image->overrun > 0)
        memcpy(image->bytes[REGION_QP] + number(setup, "ext_sge.off"),
               image->bytes[REGION_QP] + number(setup, "rq.off"), image->overrun);
}

/* mlx4's provider maps its BlueFlame registers as a second page. */
struct fake_doorbell read_doorbell(const json_t *store)
{
    bool is_blueflame = number(store, "page") == FAKE_PAGE_BYTES;
    uint8_t bytes[sizeof(uint64_t)];
    struct fake_doorbell doorbell = {
        .address = (uint32_t)number(store, "off") + (is_blueflame ? VB_MLX4_BLUEFLAME : 0),
        .bytes = (unsigned)decode_hex(member(store, "hex"), bytes, sizeof bytes),
    };

    for (unsigned i = 0; i < doorbell.bytes; i++)
        doorbell.value |= (uint64_t)bytes[i] << 8 * i;
    return doorbell;
}
