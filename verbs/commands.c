/* Takes a write() to the device apart, as the kernel's uverbs layer does. */
#include "verbs/kernel.h"

#include <string.h>

enum { PLAIN_WORD = 4, EXTENDED_WORD = 8 };

struct command {
    vb_command_handler *handler;
    uint16_t request_bytes; /* the least, for an extended command */
    uint16_t response_bytes;
};

#define SIZE(name) sizeof(struct ib_uverbs_##name)
#define ANSWERED(name) SIZE(name), SIZE(name##_resp)

static const struct command PLAIN[] = {
    [IB_USER_VERBS_CMD_GET_CONTEXT] = {vb_on_get_context, ANSWERED(get_context)},
    [IB_USER_VERBS_CMD_QUERY_DEVICE] = {vb_on_query_device, ANSWERED(query_device)},
    [IB_USER_VERBS_CMD_QUERY_PORT] = {vb_on_query_port, ANSWERED(query_port)},
    [IB_USER_VERBS_CMD_ALLOC_PD] = {vb_on_alloc_pd, ANSWERED(alloc_pd)},
    [IB_USER_VERBS_CMD_DEALLOC_PD] = {vb_on_dealloc_pd, SIZE(dealloc_pd), 0},
    [IB_USER_VERBS_CMD_REG_MR] = {vb_on_reg_mr, ANSWERED(reg_mr)},
    [IB_USER_VERBS_CMD_DEREG_MR] = {vb_on_dereg_mr, SIZE(dereg_mr), 0},
    [IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL] = {vb_on_create_channel, ANSWERED(create_comp_channel)},
    [IB_USER_VERBS_CMD_CREATE_CQ] = {vb_on_create_cq, ANSWERED(create_cq)},
    [IB_USER_VERBS_CMD_DESTROY_CQ] = {vb_on_destroy_cq, ANSWERED(destroy_cq)},
    [IB_USER_VERBS_CMD_CREATE_QP] = {vb_on_create_qp, ANSWERED(create_qp)},
    [IB_USER_VERBS_CMD_QUERY_QP] = {vb_on_query_qp, ANSWERED(query_qp)},
    [IB_USER_VERBS_CMD_MODIFY_QP] = {vb_on_modify_qp, SIZE(modify_qp), 0},
    [IB_USER_VERBS_CMD_DESTROY_QP] = {vb_on_destroy_qp, ANSWERED(destroy_qp)},
};

static const struct command EXTENDED[] = {
    [IB_USER_VERBS_EX_CMD_QUERY_DEVICE] = {vb_on_query_device, SIZE(ex_query_device),
                                           SIZE(query_device_resp)},
    [IB_USER_VERBS_EX_CMD_CREATE_CQ] = {vb_on_create_cq, ANSWERED(ex_create_cq)},
    [IB_USER_VERBS_EX_CMD_CREATE_QP] = {vb_on_create_qp, SIZE(create_qp), SIZE(ex_create_qp_resp)},
    [IB_USER_VERBS_EX_CMD_MODIFY_QP] = {vb_on_modify_qp, SIZE(modify_qp), 0},
};

/* Where a request or a response lies in the program. The provider's part follows the core's. */
struct place {
    uint64_t address;
    size_t core_bytes;
    size_t provider_bytes;
};

static const struct command *find_command(uint32_t code)
{
    bool is_extended = code & IB_USER_VERBS_CMD_FLAG_EXTENDED;
    const struct command *table = is_extended ? EXTENDED : PLAIN;
    size_t count = (is_extended ? sizeof EXTENDED : sizeof PLAIN) / sizeof *table;
    uint32_t index = code & IB_USER_VERBS_CMD_COMMAND_MASK;

    return index < count && table[index].handler ? &table[index] : NULL;
}

/* A plain request that has a response starts with its address. */
static int locate_plain(const struct vb_call *call, const struct command *command,
                        const struct ib_uverbs_cmd_hdr *header, uint64_t length,
                        struct place *request, struct place *response)
{
    size_t response_bytes = command->response_bytes ? header->out_words * PLAIN_WORD : 0;

    if (header->in_words * PLAIN_WORD != length + sizeof *header)
        return EINVAL;
    if (length < command->request_bytes || response_bytes < command->response_bytes)
        return ENOSPC;
    request->core_bytes = command->request_bytes;
    request->provider_bytes = length - command->request_bytes;
    response->core_bytes = command->response_bytes;
    response->provider_bytes = response_bytes - command->response_bytes;
    if (response_bytes > 0 &&
        !vb_read_client(call->client, request->address, &response->address, sizeof(uint64_t)))
        return EFAULT;
    return 0;
}

static int locate_extended(const struct vb_call *call, const struct command *command,
                           const struct ib_uverbs_cmd_hdr *header, uint64_t length,
                           struct place *request, struct place *response)
{
    struct ib_uverbs_ex_cmd_hdr more;

    if (length < sizeof more)
        return EINVAL;
    if (!vb_read_client(call->client, request->address, &more, sizeof more))
        return EFAULT;
    *request = (struct place){request->address + sizeof more, header->in_words * EXTENDED_WORD,
                              more.provider_in_words * EXTENDED_WORD};
    *response = (struct place){more.response, header->out_words * EXTENDED_WORD,
                               more.provider_out_words * EXTENDED_WORD};
    if (sizeof more + request->core_bytes + request->provider_bytes != length ||
        more.cmd_hdr_reserved != 0)
        return EINVAL;
    if (request->core_bytes < command->request_bytes ||
        response->core_bytes < command->response_bytes)
        return ENOSPC;
    return 0;
}

static bool fits(const struct place *place)
{
    return place->core_bytes <= VB_MAX_COMMAND_PART && place->provider_bytes <= VB_MAX_COMMAND_PART;
}

static int carry_out(struct vb_call *call, const struct command *command,
                     const struct place *request, const struct place *response)
{
    static union vb_part parts[4];
    const struct vb_client *client = call->client;

    if (!fits(request) || !fits(response))
        return EINVAL;
    memset(parts, 0, sizeof parts);
    call->request = &parts[0];
    call->provider_request = &parts[1];
    call->response = &parts[2];
    call->provider_response = &parts[3];
    call->response_bytes = response->core_bytes;
    call->provider_response_bytes = response->provider_bytes;
    if (!vb_read_client(client, request->address, call->request, request->core_bytes) ||
        !vb_read_client(client, request->address + request->core_bytes, call->provider_request,
                        request->provider_bytes))
        return EFAULT;

    int error = command->handler(call);

    if (error == 0 &&
        (!vb_write_client(client, response->address, call->response, response->core_bytes) ||
         !vb_write_client(client, response->address + response->core_bytes, call->provider_response,
                          response->provider_bytes)))
        return EFAULT;
    return error;
}

int vb_run_written_command(struct vb_call *call, uint64_t address, uint64_t length,
                           uint64_t *response_address)
{
    struct ib_uverbs_cmd_hdr header;
    struct place request = {.address = address + sizeof header};
    struct place response = {0};

    if (length < sizeof header)
        return EINVAL;
    if (!vb_read_client(call->client, address, &header, sizeof header))
        return EFAULT;
    if (header.command & ~(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_CMD_COMMAND_MASK))
        return EINVAL;

    const struct command *command = find_command(header.command);

    if (!command)
        return EOPNOTSUPP;
    if (call->context->is_set_up == (command->handler == vb_on_get_context))
        return EINVAL;
    call->is_extended = header.command & IB_USER_VERBS_CMD_FLAG_EXTENDED;

    int error = (call->is_extended ? locate_extended : locate_plain)(
        call, command, &header, length - sizeof header, &request, &response);

    *response_address = response.address;
    return error ? error : carry_out(call, command, &request, &response);
}
