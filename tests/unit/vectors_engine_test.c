/*
 * The stock providers' own ring bytes and doorbells, run on the engine; the driver only sets it up.
 * The engine must send what the requests describe, and write the CQEs that the providers polled.
 */
#include "tests/unit/vectors_replay.h"

static void await_cqe_bytes(struct replay *replay, size_t bytes)
{
    for (unsigned attempt = 0; replay->host.watched_bytes < bytes; attempt++)
        host_step(&replay->host, attempt);
}

static void replay_poll(struct replay *replay, const json_t *step)
{
    const json_t *completions = member(step, "wc");
    const json_t *cqes = member(step, "cqe_in");

    if (replay->receives_posted > 0 && replay->error)
        overfill_receive(replay);
    else if (replay->receives_posted > 0)
        for (size_t i = 0; i < json_array_size(completions); i++)
            fill_receive(replay, json_array_get(completions, i));
    replay->cqe_bytes += count_cqe_bytes(&replay->cq_check, cqes);
    await_cqe_bytes(replay, replay->cqe_bytes);
    check_cqes(&replay->cq_check, cqes);
    /* No message of the vectors is solicited. */
    replay->events_due += replay->armed_for_any;
    replay->armed_for_any = false;
}

static void replay_step(struct replay *replay, const json_t *step)
{
    const json_t *stores = member(step, "mmio");
    bool posts = json_object_get(step, "wr") && number(step, "ret") == 0;
    struct chain chain;

    if (posts) {
        read_chain(&chain, step, &replay->address);
        prepare_chain(replay, &chain);
    }
    if (text_is(step, "kind", "poll_cq"))
        replay_poll(replay, step);
    apply_step(&replay->image, replay->scenario, step);
    for (size_t i = 0; i < json_array_size(stores); i++) {
        struct fake_doorbell store = read_doorbell(json_array_get(stores, i));

        vb_node_write(replay->host.node, replay->host.page.address + store.address, store.value,
                      store.bytes);
    }
    /* A doorbell is a posted store, which the peer's next frame could overtake. */
    if (posts_receives(step) && json_array_size(stores) > 0)
        host_settle(&replay->host);
    if (text_is(step, "kind", "req_notify_cq")) {
        replay->armed_for_any = !number(step, "solicited_only");
        host_settle(&replay->host);
        assert_int_equal(replay->host.completion_events, replay->events_due);
    } else if (posts) {
        (posts_receives(step) ? note_receives : serve_chain)(replay, &chain);
    }
}

static void swap_members(json_t *first, json_t *second, const char *name)
{
    json_t *kept = json_incref(member(first, name));

    json_object_set(first, name, member(second, name));
    json_object_set_new(second, name, kept);
}

/*
 * The vectors complete an SRQ's second receive before its first, which one QP cannot do. So the
 * engine writes those two CQEs the other way round, and the provider's links stay as they are.
 */
static void order_srq_completions(const json_t *steps)
{
    size_t at = 0;

    while (!text_is(json_array_get(steps, at), "kind", "poll_cq"))
        at++;

    json_t *first = json_array_get(steps, at);
    json_t *second = json_array_get(steps, at + 1);

    swap_members(first, second, "wc");
    swap_members(json_array_get(member(first, "cqe_in"), 0),
                 json_array_get(member(second, "cqe_in"), 0), "hex");
}

/* The last of these is reached only by a link that the provider made as it polled. */
static void use_up_srq(struct replay *replay)
{
    for (; replay->receives_used < replay->receives_posted;
         replay->cqe_bytes += replay->cq_check.slot_bytes)
        fill_receive_to_the_brim(replay);
}

static void test_scenario(void **state)
{
    static struct replay replay;
    const struct scenario *scenario = *state;

    replay = (struct replay){
        .scenario = scenario,
        .error = scenario_error(scenario),
        .engine_psn = FIRST_PSN,
        .peer_psn = FIRST_PSN,
    };
    set_up_replay(&replay);
    if (scenario->has_srq)
        order_srq_completions(scenario->steps);
    for (size_t i = 0; i < json_array_size(scenario->steps); i++)
        replay_step(&replay, json_array_get(scenario->steps, i));
    if (scenario->has_srq)
        use_up_srq(&replay);
    host_settle(&replay.host);
    /* The vectors show a provider only the first CQE of a flush, even if it does not expand that.
     */
    if (replay.error && scenario->format != VB_FORMAT_IRDMA && scenario->format != VB_FORMAT_TAVOR)
        replay.cqe_bytes *= replay.requests_posted + replay.receives_posted;
    assert_int_equal(replay.host.watched_bytes, replay.cqe_bytes);
    assert_int_equal(replay.host.completion_events, replay.events_due);
    if (replay.changing_is_gone)
        check_key_is_gone(&replay);
    host_close(&replay.host);
}

/* Two scenarios invalidate a key that a QP of a second format may have to register. */
static bool is_built(const struct scenario *scenario)
{
    bool invalidates =
        text_is(scenario->setup, "scenario", "rc") || text_is(scenario->setup, "scenario", "recv");

    return host_has_format(scenario->format) &&
           (!invalidates || host_has_format(registering_format(scenario)));
}

/* Three scenarios give a plain send of 64 bytes a status that no such send can have. */
static bool can_happen(const struct scenario *scenario)
{
    enum vb_wc_status error = scenario_error(scenario);

    return is_built(scenario) && !scenario->refused &&
           !text_is(scenario->setup, "scenario", "err_loc_len") && error != VB_WC_WINDOW_BIND &&
           error != VB_WC_LOCAL_ACCESS;
}

int main(void)
{
    return run_scenarios(can_happen, test_scenario);
}
