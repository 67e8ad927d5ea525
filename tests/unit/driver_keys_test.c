/* Keys and address handles. */
#include "tests/unit/driver_bench.h"

static void test_key_has_its_page_table(void **state)
{
    struct vb_key key;

    (void)state;
    assert_int_equal(vb_create_key(&fake.device, &key, &three_pages), 0);

    struct vb_create_key_command command = vb_create_key_command_unpack(fake.last_command);

    assert_int_equal(key.value, command.number << 8 | three_pages.key_byte);
    assert_int_equal(command.page_table, key.page_table.bus);
    assert_memory_equal(key.page_table.host, pages, sizeof pages);
    assert_int_equal(vb_destroy_key(&key), 0);
}

static void test_other_keys_need_no_page_table(void **state)
{
    const struct vb_key_config configs[] = {
        {.index = 2, .kind = VB_KEY_KIND_WINDOW_2},
        {.index = 2,
         .kind = VB_KEY_KIND_REGION,
         .contiguous = true,
         .privileged = true,
         .length = VB_ALL_MEMORY},
        {.index = 2,
         .kind = VB_KEY_KIND_REGION,
         .contiguous = true,
         .zero_based = true,
         .bus_address = 0x1234,
         .length = 1},
    };
    struct vb_key key;

    (void)state;
    fake.allocations_left = 0;
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        assert_int_equal(vb_create_key(&fake.device, &key, &configs[i]), 0);

        struct vb_create_key_command command = vb_create_key_command_unpack(fake.last_command);

        assert_int_equal(command.kind, configs[i].kind);
        assert_int_equal(command.page_table, configs[i].bus_address);
        assert_int_equal(command.length, configs[i].length);
        assert_int_equal(command.privileged, configs[i].privileged);
        assert_int_equal(command.zero_based, configs[i].zero_based);
        assert_int_equal(vb_destroy_key(&key), 0);
    }
}

static void test_bad_addresses_are_refused(void **state)
{
    static const struct {
        struct vb_address_config config;
        int result;
    } cases[] = {
        {{.number = 2, .mac = 0}, VB_ERROR_ADDRESS},
        {{.number = 0, .mac = 2, .by_lid = true}, VB_ERROR_ADDRESS},
        {{.number = 2, .mac = 0x01005e000001}, VB_ERROR_NOT_MODELLED},
        {{.number = 2, .mac = 2, .ipv4 = 0xe0000001}, VB_ERROR_NOT_MODELLED},
        {{.number = 0xc000, .mac = 2, .by_lid = true}, VB_ERROR_NOT_MODELLED},
        {{.number = 2, .mac = 1ULL << 49}, VB_ERROR_RANGE},
        {{.number = 2, .mac = 2, .flow_label = 1 << 20}, VB_ERROR_RANGE},
        {{.number = 8, .mac = 2}, VB_ERROR_NUMBER},
    };
    struct vb_address address;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(vb_create_address(&fake.device, &address, &cases[i].config),
                         cases[i].result);
    assert_int_equal(fake.commands_run, 0);
}

static void test_bad_keys_are_refused(void **state)
{
    static const uint64_t unaligned[] = {0x800};
    static const struct {
        struct vb_key_config config;
        int result;
    } cases[] = {
        {{.index = 2, .start = 0xfff, .length = 2, .page_log = 12, .pages = pages, .page_count = 1},
         VB_ERROR_PAGES},
        {{.index = 2, .length = 1, .page_log = 12, .pages = unaligned, .page_count = 1},
         VB_ERROR_PAGES},
        {{.index = 2, .page_log = 11}, VB_ERROR_RANGE},
        {{.index = 2, .page_log = 32}, VB_ERROR_RANGE},
        {{.index = 2, .length = 1ULL << 48, .page_log = 31}, VB_ERROR_RANGE},
        {{.index = 2, .start = UINT64_MAX, .length = 2, .page_log = 12}, VB_ERROR_RANGE},
        {{.index = 2, .pd = 1 << 24, .page_log = 12}, VB_ERROR_RANGE},
        {{.index = VB_MELLANOX_END_KEY >> 8, .page_log = 12}, VB_ERROR_NUMBER},
        {{.index = 2, .kind = VB_KEY_KIND_ADDRESS}, VB_ERROR_RANGE},
        {{.index = 2, .rights = 32, .page_log = 12}, VB_ERROR_RANGE},
        {{.index = 2, .contiguous = true, .bus_address = 2, .length = VB_ALL_MEMORY},
         VB_ERROR_RANGE},
        {{.index = 8, .page_log = 12}, VB_ERROR_NUMBER},
    };
    struct vb_key key;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(vb_create_key(&fake.device, &key, &cases[i].config), cases[i].result);
    assert_int_equal(fake.commands_run, 0);
}

static void test_numbers_are_given_once(void **state)
{
    struct vb_key keys[6]; /* a table of 8, less indices 0 and 1 */
    struct vb_key extra;
    struct vb_key_config chosen = three_pages;

    (void)state;
    fake.status = VB_COMMAND_STATUS_BAD_VALUE;
    assert_int_equal(vb_create_key(&fake.device, &extra, &three_pages), fake.status);
    fake.status = VB_COMMAND_STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(vb_create_key(&fake.device, &keys[i], &three_pages), 0);
    chosen.index = keys[3].value >> 8;
    assert_int_equal(vb_create_key(&fake.device, &extra, &three_pages), VB_ERROR_NUMBER);
    assert_int_equal(vb_create_key(&fake.device, &extra, &chosen), VB_ERROR_NUMBER);
    assert_int_equal(vb_destroy_key(&keys[3]), 0);
    assert_int_equal(vb_create_key(&fake.device, &keys[3], &chosen), 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(vb_destroy_key(&keys[i]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DEVICE(test_key_has_its_page_table),
        WITH_DEVICE(test_other_keys_need_no_page_table),
        WITH_DEVICE(test_bad_addresses_are_refused),
        WITH_DEVICE(test_bad_keys_are_refused),
        WITH_DEVICE(test_numbers_are_given_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
