#include "verbs/exec.h"

#include "sim/run.h"
#include "verbs/local_socket.h"
#include "verbs/program.h"
#include "verbs/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

struct session {
    struct vb_kernel kernel;
    struct vb_program program;
    char sysfs[PATH_MAX];
};

static void on_event(void *context, const struct vb_event_entry *event)
{
    struct session *session = context;

    vb_deliver_event(&session->kernel, event);
}

/* A process that the program has left behind keeps the device for as long as it has it open. */
static bool is_needed(const struct session *session)
{
    return session->program.id != 0 ||
           (!LIST_EMPTY(&session->kernel.contexts) && !session->program.is_unwanted);
}

static void watch_program(void *context, struct vb_watch_list *list)
{
    struct session *session = context;

    session->kernel.adapter.is_closing = !is_needed(session);
    vb_watch_program(&session->program, list);
}

static bool offer_device(struct session *session, struct vb_sim_error *error)
{
    struct vb_kernel *kernel = &session->kernel;
    uint32_t ipv4 = kernel->adapter.network.ipv4;
    char name[32];

    if (vb_offer_lids(kernel) != 0)
        return vb_sim_error_set(error, "cannot fill the address table");
    snprintf(name, sizeof name, "device/%08x", ipv4);
    kernel->listener = vb_local_listen(name);
    kernel->receive_timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (kernel->listener < 0 || kernel->receive_timer < 0)
        return vb_sim_error_set(error, "cannot offer the device: %s", strerror(errno));
    return vb_create_sysfs(session->sysfs, kernel->provider, ipv4, error) &&
           vb_prepare_environment(name, session->sysfs, error);
}

static void serve(struct session *session)
{
    struct vb_adapter *adapter = &session->kernel.adapter;
    struct vb_watch_list list = {0};

    while (is_needed(session) && !vb_sim_failure(adapter->sim)) {
        vb_begin_turn(adapter, &list);
        vb_watch_contexts(&session->kernel, &list);
        vb_finish_turn(adapter, &list);
    }
    vb_free_watch_list(&list);
}

static bool run(struct session *session, const struct vb_exec_options *options,
                struct vb_exec_result *result, struct vb_sim_error *error)
{
    struct vb_adapter *adapter = &session->kernel.adapter;
    struct vb_adapter_owner owner = {session, on_event, watch_program};

    if (!vb_open_adapter(adapter, options, &owner, error))
        return false;
    if (!vb_sim_failure(adapter->sim) &&
        !(offer_device(session, error) &&
          vb_start_program(&session->program, options->words, error)))
        return false;
    serve(session);
    vb_end_program(&session->program);
    vb_close_contexts(&session->kernel);
    vb_drain_adapter(adapter);

    const struct vb_failure *failure = vb_sim_failure(adapter->sim);

    result->wait_status = session->program.wait_status;
    result->failed = failure != NULL;
    if (failure)
        result->failure = *failure;
    return true;
}

bool vb_exec(const struct vb_exec_options *options, struct vb_exec_result *result,
             struct vb_sim_error *error)
{
    const struct vb_provider *provider = vb_find_provider(options->format);
    struct session *session = provider ? calloc(1, sizeof *session) : NULL;
    struct vb_sim_error unwanted;

    *result = (struct vb_exec_result){0};
    if (!session)
        return vb_sim_error_set(error, provider ? "out of memory" : "this format has no provider");
    session->kernel.provider = provider;
    session->kernel.listener = session->kernel.receive_timer = session->program.signals = -1;

    bool ran = run(session, options, result, error);

    vb_end_program(&session->program);
    vb_remove_sysfs(session->sysfs);
    ran = vb_close_adapter(&session->kernel.adapter, ran ? error : &unwanted) && ran;
    close(session->kernel.listener);
    close(session->kernel.receive_timer);
    close(session->program.signals);
    free(session);
    return ran;
}
