/* Serves the connections of the preloaded library, and hands the engine's events to their owners.
 */
#include "verbs/kernel.h"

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

static void serve(void *argument, short events)
{
    struct vb_context *context = argument;
    struct vb_request request;
    int files[VB_COMMAND_FILES];

    (void)events;
    if (vb_local_receive(context->connection, &request, sizeof request, files, VB_COMMAND_FILES) <=
        0)
        close_context(context);
    else if (request.kind == VB_REQUEST_COMMAND)
        serve_command(context, &request, files);
    else if (context->is_set_up)
        vb_store_to_adapter(&context->kernel->adapter,
                            context->page.address + request.offset % VB_DOORBELL_PAGE_BYTES,
                            request.value, request.length);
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

static void post_if_any(struct vb_object *object, enum vb_ibv_event event)
{
    if (object)
        vb_post_async_event(object, event);
}

void vb_deliver_event(struct vb_kernel *kernel, const struct vb_event_entry *event)
{
    struct vb_object *qp = event->number >> VB_ADAPTER_QP_LOG ? NULL : kernel->qps[event->number];
    struct vb_object *cq = event->number >> VB_ADAPTER_CQ_LOG ? NULL : kernel->cqs[event->number];

    if (qp)
        vb_follow_qp_state((struct vb_qp_object *)qp);
    switch (event->event_type) {
    case VB_EVENT_TYPE_COMPLETION:
        if (cq)
            vb_post_completion_event(cq);
        break;
    case VB_EVENT_TYPE_CQ_ERROR:
        post_if_any(cq, VB_IBV_EVENT_CQ_ERR);
        break;
    case VB_EVENT_TYPE_QP_FATAL:
        post_if_any(qp, VB_IBV_EVENT_QP_FATAL);
        break;
    case VB_EVENT_TYPE_QP_REQUEST_ERROR:
        post_if_any(qp, VB_IBV_EVENT_QP_REQ_ERR);
        break;
    case VB_EVENT_TYPE_QP_ACCESS_ERROR:
        post_if_any(qp, VB_IBV_EVENT_QP_ACCESS_ERR);
        break;
    default:
        break;
    }
}
