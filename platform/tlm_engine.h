/*
 * The engine as a loosely timed TLM-2.0 module; docs/systemc.md gives its rules. It is all in
 * headers, so that it is compiled with the user's own SystemC and C++ standard.
 */
#ifndef VB_PLATFORM_TLM_ENGINE_H
#define VB_PLATFORM_TLM_ENGINE_H

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include <tlm_utils/simple_target_socket.h>

#include "platform/tlm_initiator.h"

extern "C" {
#include "sim/inspect.h"
}

struct vb_tlm_config {
    vb_dut dut = VB_DUT_MODEL;
    sc_core::sc_time clock_period{4, sc_core::SC_NS};
    unsigned quantum_cycles = 64; /* the furthest that the engine runs ahead of SystemC's time */
    uint64_t seed = 1;            /* of the RTL's state before its reset */
    const char *waves_path = nullptr;
    const char *record_path = nullptr;
    /* Asked for each burst. True gives the engine a bus error, and memory no transaction. */
    std::function<bool(const vb_burst &)> fails_burst;
};

template <unsigned BUSWIDTH = 32> class vb_tlm_engine : public sc_core::sc_module
{
  public:
    tlm_utils::simple_target_socket<vb_tlm_engine, BUSWIDTH> registers{"registers"};
    vb_tlm_initiator<BUSWIDTH> dma{"dma"};
    /* A frame is one write, from the destination MAC to the ICRC. Its address means nothing. */
    vb_tlm_initiator<BUSWIDTH> frames_out{"frames_out"};
    tlm_utils::simple_target_socket<vb_tlm_engine, BUSWIDTH> frames_in{"frames_in"};
    sc_core::sc_out<bool> irq_event{"irq_event"}; /* of any event queue */
    sc_core::sc_out<bool> irq_fatal{"irq_fatal"};
    using optional_line =
        sc_core::sc_port<sc_core::sc_signal_inout_if<bool>, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;
    sc_core::sc_vector<optional_line> irq_queues{"irq_queues", VB_EVENT_QUEUES};

    static constexpr uint64_t REGISTER_WINDOW_BYTES =
        VB_DOORBELL_BASE + VB_DOORBELL_PAGES * VB_DOORBELL_PAGE_BYTES;

    SC_HAS_PROCESS(vb_tlm_engine);

    explicit vb_tlm_engine(sc_core::sc_module_name name, const vb_tlm_config &config = {})
        : sc_module(name), config(config)
    {
        create_simulation();
        registers.register_b_transport(this, &vb_tlm_engine::access_register);
        registers.register_transport_dbg(this, &vb_tlm_engine::peek_registers);
        frames_in.register_b_transport(this, &vb_tlm_engine::receive_frame);
        SC_THREAD(run);
        set_stack_size(STACK_BYTES);
    }

    ~vb_tlm_engine() override
    {
        vb_sim_destroy(sim);
    }

    /* A pulse on the reset pin. Later accesses reach the engine after it. */
    void reset()
    {
        reset_is_due = true;
        work.notify(sc_core::SC_ZERO_TIME);
    }

    /* Clock edges so far. The clock stops while the engine is idle. */
    uint64_t cycles() const
    {
        return vb_sim_cycle(sim);
    }

    /* Completes the waves and the recording, and reports an error if they were not written. */
    void finish()
    {
        vb_sim_error error;
        if (!vb_sim_finish(sim, &error))
            SC_REPORT_ERROR("verbatim/setup", error.message);
    }

  private:
    using payload = tlm::tlm_generic_payload;
    using time = sc_core::sc_time;

    static constexpr unsigned REGISTER_BYTES = 8;
    static constexpr unsigned MEMORY_LATENCY_CYCLES = 16;
    /* Longer than the engine works without a transfer on its pins, even after a reset. */
    static constexpr unsigned SETTLING_CYCLES = VB_CLEAR_CYCLES + 1024;
    /* STATUS shows no timer while one is being served, so one look is not enough. */
    static constexpr unsigned WATCHED_CYCLES = 256;
    static constexpr size_t STACK_BYTES = 8 << 20; /* the Verilated RTL has large frames */

    const vb_tlm_config config;
    vb_sim *sim = nullptr;
    vb_node *node = nullptr;
    sc_core::sc_process_handle thread;
    sc_core::sc_event work;     /* wakes the thread */
    sc_core::sc_event progress; /* wakes those who wait for it */
    std::deque<std::vector<uint8_t>> arrivals;
    bool reset_is_due = false;
    uint64_t watched_cycles = 0;
    uint64_t last_busy_cycle = 0;
    uint64_t timed_cycle = 0; /* the engine was at this cycle at local_time */
    time local_time;

    static vb_tlm_engine &of(void *context)
    {
        return *static_cast<vb_tlm_engine *>(context);
    }

    void create_simulation()
    {
        vb_node_config engine = {};
        engine.mac = UINT64_MAX; /* no frame's, so that all of them leave by the socket */
        engine.timing.min_latency = MEMORY_LATENCY_CYCLES;
        engine.memory.context = engine.observer.context = this;
        engine.memory.read = [](void *self, uint64_t address, void *bytes, size_t length) {
            return of(self).access_memory(tlm::TLM_READ_COMMAND, address, bytes, length);
        };
        engine.memory.write = [](void *self, uint64_t address, const void *bytes, size_t length) {
            return of(self).access_memory(tlm::TLM_WRITE_COMMAND, address,
                                          const_cast<void *>(bytes), length);
        };
        engine.memory.choose_fault = [](void *self, const vb_burst *burst) {
            const auto &fails = of(self).config.fails_burst;
            return fails && fails(*burst) ? VB_BUS_ERROR : VB_BUS_OK;
        };
        engine.observer.frame_sent = [](void *self, const vb_link_frame *) { of(self).pause(); };
        engine.observer.interrupts_changed = [](void *self, auto, bool) { of(self).pause(); };

        vb_sim_config simulation = {};
        simulation.dut = config.dut;
        simulation.seed = config.seed;
        simulation.node_count = 1;
        simulation.nodes = &engine;
        simulation.waves_path = config.waves_path;
        simulation.record_path = config.record_path;

        vb_sim_error error;
        sim = vb_sim_create(&simulation, &error);
        if (!sim)
            SC_REPORT_ERROR("verbatim/setup", error.message);
        node = vb_sim_node(sim, 0);
        vb_sim_keep_outside_frames(sim);
        if (vb_model *model = vb_node_model(node))
            vb_model_explain_to(model, report_misuse, this);
    }

    static void report_misuse(void *self, uint64_t cycle, const char *text)
    {
        std::string message =
            std::string(of(self).name()) + ", cycle " + std::to_string(cycle) + ": " + text;
        SC_REPORT_WARNING("verbatim/misuse", message.c_str());
    }

    /*
     * The RTL alone must be clocked for a read, and must be quiet. Those few cycles are then too
     * few to reach memory, so nothing outside can tell them from its running ahead within a
     * quantum.
     */
    uint64_t peek(uint32_t address)
    {
        const vb_model *model = vb_node_model(node);
        return model ? vb_model_read_register(model, address) : vb_node_read_now(node, address);
    }

    /* ---- The clock ---- */

    void run()
    {
        thread = sc_core::sc_get_current_process_handle();
        while (!vb_sim_failure(sim)) {
            take_inputs();
            if (!has_settled())
                run_cycles(std::max(config.quantum_cycles, 1U));
            else if (watched_cycles++ < WATCHED_CYCLES)
                run_cycles(1);
            else
                wait(work);
        }
        const vb_failure *failure = vb_sim_failure(sim);
        std::string text = std::string(failure->checker) + " at cycle " +
                           std::to_string(failure->cycle) + ": " + failure->message;
        SC_REPORT_ERROR("verbatim/check", text.c_str());
    }

    void take_inputs()
    {
        if (reset_is_due) {
            vb_node_reset(node);
            note_activity();
            reset_is_due = false;
        }
        for (; !arrivals.empty(); arrivals.pop_front())
            vb_node_inject_frame(node, arrivals.front().data(), arrivals.front().size());
    }

    bool timers_run()
    {
        uint64_t value = peek(VB_REG_STATUS);
        vb_status_reg status = vb_status_reg_unpack(reinterpret_cast<const uint8_t *>(&value));
        return status.timers && !status.fatal && peek(VB_REG_TICK_CYCLES) != 0;
    }

    bool has_settled()
    {
        if (vb_sim_is_quiet(sim) && cycles() - last_busy_cycle < SETTLING_CYCLES)
            return false;
        if (vb_sim_is_quiet(sim) && !timers_run())
            return true;
        note_activity();
        return false;
    }

    void note_activity()
    {
        last_busy_cycle = cycles();
        watched_cycles = 0;
    }

    void run_cycles(unsigned count)
    {
        local_time = sc_core::sc_time_stamp();
        vb_sim_run(sim, count);
        wait(time_ahead());
        drive_interrupts();
        progress.notify();
        send_frames();
    }

    void drive_interrupts()
    {
        unsigned queues = vb_node_irq_event(node);
        irq_event.write(queues != 0);
        irq_fatal.write(vb_node_irq_fatal(node));
        for (unsigned queue = 0; queue < VB_EVENT_QUEUES; queue++)
            if (irq_queues[queue].size() != 0)
                irq_queues[queue]->write(queues >> queue & 1);
    }

    void pause()
    {
        note_activity();
        vb_sim_pause(sim);
    }

    time time_ahead()
    {
        local_time += config.clock_period * static_cast<double>(cycles() - timed_cycle);
        local_time = std::max(local_time, sc_core::sc_time_stamp());
        timed_cycle = cycles();
        return local_time - sc_core::sc_time_stamp();
    }

    /* ---- As an initiator ---- */

    void send_frames()
    {
        uint8_t frame[VB_MAX_FRAME_BYTES];
        while (size_t length = vb_sim_take_outside_frame(sim, frame)) {
            time delay;
            /* An error is a lost frame. */
            frames_out.transfer(tlm::TLM_WRITE_COMMAND, 0, frame, length, delay);
            if (delay != sc_core::SC_ZERO_TIME)
                wait(delay);
        }
    }

    /* The engine's clock waits for the time that memory takes. */
    bool access_memory(tlm::tlm_command command, uint64_t address, void *bytes, size_t length)
    {
        time delay = time_ahead();
        bool done = dma.transfer(command, address, bytes, length, delay);
        local_time = sc_core::sc_time_stamp() + delay;
        note_activity();
        return done;
    }

    /* ---- As a target ---- */

    /* Sets the response, and returns whether there is anything left to do. */
    static bool accept(payload &transaction, tlm::tlm_response_status status)
    {
        if (transaction.get_byte_enable_ptr())
            status = tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
        else if (transaction.get_streaming_width() < transaction.get_data_length())
            status = tlm::TLM_BURST_ERROR_RESPONSE;
        transaction.set_response_status(status);
        return status == tlm::TLM_OK_RESPONSE &&
               transaction.get_command() != tlm::TLM_IGNORE_COMMAND;
    }

    tlm::tlm_response_status judge_register_access(const payload &transaction) const
    {
        unsigned length = transaction.get_data_length();
        if (length != REGISTER_BYTES && length != REGISTER_BYTES / 2)
            return tlm::TLM_BURST_ERROR_RESPONSE;
        if (transaction.get_address() >= REGISTER_WINDOW_BYTES ||
            transaction.get_address() % length)
            return tlm::TLM_ADDRESS_ERROR_RESPONSE;
        /* DMA to the engine's own registers would wait for itself. */
        if (sc_core::sc_get_current_process_handle() == thread)
            return tlm::TLM_GENERIC_ERROR_RESPONSE;
        return tlm::TLM_OK_RESPONSE;
    }

    void access_register(payload &transaction, time &delay)
    {
        if (!accept(transaction, judge_register_access(transaction)))
            return;
        wait(delay);
        delay = sc_core::SC_ZERO_TIME;
        while (reset_is_due && !vb_sim_failure(sim))
            wait(progress);

        if (transaction.is_write())
            write_register(transaction);
        else
            read_register(transaction);
        if (vb_sim_failure(sim))
            transaction.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    }

    void write_register(const payload &transaction)
    {
        uint64_t value = 0;
        std::memcpy(&value, transaction.get_data_ptr(), transaction.get_data_length());
        vb_node_write(node, transaction.get_address(), value, transaction.get_data_length());
        work.notify();
    }

    void read_register(payload &transaction)
    {
        unsigned skipped = transaction.get_address() % REGISTER_BYTES;
        vb_register_read read = {};
        vb_node_read(node, transaction.get_address() - skipped, &read);
        work.notify();
        while (!read.done && !vb_sim_failure(sim))
            wait(progress);
        read.value >>= 8 * skipped;
        std::memcpy(transaction.get_data_ptr(), &read.value, transaction.get_data_length());
    }

    unsigned peek_registers(payload &transaction)
    {
        uint64_t address = transaction.get_address();
        unsigned done = 0;
        while (transaction.is_read() && done < transaction.get_data_length() &&
               address < REGISTER_WINDOW_BYTES && (vb_node_model(node) || vb_sim_is_quiet(sim))) {
            unsigned skipped = address % REGISTER_BYTES;
            unsigned length =
                std::min(REGISTER_BYTES - skipped, transaction.get_data_length() - done);
            uint64_t value = peek(address - skipped) >> 8 * skipped;
            std::memcpy(transaction.get_data_ptr() + done, &value, length);
            done += length;
            address += length;
        }
        return done;
    }

    void receive_frame(payload &transaction, time &delay)
    {
        unsigned length = transaction.get_data_length();
        tlm::tlm_response_status status = tlm::TLM_OK_RESPONSE;
        if (transaction.is_read())
            status = tlm::TLM_COMMAND_ERROR_RESPONSE;
        else if (length == 0 || length > VB_MAX_FRAME_BYTES)
            status = tlm::TLM_BURST_ERROR_RESPONSE;
        if (!accept(transaction, status))
            return;
        wait(delay);
        delay = sc_core::SC_ZERO_TIME;
        arrivals.emplace_back(transaction.get_data_ptr(), transaction.get_data_ptr() + length);
        work.notify();
    }
};

#endif
