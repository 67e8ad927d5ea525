/* Joins the core, RAM, a loopback cable and the engine in SystemC. */
#include "platform/tlm_engine.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>

extern "C" {
#include "platform/riscv/core.h"
#include "platform/riscv/faults.h"
#include "platform/riscv/image.h"
#include "platform/riscv/memory_map.h"
#include "platform/riscv/top.h"
}

using namespace sc_core;

namespace
{

constexpr uint64_t NS_PER_INSTRUCTION = 10;
constexpr uint64_t INSTRUCTIONS_PER_QUANTUM = 100;
constexpr size_t CORE_STACK_BYTES = 8 << 20;

struct Top : sc_module {
    vb_tlm_engine<> engine;
    vb_tlm_initiator<> bus{"bus"}, cable_out{"cable_out"};
    tlm_utils::simple_target_socket<Top> memory{"memory"}, cable_in{"cable_in"};
    sc_signal<bool> irq_event{"irq_event"}, irq_fatal{"irq_fatal"};
    uint8_t *ram;
    uint32_t entry;
    uint64_t instructions_ahead = 0;
    bool stopped = false;
    vb_platform_status status = VB_PLATFORM_FAILED;

    SC_HAS_PROCESS(Top);

    Top(sc_module_name, const vb_tlm_config &config, uint8_t *ram, uint32_t entry)
        : engine("engine", config), ram(ram), entry(entry)
    {
        bus.bind(engine.registers);
        engine.dma.bind(memory);
        engine.frames_out.bind(cable_in);
        cable_out.bind(engine.frames_in);
        engine.irq_event.bind(irq_event);
        engine.irq_fatal.bind(irq_fatal);
        memory.register_b_transport(this, &Top::access_ram);
        memory.register_get_direct_mem_ptr(this, &Top::grant_ram);
        cable_in.register_b_transport(this, &Top::loop_back);
        SC_THREAD(run_core);
        set_stack_size(CORE_STACK_BYTES);
    }

    void run_core()
    {
        vb_core_run(ram, entry);
    }

    void catch_up()
    {
        sc_time ahead(static_cast<double>(instructions_ahead * NS_PER_INSTRUCTION), SC_NS);
        instructions_ahead = 0;
        wait(ahead);
    }

    void access_ram(tlm::tlm_generic_payload &transaction, sc_time &)
    {
        uint64_t offset = transaction.get_address() - VB_MAP_RAM;
        unsigned length = transaction.get_data_length();
        if (offset > VB_MAP_RAM_BYTES - length) {
            vb_top_say("the engine's DMA %s at 0x%llx is outside RAM",
                       transaction.is_read() ? "read" : "write", transaction.get_address());
            return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        }
        if (transaction.is_read())
            std::memcpy(transaction.get_data_ptr(), ram + offset, length);
        else
            std::memcpy(ram + offset, transaction.get_data_ptr(), length);
        transaction.set_dmi_allowed(true);
        transaction.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    bool grant_ram(tlm::tlm_generic_payload &, tlm::tlm_dmi &region)
    {
        region.set_dmi_ptr(ram);
        region.set_start_address(VB_MAP_RAM);
        region.set_end_address(VB_MAP_RAM + VB_MAP_RAM_BYTES - 1);
        region.allow_read_write();
        return true;
    }

    void loop_back(tlm::tlm_generic_payload &frame, sc_time &delay)
    {
        if (vb_faults_lose_frame())
            frame.set_response_status(tlm::TLM_OK_RESPONSE);
        else
            cable_out->b_transport(frame, delay);
    }
};

Top *top;

void handle_report(const sc_report &report, const sc_actions &actions)
{
    if (std::strcmp(report.get_msg_type(), "verbatim/setup") == 0)
        vb_platform_refuse("%s", report.get_msg());
    if (std::strncmp(report.get_msg_type(), "verbatim/", std::strlen("verbatim/")) != 0)
        return sc_report_handler::default_handler(report, actions);
    vb_top_say("%s", report.get_msg());
    if (report.get_severity() == SC_ERROR) {
        vb_core_report();
        vb_top_stop(VB_PLATFORM_FAILED);
    }
}

} // namespace

bool vb_top_count_instruction(void)
{
    if (++top->instructions_ahead < INSTRUCTIONS_PER_QUANTUM)
        return false;
    top->catch_up();
    return true;
}

uint64_t vb_top_nanoseconds(void)
{
    return sc_time_stamp().value() / sc_time(1, SC_NS).value() +
           top->instructions_ahead * NS_PER_INSTRUCTION;
}

bool vb_top_access_engine(bool is_write, uint32_t address, uint64_t *value, unsigned bytes)
{
    sc_time delay;
    top->catch_up();
    return top->bus.transfer(is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND, address,
                             value, bytes, delay);
}

/* The read comes back after the reset, and by then the interrupts have fallen. */
void vb_top_reset_engine(void)
{
    uint64_t unused;
    top->catch_up();
    top->engine.reset();
    vb_top_access_engine(false, VB_REG_VERSION, &unused, sizeof unused);
}

uint32_t vb_top_interrupts(void)
{
    return (top->irq_event ? VB_MAP_IRQ_EVENT : 0) | (top->irq_fatal ? VB_MAP_IRQ_FATAL : 0);
}

void vb_top_await_interrupt_change(void)
{
    if (top->instructions_ahead != 0)
        top->catch_up();
    else
        wait(top->irq_event.value_changed_event() | top->irq_fatal.value_changed_event());
}

void vb_top_say(const char *format, ...)
{
    va_list arguments;
    std::fflush(stdout);
    std::fprintf(stderr, "[%.3f us] ", sc_time_stamp() / sc_time(1, SC_US));
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
    std::fputc('\n', stderr);
}

void vb_top_stop(vb_platform_status status)
{
    static sc_event never;
    top->stopped = true;
    top->status = status;
    sc_pause();
    wait(never);
}

int sc_main(int argc, char **argv)
{
    vb_platform_options options = vb_platform_parse_options(argc, argv);
    auto *ram = static_cast<uint8_t *>(std::calloc(VB_MAP_RAM_BYTES, 1));
    if (!ram)
        vb_platform_refuse("there is no memory for the RAM");
    uint32_t entry = vb_image_load(options.firmware, ram);

    vb_tlm_config config;
    config.dut = options.dut;
    config.waves_path = options.waves_path;
    config.record_path = options.record_path;
    config.fails_burst = [](const vb_burst &burst) { return vb_faults_fail_burst(&burst); };
    sc_report_handler::set_handler(handle_report);
    top = new Top("top", config, ram, entry);

    sc_start(static_cast<double>(options.time_limit_ms), SC_MS);
    if (!top->stopped) {
        vb_top_say("hang: the firmware has not ended; --time-limit gives it longer");
        vb_core_report();
    }
    top->engine.finish();
    if (top->status == VB_PLATFORM_PASSED)
        vb_faults_expect_all_struck();
    return top->status;
}

/* Standard output is the UART's alone. */
int main(int argc, char **argv)
{
    setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    return sc_elab_and_sim(argc, argv);
}
