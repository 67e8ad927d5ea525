/* Brings the engine up, moves data between two of its QPs, and recovers from an error. */
#include "board.h"
#include "driver/driver.h"
#include "port.h"

#ifndef FORMAT
#define FORMAT VB_FORMAT_MLX5
#endif

/* A step returns NULL, or why it failed. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int result = (call);                                                                       \
        if (result != 0)                                                                           \
            return vb_result_text(result);                                                         \
    } while (0)

enum { PAGE_LOG = 12, MESSAGE_BYTES = 2000, ATTEMPTS = 2 };

static struct vb_port port;
static struct vb_device device;
static struct vb_doorbell_page page;
static struct vb_cq cq;
static struct vb_qp sender, receiver;
static struct vb_key key;
static struct vb_block buffer; /* the message, and then the place that it goes to */
static unsigned completion_events;
static bool cq_has_failed;

static void print(const char *text)
{
    while (*text)
        board_put(*text++);
}

static void print_number(uint32_t number)
{
    if (number >= 10)
        print_number(number / 10);
    board_put((char)('0' + number % 10));
}

static void print_counters(void)
{
    for (unsigned counter = 0; counter < VB_COUNTERS; counter++) {
        uint32_t count = (uint32_t)board_read(NULL, VB_REG_COUNTERS + counter * sizeof(uint64_t));

        if (count == 0)
            continue;
        print(vb_counter_name(counter));
        print(" ");
        print_number(count);
        print("\n");
    }
}

static void on_event(void *context, const struct vb_event_entry *event)
{
    (void)context;
    completion_events += event->event_type == VB_EVENT_TYPE_COMPLETION;
    cq_has_failed |= event->event_type == VB_EVENT_TYPE_CQ_ERROR;
}

static const char *reset_engine(void)
{
    board_reset_engine();
    port = open_port(on_event);
    cq_has_failed = false;
    for (uint32_t attempt = 0; !(board_read(NULL, VB_REG_STATUS) & 1); attempt++)
        if (!port.wait(NULL, attempt))
            return "it never became ready";
    return NULL;
}

static const char *test_registers(void)
{
    if (board_read(NULL, VB_REG_VERSION) != VB_INTERFACE_VERSION)
        return "VERSION is not ours";
    if (board_read(NULL, VB_REG_TICK_CYCLES) != VB_TICK_CYCLES_AT_RESET ||
        board_read(NULL, VB_REG_ENABLE) != 0)
        return "a reset value is wrong";
    for (uint64_t bit = 1; bit != 0; bit <<= 1) {
        board_write(NULL, VB_REG_SCRATCH, bit, sizeof bit);
        if (board_read(NULL, VB_REG_SCRATCH) != bit)
            return "SCRATCH loses a bit";
    }
    return NULL;
}

static const char *create_objects(void)
{
    struct vb_device_config config = {.mac = BOARD_MAC,
                                      .ipv4 = BOARD_IPV4,
                                      .tick_cycles = 64,
                                      .qp_log = 2,
                                      .cq_log = 2,
                                      .key_log = 2,
                                      .command_log = 2,
                                      .event_log = 4};
    struct vb_qp_config qp = {
        .number = VB_ANY_NUMBER,
        .send_cq = &cq,
        .receive_cq = &cq,
        .caps = {.send_wrs = 4, .receive_wrs = 4, .send_sges = 1, .receive_sges = 1}};

    buffer = (struct vb_block){.bytes = 1 << PAGE_LOG, .alignment = 1 << PAGE_LOG};
    TRY(port.allocate(NULL, &buffer) ? 0 : VB_ERROR_NO_MEMORY);
    TRY(vb_open_device(&device, &port, &config));
    TRY(vb_open_doorbell_page(&device, &page, VB_ANY_NUMBER, 1, FORMAT));
    TRY(vb_create_cq(&page, &cq, &(struct vb_cq_config){.number = VB_ANY_NUMBER, .entries = 8}));
    TRY(vb_create_qp(&page, &sender, &qp));
    TRY(vb_create_qp(&page, &receiver, &qp));
    TRY(vb_create_key(&device, &key,
                      &(struct vb_key_config){.index = VB_ANY_NUMBER,
                                              .rights = VB_RIGHT_LOCAL_WRITE,
                                              .start = buffer.bus,
                                              .length = buffer.bytes,
                                              .page_log = PAGE_LOG,
                                              .pages = &buffer.bus,
                                              .page_count = 1}));
    return NULL;
}

/* From any state. The command holds every attribute, and each move names those that it takes. */
static int connect_qp(struct vb_qp *qp, const struct vb_qp *peer)
{
    static const uint32_t attributes[] = {
        [VB_QP_STATE_INIT] =
            VB_QP_ATTRIBUTE_ACCESS | VB_QP_ATTRIBUTE_PKEY_INDEX | VB_QP_ATTRIBUTE_PORT,
        [VB_QP_STATE_RTR] = VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_MTU | VB_QP_ATTRIBUTE_PEER_QPN |
                            VB_QP_ATTRIBUTE_RECEIVE_PSN | VB_QP_ATTRIBUTE_MAX_READS_IN |
                            VB_QP_ATTRIBUTE_MIN_RNR_TIMER,
        [VB_QP_STATE_RTS] = VB_QP_ATTRIBUTE_SEND_PSN | VB_QP_ATTRIBUTE_TIMEOUT |
                            VB_QP_ATTRIBUTE_RETRY_COUNT | VB_QP_ATTRIBUTE_RNR_RETRY |
                            VB_QP_ATTRIBUTE_MAX_READS_OUT};
    struct vb_modify_qp_command move = {.access = VB_RIGHT_REMOTE_WRITE,
                                        .port = VB_PORT_NUMBER,
                                        .peer_mac = BOARD_MAC,
                                        .peer_ipv4 = BOARD_IPV4,
                                        .peer_qpn = peer->number,
                                        .hop_limit = 64,
                                        .mtu_log = 10,
                                        .timeout = 7,
                                        .retry_count = 3};
    int result = 0;

    for (move.state = VB_QP_STATE_RESET; move.state <= VB_QP_STATE_RTS && !result; move.state++) {
        move.attributes = VB_QP_ATTRIBUTE_STATE | attributes[move.state];
        result = vb_modify_qp(qp, &move);
    }
    return result;
}

static const char *connect_queues(void)
{
    TRY(connect_qp(&sender, &receiver));
    TRY(connect_qp(&receiver, &sender));
    return NULL;
}

/* A CQE that came after the poll raises the event as soon as the CQ is armed. */
static const char *await_completion(enum vb_wc_status expected)
{
    struct vb_wc completion;
    int count;

    while ((count = vb_poll_cq(&cq, &completion, 1)) == 0) {
        TRY(vb_arm_cq(&cq, false));
        board_await_interrupt();
        vb_process_events(&device);
        TRY(board_engine_has_stopped() ? VB_ERROR_FATAL : 0);
        if (cq_has_failed)
            return "the CQ has failed";
    }
    TRY(count < 0 ? count : 0);
    if (completion.status == VB_WC_RETRY_EXCEEDED)
        return "the link is down";
    return completion.status == expected ? NULL : "a CQE has the wrong status";
}

static int post(enum vb_wr_opcode opcode)
{
    struct vb_sge message = {buffer.bus, MESSAGE_BYTES, key.value};

    return vb_post_send(&sender,
                        &(struct vb_send_wr){.opcode = opcode,
                                             .flags = VB_WR_SIGNALLED,
                                             .sges = &message,
                                             .sge_count = 1,
                                             .remote_address = buffer.bus + MESSAGE_BYTES,
                                             .remote_key = key.value},
                        NULL);
}

static const char *move_data(void)
{
    struct vb_sge place = {buffer.bus + MESSAGE_BYTES, MESSAGE_BYTES, key.value};

    for (unsigned i = 0; i < 2 * MESSAGE_BYTES; i++)
        buffer.host[i] = i < MESSAGE_BYTES ? (uint8_t)(i % 251 + 1) : 0;
    completion_events = 0;
    TRY(vb_post_receive(&receiver, &(struct vb_receive_wr){.sges = &place, .sge_count = 1}, NULL));
    TRY(post(VB_WR_SEND));
    for (int side = 0; side < 2; side++) {
        const char *cause = await_completion(VB_WC_SUCCESS);

        if (cause)
            return cause;
    }
    if (__builtin_memcmp(buffer.host, buffer.host + MESSAGE_BYTES, MESSAGE_BYTES) != 0)
        return "the bytes differ";
    return NULL;
}

static const char *expect_interrupt(void)
{
    return completion_events > 0 ? NULL : "there was none";
}

/* The key does not allow remote writes, so this one puts both QPs into ERR. */
static const char *cause_qp_error(void)
{
    TRY(post(VB_WR_WRITE));
    return await_completion(VB_WC_REMOTE_ACCESS);
}

static const struct step {
    const char *name;
    const char *(*run)(void);
} steps[] = {
    {"reset", reset_engine},      {"registers", test_registers},
    {"objects", create_objects},  {"connect", connect_queues},
    {"send", move_data},          {"completion interrupt", expect_interrupt},
    {"QP error", cause_qp_error}, {"reconnect", connect_queues},
    {"send again", move_data},    {0},
};

/* A reset cures whatever else went wrong, so a failure starts the steps again. */
int firmware_main(void)
{
    unsigned failures = 0;

    for (const struct step *step = steps; step->name && failures < ATTEMPTS;) {
        const char *cause = step->run();

        print(step->name);
        print(cause ? ": FAILED: " : ": ok");
        print(cause ? cause : "");
        print("\n");
        failures += cause != NULL;
        step = cause ? steps : step + 1;
    }
    print_counters();
    return failures == ATTEMPTS;
}
