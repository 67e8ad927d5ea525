/* The TLM module's side of the base protocol, with each inside in one simulation. */
#include "platform/tlm_engine.h"

using namespace sc_core;
using namespace tlm;

struct Bench : sc_module {
    static constexpr uint64_t COMMANDS = 0x1000, EVENTS = 0x2000;

    vb_tlm_engine<> engine;
    vb_dut dut;
    tlm_utils::simple_initiator_socket<Bench> bus{"bus"}, cable_out{"cable_out"};
    tlm_utils::simple_target_socket<Bench> memory{"memory"}, cable_in{"cable_in"};
    sc_signal<bool> irq_event, irq_fatal, irq_queue[2];
    sc_event responded;
    uint8_t ram[0x3000] = {};
    bool grants_dmi = false, finished = false;
    unsigned transports = 0, commands = 0;
    sc_time last_transport;

    SC_HAS_PROCESS(Bench);

    static vb_tlm_config config_for(vb_dut dut)
    {
        vb_tlm_config config;
        config.dut = dut;
        return config;
    }

    Bench(sc_module_name, vb_dut dut) : engine("engine", config_for(dut)), dut(dut)
    {
        bus.bind(engine.registers);
        cable_out.bind(engine.frames_in);
        engine.dma.bind(memory);
        engine.frames_out.bind(cable_in);
        engine.irq_event.bind(irq_event);
        engine.irq_fatal.bind(irq_fatal);
        engine.irq_queues[0].bind(irq_queue[0]);
        engine.irq_queues[1].bind(irq_queue[1]);
        bus.register_nb_transport_bw(this, &Bench::take_response);
        memory.register_b_transport(this, &Bench::access_ram);
        memory.register_get_direct_mem_ptr(this, &Bench::grant);
        SC_THREAD(run);
    }

    /* It both waits and annotates, as a target may. */
    void access_ram(tlm_generic_payload &access, sc_time &delay)
    {
        sc_assert(access.get_response_status() == TLM_INCOMPLETE_RESPONSE);
        sc_assert(!access.is_dmi_allowed() && !access.get_byte_enable_ptr());
        sc_assert(access.get_streaming_width() == access.get_data_length());
        sc_assert(sc_time_stamp() + delay >= last_transport);
        wait(delay + sc_time(50, SC_NS));
        delay = sc_time(500, SC_NS);
        last_transport = sc_time_stamp() + delay;
        transports++;
        if (access.get_address() >= sizeof ram)
            return access.set_response_status(TLM_ADDRESS_ERROR_RESPONSE);
        uint8_t *place = ram + access.get_address(), *data = access.get_data_ptr();
        std::memcpy(access.is_read() ? data : place, access.is_read() ? place : data,
                    access.get_data_length());
        access.set_dmi_allowed(grants_dmi);
        access.set_response_status(TLM_OK_RESPONSE);
    }

    bool grant(tlm_generic_payload &, tlm_dmi &region)
    {
        region.set_dmi_ptr(ram + COMMANDS);
        region.set_start_address(COMMANDS);
        region.set_end_address(sizeof ram - 1);
        region.allow_read_write();
        return true;
    }

    tlm_sync_enum take_response(tlm_generic_payload &, tlm_phase &phase, sc_time &delay)
    {
        if (phase != BEGIN_RESP)
            return TLM_ACCEPTED;
        responded.notify(delay);
        return TLM_COMPLETED;
    }

    struct Access : tlm_generic_payload {
        uint64_t value;
        Access(tlm_command command, uint64_t address, uint64_t value = 0, unsigned length = 8)
            : value(value)
        {
            set_command(command);
            set_address(address);
            set_data_ptr(reinterpret_cast<uint8_t *>(&this->value));
            set_data_length(length);
            set_streaming_width(length);
        }
    };

    tlm_response_status send(Access &&access, uint64_t *value = nullptr)
    {
        sc_time delay(3, SC_NS);
        bus->b_transport(access, delay);
        if (value)
            *value = access.value;
        return access.get_response_status();
    }

    void write(uint64_t address, uint64_t value)
    {
        sc_assert(send({TLM_WRITE_COMMAND, address, value}) == TLM_OK_RESPONSE);
    }

    uint64_t read(uint64_t address, unsigned length = 8)
    {
        uint64_t value;
        sc_assert(send({TLM_READ_COMMAND, address, 0, length}, &value) == TLM_OK_RESPONSE);
        return value;
    }

    /* Returns how many transactions memory saw for it. */
    unsigned run_command()
    {
        transports = 0;
        write(VB_REG_COMMAND_PRODUCER, ++commands);
        wait(irq_event.posedge_event());
        sc_assert(irq_queue[0] && !irq_queue[1]);
        sc_assert(
            vb_event_entry_unpack(ram + EVENTS + (commands - 1) * VB_EVENT_ENTRY_BYTES).phase);
        write(VB_REG_EVENT_CONSUMER, commands);
        wait(irq_event.negedge_event());
        return transports;
    }

    void refuses_what_it_cannot_do()
    {
        sc_assert(send({TLM_READ_COMMAND, 1ULL << 32}) == TLM_ADDRESS_ERROR_RESPONSE);
        sc_assert(send({TLM_WRITE_COMMAND, 4}) == TLM_ADDRESS_ERROR_RESPONSE);
        sc_assert(send({TLM_WRITE_COMMAND, 0, 0, 2}) == TLM_BURST_ERROR_RESPONSE);
        sc_assert(send({TLM_IGNORE_COMMAND, 0}) == TLM_OK_RESPONSE);

        Access streamed(TLM_READ_COMMAND, 0), masked(TLM_WRITE_COMMAND, 0);
        streamed.set_streaming_width(4);
        sc_assert(send(std::move(streamed)) == TLM_BURST_ERROR_RESPONSE);
        masked.set_byte_enable_ptr(ram);
        sc_assert(send(std::move(masked)) == TLM_BYTE_ENABLE_ERROR_RESPONSE);

        Access frame(TLM_READ_COMMAND, 0);
        sc_time delay;
        cable_out->b_transport(frame, delay);
        sc_assert(frame.get_response_status() == TLM_COMMAND_ERROR_RESPONSE);
    }

    void reads_in_every_way()
    {
        write(VB_REG_VERSION, 0); /* the two benches with a model explain this one */
        write(VB_REG_SCRATCH, 0x1122334455667788);
        sc_assert(read(VB_REG_SCRATCH + 4, 4) == 0x11223344);

        Access phased(TLM_READ_COMMAND, VB_REG_SCRATCH);
        tlm_phase phase = BEGIN_REQ;
        sc_time delay;
        sc_assert(bus->nb_transport_fw(phased, phase, delay) != TLM_COMPLETED);
        wait(responded);
        sc_assert(phased.is_response_ok() && phased.value == 0x1122334455667788);

        Access peek(TLM_READ_COMMAND, VB_REG_SCRATCH + 1, 0, 2), poke(TLM_WRITE_COMMAND, 0);
        uint64_t deltas = sc_delta_count();
        sc_assert(bus->transport_dbg(peek) == 2 && peek.value == 0x6677);
        sc_assert(bus->transport_dbg(poke) == 0 && sc_delta_count() == deltas);
    }

    void uses_dmi_while_it_is_granted()
    {
        write(VB_REG_COMMAND_RING, COMMANDS);
        write(VB_REG_COMMAND_LOG, 4);
        write(VB_REG_EVENT_RING, EVENTS);
        write(VB_REG_EVENT_LOG, 4);
        write(VB_REG_ENABLE, 1);
        sc_assert(run_command() == 2);
        grants_dmi = true;
        sc_assert(run_command() == 1);
        sc_assert(run_command() == 0);
        grants_dmi = false;
        memory->invalidate_direct_mem_ptr(EVENTS, EVENTS);
        sc_assert(run_command() == 2);
    }

    void stops_at_a_bus_error_until_reset()
    {
        write(VB_REG_COMMAND_RING, 1 << 20);
        write(VB_REG_COMMAND_PRODUCER, ++commands);
        wait(irq_fatal.posedge_event());
        engine.reset();
        write(VB_REG_MAC, 7);
        sc_assert(read(VB_REG_SCRATCH) == 0 && read(VB_REG_MAC) == 7 && !irq_fatal);
    }

    void run()
    {
        refuses_what_it_cannot_do();
        reads_in_every_way();
        uses_dmi_while_it_is_granted();
        stops_at_a_bus_error_until_reset();
        finished = true;
    }
};

int sc_main(int, char **)
{
    Bench model("model", VB_DUT_MODEL), rtl("rtl", VB_DUT_RTL), both("both", VB_DUT_LOCKSTEP);
    sc_start(200, SC_US);
    sc_assert(model.finished && rtl.finished && both.finished);
    sc_assert(!sc_pending_activity()); /* idle engines leave nothing to simulate */
    sc_assert(sc_report_handler::get_count("verbatim/misuse") == 2);
    return 0;
}
