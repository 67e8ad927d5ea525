/* Serves the connections of the preloaded library, and hands the engine's events to their owners.
 */
#include "verbs/provider.h"

#include "verbs/local_socket.h"
#include "verbs/protocol.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void accept_context(void *argument, short events)
{
    struct vb_kernel *kernel = argument;
    int connection = vb_local_accept(kernel->listener);

    (void)events;
    if (connection < 0)
        return;
    struct vb_context *context = vb_resize(NULL, 1, sizeof *context);

    *context = (struct vb_context){.kernel = kernel, .connection = connection};
    LIST_INSERT_HEAD(&kernel->contexts, context, next);
}

static void drop_newest_client(struct vb_context *context)
{
    struct vb_client *client = context->clients;

    context->clients = client->next;
    close(client->folder);
    close(client->memory);
    free(client);
}

static void free_channels(struct vb_context *context, bool even_if_open)
{
    struct vb_channel *following;

    for (struct vb_channel *channel = LIST_FIRST(&context->channels); channel;
         channel = following) {
        following = LIST_NEXT(channel, next);
        if (channel->users > 0 || (channel->file.has_reader && !even_if_open))
            continue;
        LIST_REMOVE(channel, next);
        vb_close_event_file(&channel->file);
        free(channel);
    }
}

static void close_context(struct vb_context *context)
{
    LIST_REMOVE(context, next);
    vb_destroy_all_objects(context);
    free_channels(context, true);
    if (context->is_set_up)
        vb_close_doorbell_page(&context->page);
    vb_close_event_file(&context->async_events);
    while (context->clients)
        drop_newest_client(context);
    close(context->connection);
    free(context);
}

/* After a fork a context has several clients, each with memory of its own. Takes the files over. */
static struct vb_client *find_client(struct vb_context *context, const int *files)
{
    struct vb_client *client = context->clients;
    struct stat status = {0};

    fstat(files[VB_FILE_PROCESS], &status);
    while (client && client->identity != status.st_ino)
        client = client->next;
    if (client) {
        close(files[VB_FILE_PROCESS]);
        close(files[VB_FILE_MEMORY]);
        return client;
    }
    client = vb_resize(NULL, 1, sizeof *client);
    *client = (struct vb_client){
        .folder = files[VB_FILE_PROCESS],
        .memory = files[VB_FILE_MEMORY],
        .identity = status.st_ino,
        .is_kept = !context->clients,
        .next = context->clients,
    };
    return context->clients = client;
}

static void serve_command(struct vb_context *context, const struct vb_request *request,
                          const int *files)
{
    vb_let_adapter_settle(&context->kernel->adapter);

    struct vb_call call = {.context = context, .client = find_client(context, files), .file = -1};
    uint64_t response_address = 0;
    struct vb_command_reply reply = {
        .error = vb_run_written_command(&call, request->value, request->length, &response_address),
    };
    bool has_file = reply.error == 0 && call.file >= 0;

    reply.file_address = has_file ? response_address : 0;
    /* After a failed check the program is killed before it can report some consequence. */
    if (vb_sim_failure(context->kernel->adapter.sim))
        vb_kill_client(call.client);
    vb_local_send(files[VB_FILE_REPLY], &reply, sizeof reply, &call.file, has_file);
    close(files[VB_FILE_REPLY]);
    if (call.file >= 0)
        close(call.file);
    if (!call.client->is_kept)
        drop_newest_client(context);
}

static uint32_t doorbell_address(const struct vb_context *context, uint32_t offset)
{
    if (offset >= VB_MAP_SECOND_PAGE)
        offset += context->kernel->provider->second_page_start;
    return context->page.address + offset % VB_DOORBELL_PAGE_BYTES;
}

/* Returns true if it was a doorbell. Else the context may have gone. */
static bool serve_request(struct vb_context *context)
{
    struct vb_request request;
    int files[VB_COMMAND_FILES];

    if (vb_local_receive(context->connection, &request, sizeof request, files, VB_COMMAND_FILES) <=
        0) {
        close_context(context);
        return false;
    }
    if (request.kind == VB_REQUEST_COMMAND) {
        serve_command(context, &request, files);
        return false;
    }
    if (context->is_set_up)
        vb_store_to_adapter(&context->kernel->adapter, doorbell_address(context, request.offset),
                            request.value, request.length);
    return true;
}

/* Doorbells that have piled up reach the engine back to back, as a processor's stores would. */
static void serve(void *argument, short events)
{
    struct vb_context *context = argument;
    struct pollfd more = {.fd = context->connection, .events = POLLIN};

    (void)events;
    while (serve_request(context) && vb_adapter_takes_doorbells(&context->kernel->adapter) &&
           poll(&more, 1, 0) == 1)
        continue;
}

void vb_watch_contexts(struct vb_kernel *kernel, struct vb_watch_list *list)
{
    struct vb_context *context;
    struct vb_channel *channel;

    vb_watch(list, kernel->listener, POLLIN, accept_context, kernel);
    vb_watch_late_receives(kernel, list);
    LIST_FOREACH (context, &kernel->contexts, next) {
        free_channels(context, false);
        LIST_FOREACH (channel, &context->channels, next)
            vb_watch_event_file(&channel->file, list);
        vb_watch_event_file(&context->async_events, list);
        /* Last, since it may free the others. Doorbells that must wait do so in the connection. */
        if (vb_adapter_takes_doorbells(&kernel->adapter))
            vb_watch(list, context->connection, POLLIN, serve, context);
    }
}

void vb_close_contexts(struct vb_kernel *kernel)
{
    struct vb_context *following;

    for (struct vb_context *context = LIST_FIRST(&kernel->contexts); context; context = following) {
        following = LIST_NEXT(context, next);
        for (struct vb_client *client = context->clients; client; client = client->next)
            vb_kill_client(client);
        close_context(context);
    }
}

static const struct {
    enum vb_event_type engine;
    enum vb_ibv_event verbs;
} ASYNC_EVENTS[] = {
    {VB_EVENT_TYPE_CQ_ERROR, VB_IBV_EVENT_CQ_ERR},
    {VB_EVENT_TYPE_QP_FATAL, VB_IBV_EVENT_QP_FATAL},
    {VB_EVENT_TYPE_QP_REQUEST_ERROR, VB_IBV_EVENT_QP_REQ_ERR},
    {VB_EVENT_TYPE_QP_ACCESS_ERROR, VB_IBV_EVENT_QP_ACCESS_ERR},
    {VB_EVENT_TYPE_ESTABLISHED, VB_IBV_EVENT_COMM_EST},
    {VB_EVENT_TYPE_MIGRATED, VB_IBV_EVENT_PATH_MIG},
    {VB_EVENT_TYPE_MIGRATION_ERROR, VB_IBV_EVENT_PATH_MIG_ERR},
    {VB_EVENT_TYPE_SQ_DRAINED, VB_IBV_EVENT_SQ_DRAINED},
    {VB_EVENT_TYPE_LAST_WQE, VB_IBV_EVENT_QP_LAST_WQE_REACHED},
    {VB_EVENT_TYPE_SRQ_LIMIT, VB_IBV_EVENT_SRQ_LIMIT_REACHED},
    {VB_EVENT_TYPE_SRQ_ERROR, VB_IBV_EVENT_SRQ_ERR},
};

static struct vb_object *subject_of(const struct vb_kernel *kernel,
                                    const struct vb_event_entry *event)
{
    if (event->event_type == VB_EVENT_TYPE_COMPLETION ||
        event->event_type == VB_EVENT_TYPE_CQ_ERROR)
        return event->number >> VB_ADAPTER_CQ_LOG ? NULL : kernel->cqs[event->number];
    return event->number >> VB_ADAPTER_QP_LOG ? NULL : kernel->qps[event->number];
}

void vb_deliver_event(struct vb_kernel *kernel, const struct vb_event_entry *event)
{
    struct vb_object *object = subject_of(kernel, event);

    if (!object)
        return;
    if (object->type == &vb_qp_type)
        vb_follow_qp_state((struct vb_qp_object *)object);
    if (event->event_type == VB_EVENT_TYPE_COMPLETION)
        vb_post_completion_event(object);
    for (size_t i = 0; i < sizeof ASYNC_EVENTS / sizeof ASYNC_EVENTS[0]; i++)
        if (ASYNC_EVENTS[i].engine == event->event_type)
            vb_post_async_event(object, ASYNC_EVENTS[i].verbs);
}
