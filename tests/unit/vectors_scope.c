/*
 * The vectors hold operations that the engine lacks. Those at the end of a scenario are cut off.
 * One in the middle is edited into a supported operation that takes the same slots of the same
 * rings, so every later step keeps its bytes and its place.
 */
#include "tests/unit/vectors_file.h"

#include <stdio.h>
#include <string.h>

enum { WC_BIND_ERROR = 6, WC_LOCAL_ACCESS_ERROR = 8, MAX_PATCH_BYTES = 64 };

struct patch {
    json_t *json;
    uint8_t bytes[MAX_PATCH_BYTES];
    size_t length;
};

/* The first entry of a step's mem, mmio or cqe_in. */
static struct patch open_patch(const json_t *step, const char *list)
{
    struct patch patch = {.json = json_array_get(member(step, list), 0)};

    patch.length = decode_hex(member(patch.json, "hex"), patch.bytes, sizeof patch.bytes);
    return patch;
}

static void save_patch(const struct patch *patch)
{
    char digits[2 * MAX_PATCH_BYTES + 1] = "";

    for (size_t i = 0; i < patch->length; i++)
        snprintf(digits + 2 * i, 3, "%02x", patch->bytes[i]);
    json_object_set_new(patch->json, "hex", json_string(digits));
}

static void set_in_first_wc(json_t *poll, const char *field, int value)
{
    json_object_set_new(json_array_get(member(poll, "wc"), 0), field, json_integer(value));
}

/* An mlx5 atomic and an empty write both take one block, and begin with the same two segments. */
static void turn_atomic_into_write(json_t *post, json_t *poll)
{
    enum { WRITE_BYTES = VB_MLX5_CONTROL_BYTES + VB_MLX5_REMOTE_BYTES };
    json_t *request = json_array_get(member(post, "wr"), 0);
    struct patch wqe = open_patch(post, "mem");
    struct patch doorbell = open_patch(post, "mmio");
    struct patch slot = open_patch(poll, "cqe_in");
    struct vb_mlx5_control control = vb_mlx5_control_unpack(wqe.bytes);
    struct vb_mlx5_cqe cqe = vb_mlx5_cqe_unpack(slot.bytes);

    json_object_set_new(request, "opcode", json_string("RDMA_WRITE"));
    json_array_clear(member(request, "sge"));
    control.op = VB_MLX5_OP_WRITE;
    control.size = WRITE_BYTES / VB_MLX5_DATA_BYTES;
    vb_mlx5_control_pack(&control, wqe.bytes);
    memset(wqe.bytes + WRITE_BYTES, 0, wqe.length - WRITE_BYTES);
    memcpy(doorbell.bytes, wqe.bytes, doorbell.length);
    cqe.op = VB_MLX5_OP_WRITE;
    vb_mlx5_cqe_pack(&cqe, slot.bytes);
    set_in_first_wc(poll, "opcode", VB_WC_WRITE);
    save_patch(&wqe);
    save_patch(&doorbell);
    save_patch(&slot);
}

/* A received send with invalidate becomes a plain send. Packing drops irdma's invalidated key. */
static void drop_invalidate(enum vb_format format, json_t *poll)
{
    struct patch slot = open_patch(poll, "cqe_in");

    if (format == VB_FORMAT_IRDMA) {
        struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(slot.bytes);

        cqe.op = VB_BTH_OPCODE_SEND_ONLY;
        vb_irdma_cqe_pack(&cqe, slot.bytes);
    } else {
        struct vb_mlx5_cqe cqe = vb_mlx5_cqe_unpack(slot.bytes);

        cqe.kind = VB_MLX5_CQE_KIND_RECEIVE_SEND;
        vb_mlx5_cqe_pack(&cqe, slot.bytes);
    }
    set_in_first_wc(poll, "wc_flags", 0);
    save_patch(&slot);
}

static bool posts_unsupported(const json_t *step)
{
    const json_t *request = json_array_get(json_object_get(step, "wr"), 0);

    return json_object_get(request, "opcode") && number(step, "ret") == 0 &&
           read_opcode(request) == UNSUPPORTED_OPCODE;
}

static void cut_unsupported_end(json_t *steps)
{
    size_t end = json_array_size(steps);

    for (size_t i = end; i-- > 0;) {
        const json_t *step = json_array_get(steps, i);

        if (posts_unsupported(step))
            end = i;
        else if (!text_is(step, "kind", "poll_cq"))
            break;
    }
    while (json_array_size(steps) > end)
        json_array_remove(steps, end);
}

bool bring_into_scope(struct scenario *scenario)
{
    const json_t *setup = scenario->setup;
    int error = scenario_error(scenario);

    if (!text_is(setup, "qp_type", "RC") || text_is(setup, "scenario", "srq") ||
        error == WC_BIND_ERROR || error == WC_LOCAL_ACCESS_ERROR)
        return false;
    cut_unsupported_end(scenario->steps);
    for (size_t i = 0; i < json_array_size(scenario->steps); i++) {
        json_t *step = json_array_get(scenario->steps, i);

        if (posts_unsupported(step))
            turn_atomic_into_write(step, json_array_get(scenario->steps, i + 1));
        else if (text_is(step, "name", "recv_send_inv"))
            drop_invalidate(scenario->format, step);
        else if (text_is(step, "name", "recv_write_imm")) /* irdma's provider gets this wrong */
            set_in_first_wc(step, "opcode", VB_WC_RECEIVE_WRITE_IMMEDIATE);
    }
    return true;
}
