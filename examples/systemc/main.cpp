/* The least platform around the TLM module: it sends one command, and takes the interrupt. */
#include "platform/tlm_engine.h"

using namespace sc_core;

struct Host : sc_module {
    static constexpr uint64_t COMMANDS = 0x1000, EVENTS = 0x2000;

    vb_tlm_engine<> engine;
    vb_tlm_initiator<> bus{"bus"}; /* any initiator socket would do */
    tlm_utils::simple_target_socket<Host> memory{"memory"};
    sc_signal<bool> irq_event, irq_fatal;
    uint8_t ram[0x3000] = {};
    bool answered = false;

    SC_HAS_PROCESS(Host);

    Host(sc_module_name, const vb_tlm_config &config) : engine("engine", config)
    {
        bus.bind(engine.registers);
        engine.dma.bind(memory);
        engine.frames_out.bind(engine.frames_in); /* a loopback cable */
        engine.irq_event.bind(irq_event);
        engine.irq_fatal.bind(irq_fatal);
        memory.register_b_transport(this, &Host::access_ram);
        SC_THREAD(run);
    }

    void access_ram(tlm::tlm_generic_payload &access, sc_time &)
    {
        if (access.get_address() > sizeof ram - access.get_data_length())
            return access.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        uint8_t *place = ram + access.get_address(), *data = access.get_data_ptr();
        std::memcpy(access.is_read() ? data : place, access.is_read() ? place : data,
                    access.get_data_length());
        access.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    void write(vb_reg address, uint64_t value)
    {
        sc_time delay;
        bool done = bus.transfer(tlm::TLM_WRITE_COMMAND, address, &value, sizeof value, delay);
        sc_assert(done);
    }

    void run()
    {
        write(VB_REG_COMMAND_RING, COMMANDS); /* zeros are a NOP */
        write(VB_REG_EVENT_RING, EVENTS);
        write(VB_REG_ENABLE, 1);
        write(VB_REG_COMMAND_PRODUCER, 1);
        wait(irq_event.posedge_event());

        vb_event_entry event = vb_event_entry_unpack(ram + EVENTS);
        std::cout << sc_time_stamp() << ": " << vb_event_type_name(event.event_type) << "\n";
        answered = event.event_type == VB_EVENT_TYPE_COMMAND_DONE;
        sc_stop();
    }
};

int sc_main(int argc, char **argv)
{
    vb_tlm_config config;
    if (argc != 2 || !vb_dut_from_name(argv[1], &config.dut)) {
        std::cerr << "usage: example model|rtl|lockstep\n";
        return 2;
    }
    Host host("host", config);
    sc_start(1, SC_MS);
    return host.answered ? 0 : 1;
}
