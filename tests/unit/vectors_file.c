#include "tests/unit/vectors_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SCENARIOS = 160 };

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

uint64_t optional_number(const json_t *object, const char *name)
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
    if (scenario->format == VB_FORMAT_MLX5 && scenario->blueflame && scenario->has_srq)
        return number(scenario->setup, "srq.srqn");
    return optional_number(scenario->setup,
                           scenario->format == VB_FORMAT_IRDMA ? "compl_ctx" : "uidx");
}

struct vb_address_config scenario_address(const struct scenario *scenario)
{
    enum { IPV4_DIGITS_AT = 24 };
    const json_t *handle = member(scenario->setup, "ah");
    const char *gid = json_string_value(member(handle, "dgid"));
    bool by_lid = scenario->format != VB_FORMAT_IRDMA && scenario->format != VB_FORMAT_HNS;

    return (struct vb_address_config){
        .number = (uint32_t)number(handle, scenario->format == VB_FORMAT_IRDMA ? "ah_id" : "dlid"),
        .pd = (uint32_t)number(scenario->setup, "pdn"),
        .mac = PEER_MAC,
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
        .wide_cqes = strstr(variant, "cqe64") != NULL || strcmp(variant, "hip09") == 0,
        .is_hip08 = strcmp(variant, "hip08") == 0,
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

static size_t load(enum vb_format format, struct scenario *scenarios, size_t count)
{
    static const char *const paths[FAKE_FORMATS] = {
        [VB_FORMAT_IRDMA] = "tests/vectors/irdma.jsonl",
        [VB_FORMAT_MLX5] = "tests/vectors/mlx5.jsonl",
        [VB_FORMAT_MLX4] = "tests/vectors/mlx4.jsonl",
        [VB_FORMAT_TAVOR] = "tests/vectors/tavor.jsonl",
        [VB_FORMAT_ARBEL] = "tests/vectors/arbel.jsonl",
        [VB_FORMAT_HNS] = "tests/vectors/hns.jsonl",
    };
    FILE *file = fopen(paths[format], "r");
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
    size_t loaded = 0;
    size_t count = 0;

    for (int format = 0; format < FAKE_FORMATS; format++)
        loaded = load((enum vb_format)format, scenarios, loaded);
    for (struct scenario *scenario = scenarios; scenario < scenarios + loaded; scenario++) {
        if (!wanted || wanted(scenario))
            tests[count++] = (struct CMUnitTest){
                .name = scenario->name, .test_func = test, .initial_state = scenario};
    }
    /* So that no scenario drops out unnoticed. */
    assert_int_equal(loaded, 155);
    return _cmocka_run_group_tests("vectors", tests, count, NULL, NULL);
}
