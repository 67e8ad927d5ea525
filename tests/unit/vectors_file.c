#include "tests/unit/vectors_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SCENARIOS = 64 };

json_t *member(const json_t *object, const char *path)
{
    const char *dot = strchr(path, '.');
    json_t *found = dot ? json_object_get(json_object_getn(object, path, dot - path), dot + 1)
                        : json_object_get(object, path);

    if (!found)
        fail_msg("a line of the vectors has no %s", path);
    return found;
}

uint64_t number(const json_t *object, const char *path)
{
    const json_t *value = member(object, path);

    if (json_is_string(value))
        return strtoull(json_string_value(value), NULL, 16);
    return (uint64_t)json_integer_value(value);
}

static uint64_t optional_number(const json_t *object, const char *name)
{
    return json_object_get(object, name) ? number(object, name) : 0;
}

bool text_is(const json_t *object, const char *path, const char *text)
{
    return strcmp(json_string_value(member(object, path)), text) == 0;
}

size_t decode_hex(const json_t *hex, uint8_t *bytes, size_t room)
{
    const char *digits = json_string_value(hex);
    size_t count = json_string_length(hex) / 2;

    assert_in_range(count, 0, room);
    for (size_t i = 0; i < count; i++) {
        char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};

        bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return count;
}

uint64_t scenario_user_tag(const struct scenario *scenario)
{
    if (scenario->blueflame && scenario->has_srq)
        return number(scenario->setup, "srq.srqn");
    return optional_number(scenario->setup,
                           scenario->format == VB_FORMAT_IRDMA ? "compl_ctx" : "uidx");
}

struct vb_address_config scenario_address(const struct scenario *scenario)
{
    enum { IPV4_DIGITS_AT = 24 };
    const json_t *handle = member(scenario->setup, "ah");
    const char *gid = json_string_value(member(handle, "dgid"));
    bool by_lid = scenario->format == VB_FORMAT_MLX5;

    return (struct vb_address_config){
        .number = (uint32_t)number(handle, by_lid ? "dlid" : "ah_id"),
        .by_lid = by_lid,
        .ipv4 = (uint32_t)strtoul(gid + IPV4_DIGITS_AT, NULL, 16),
        .traffic_class = (uint8_t)number(handle, "traffic_class"),
        .hop_limit = (uint8_t)number(handle, "hop_limit"),
        .service_level = (uint8_t)number(handle, "sl"),
        .flow_label = (uint32_t)number(handle, "flow_label"),
    };
}

enum vb_wc_status scenario_error(const struct scenario *scenario)
{
    for (size_t i = 0; i < json_array_size(scenario->steps); i++) {
        json_t *first =
            json_array_get(json_object_get(json_array_get(scenario->steps, i), "wc"), 0);

        if (first && number(first, "status") != VB_WC_SUCCESS)
            return (enum vb_wc_status)number(first, "status");
    }
    return VB_WC_SUCCESS;
}

/* Records are called qp_db, srq_db and cq_db, or qp_shadow and cq_shadow. */
static enum region region_named(const char *name)
{
    bool is_record = strchr(name, '_') != NULL;

    if (strncmp(name, "qp", 2) == 0)
        return is_record ? REGION_QP_RECORD : REGION_QP;
    if (strncmp(name, "srq", 3) == 0)
        return is_record ? REGION_SRQ_RECORD : REGION_SRQ;
    return is_record ? REGION_CQ_RECORD : REGION_CQ;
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

struct fake_doorbell read_doorbell(const json_t *store)
{
    uint8_t bytes[sizeof(uint64_t)];
    struct fake_doorbell doorbell = {
        .address = (uint32_t)number(store, "off"),
        .bytes = (unsigned)decode_hex(member(store, "hex"), bytes, sizeof bytes),
    };

    for (unsigned i = 0; i < doorbell.bytes; i++)
        doorbell.value |= (uint64_t)bytes[i] << 8 * i;
    return doorbell;
}

static enum vb_wr_opcode read_opcode(const json_t *request)
{
    static const char *const names[] = {
        [VB_WR_WRITE] = "RDMA_WRITE",
        [VB_WR_WRITE_IMMEDIATE] = "RDMA_WRITE_WITH_IMM",
        [VB_WR_SEND] = "SEND",
        [VB_WR_SEND_IMMEDIATE] = "SEND_WITH_IMM",
        [VB_WR_READ] = "RDMA_READ",
        [VB_WR_COMPARE_SWAP] = "ATOMIC_CMP_AND_SWP",
        [VB_WR_FETCH_ADD] = "ATOMIC_FETCH_AND_ADD",
        [VB_WR_LOCAL_INVALIDATE] = "LOCAL_INV",
        [VB_WR_BIND] = "BIND_MW",
        [VB_WR_SEND_INVALIDATE] = "SEND_WITH_INV",
    };
    size_t opcode = 0;

    while (opcode < COUNT_OF(names) && !text_is(request, "opcode", names[opcode]))
        opcode++;
    assert_in_range(opcode, 0, COUNT_OF(names) - 1);
    return (enum vb_wr_opcode)opcode;
}

static unsigned read_flags(const json_t *flags)
{
    static const char *const names_by_bit[] = {"FENCE", "SIGNALED", "SOLICITED", "INLINE"};
    unsigned bits = 0;

    for (size_t i = 0; i < json_array_size(flags); i++)
        for (size_t bit = 0; bit < COUNT_OF(names_by_bit); bit++)
            if (strcmp(json_string_value(json_array_get(flags, i)), names_by_bit[bit]) == 0)
                bits |= 1U << bit;
    return bits;
}

/* Inline buffers are laid end to end in inline_data. */
static uint32_t read_sges(const json_t *request, struct vb_sge *sges, uint8_t *inline_data)
{
    const json_t *buffers = json_object_get(request, "inline");
    const json_t *list = buffers ? buffers : json_object_get(request, "sge");
    size_t used = 0;

    assert_in_range(json_array_size(list), 0, MAX_SGES);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);

        if (buffers) {
            size_t length = decode_hex(entry, inline_data + used, MAX_INLINE_BYTES - used);

            sges[i] = (struct vb_sge){(uintptr_t)(inline_data + used), (uint32_t)length, 0};
            used += length;
        } else {
            sges[i] = (struct vb_sge){number(entry, "addr"), (uint32_t)number(entry, "length"),
                                      (uint32_t)number(entry, "lkey")};
        }
    }
    return (uint32_t)json_array_size(list);
}

static struct vb_mapping read_bind(const json_t *request)
{
    return (struct vb_mapping){
        .key = (uint32_t)number(request, "mw_rkey"),
        .key_byte = (uint8_t)number(request, "new_rkey"),
        .rights = (uint8_t)number(request, "access"),
        .start = number(request, "addr"),
        .length = number(request, "length"),
        .window_kind =
            number(request, "mw_type") == 1 ? VB_KEY_KIND_WINDOW_1 : VB_KEY_KIND_WINDOW_2,
        .parent_key = (uint32_t)number(request, "mr_key"),
    };
}

/* All but the links, the id and the list. */
static struct vb_send_wr read_send(const json_t *request, const struct vb_address *address)
{
    struct vb_send_wr wr = {
        .opcode = json_object_get(request, "opcode") ? read_opcode(request) : VB_WR_SEND,
        .flags = read_flags(json_object_get(request, "flags")),
        .immediate = (uint32_t)optional_number(request, "imm"),
        .remote_address = optional_number(request, "remote_addr"),
        .remote_key = (uint32_t)optional_number(request, "rkey"),
        .invalidate_key = (uint32_t)optional_number(request, "invalidate_rkey"),
        .swap_or_add = optional_number(request, "compare_add"),
        .destination = {address, (uint32_t)optional_number(request, "remote_qpn"),
                        (uint32_t)optional_number(request, "remote_qkey")},
    };

    if (wr.opcode == VB_WR_COMPARE_SWAP) {
        wr.compare = number(request, "compare_add");
        wr.swap_or_add = number(request, "swap");
    }
    if (wr.opcode == VB_WR_BIND)
        wr.mapping = read_bind(request);
    return wr;
}

bool posts_receives(const json_t *step)
{
    return text_is(step, "kind", "post_recv") || text_is(step, "kind", "post_srq_recv");
}

void read_chain(struct chain *chain, const json_t *step, const struct vb_address *address)
{
    const json_t *requests = member(step, "wr");

    chain->count = json_array_size(requests);
    assert_in_range(chain->count, 1, MAX_CHAIN);
    for (size_t i = 0; i < chain->count; i++) {
        const json_t *request = json_array_get(requests, i);
        bool is_last = i + 1 == chain->count;

        chain->receives[i] = (struct vb_receive_wr){
            .next = is_last ? NULL : &chain->receives[i + 1],
            .id = number(request, "wr_id"),
            .sges = chain->sges[i],
            .sge_count = read_sges(request, chain->sges[i], chain->inline_data[i]),
        };
        chain->sends[i] = read_send(request, address);
        chain->sends[i].next = is_last ? NULL : &chain->sends[i + 1];
        chain->sends[i].id = chain->receives[i].id;
        chain->sends[i].sges = chain->sges[i];
        chain->sends[i].sge_count = chain->receives[i].sge_count;
    }
}

static enum vb_qp_type read_qp_type(const json_t *setup)
{
    if (text_is(setup, "qp_type", "RC"))
        return VB_QP_TYPE_RC;
    return text_is(setup, "qp_type", "UC") ? VB_QP_TYPE_UC : VB_QP_TYPE_UD;
}

static void begin_scenario(struct scenario *scenario, enum vb_format format, json_t *setup)
{
    const char *variant = json_string_value(member(setup, "variant"));

    *scenario = (struct scenario){
        .format = format,
        .type = read_qp_type(setup),
        .blueflame = strstr(variant, "_bf") != NULL,
        .has_srq = text_is(setup, "scenario", "srq"),
        .refused = json_object_get(setup, "refused") != NULL,
        .setup = json_incref(setup),
        .steps = json_array(),
    };
    snprintf(scenario->name, sizeof scenario->name, "%s %s", variant,
             json_string_value(member(setup, "scenario")));
}

/* irdma's provider takes a received write with immediate for a send. */
static void mend_completion(json_t *step)
{
    if (text_is(step, "name", "recv_write_imm"))
        json_object_set_new(json_array_get(member(step, "wc"), 0), "opcode",
                            json_integer(VB_WC_RECEIVE_WRITE_IMMEDIATE));
}

static size_t load(const char *path, enum vb_format format, struct scenario *scenarios,
                   size_t count)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t room = 0;

    assert_non_null(file);
    while (getline(&text, &room, file) > 0) {
        json_t *line = json_loads(text, 0, NULL);

        if (text_is(line, "kind", "setup")) {
            assert_in_range(count, 0, MAX_SCENARIOS - 1);
            begin_scenario(&scenarios[count++], format, line);
        } else if (!text_is(line, "kind", "device")) {
            mend_completion(line);
            json_array_append(scenarios[count - 1].steps, line);
        }
        json_decref(line);
    }
    free(text);
    fclose(file);
    return count;
}

int run_scenarios(bool (*wanted)(const struct scenario *), CMUnitTestFunction test)
{
    static struct scenario scenarios[MAX_SCENARIOS];
    struct CMUnitTest tests[MAX_SCENARIOS] = {0};
    size_t loaded = load("tests/vectors/irdma.jsonl", VB_FORMAT_IRDMA, scenarios, 0);
    size_t count = 0;

    loaded = load("tests/vectors/mlx5.jsonl", VB_FORMAT_MLX5, scenarios, loaded);
    for (struct scenario *scenario = scenarios; scenario < scenarios + loaded; scenario++) {
        if (!wanted || wanted(scenario))
            tests[count++] = (struct CMUnitTest){
                .name = scenario->name, .test_func = test, .initial_state = scenario};
    }
    /* So that no scenario drops out unnoticed: 18 of irdma, 22 of mlx5, 5 with BlueFlame. */
    assert_int_equal(loaded, 45);
    return _cmocka_run_group_tests("vectors", tests, count, NULL, NULL);
}
