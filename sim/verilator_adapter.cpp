/* Puts the Verilated RTL behind sim/rtl.h. No exception leaves this file. */
#include "sim/verilator_engines.h"

#include <cstdarg>

#include "Vchecked.h"
#include "verilated_syms.h"
#if VB_WITH_FST_READER
#include "gtkwave/fstapi.h"
#endif
#if VB_WITH_FASTEST_RTL
#include "Vfastest.h"
#endif

using namespace vb;

namespace
{

void open_waves(vb_rtl *rtl, const char *path)
{
    auto &engines = Engines<Vchecked>::of(rtl);
    engines.guarded([&] {
        engines.waves_path = path;
        engines.waves = std::make_unique<VerilatedFstC>();
        for (auto &top : engines.tops)
            top->trace(engines.waves.get(), 99);
        engines.waves->open(path);
    });
}

void dump_waves(vb_rtl *rtl, uint64_t picoseconds)
{
    auto &engines = Engines<Vchecked>::of(rtl);
    engines.guarded([&] { engines.waves->dump(picoseconds); });
}

#if VB_WITH_FST_READER
bool visit_signals(const Engines<Vchecked> &engines, vb_signal_visitor *visit, void *context)
{
    void *reader = fstReaderOpen(engines.waves_path.c_str());
    if (!reader)
        return false;
    while (const fstHier *item = fstReaderIterateHier(reader)) {
        if (item->htyp == FST_HT_SCOPE) {
            fstReaderPushScope(reader, item->u.scope.name, nullptr);
        } else if (item->htyp == FST_HT_UPSCOPE) {
            fstReaderPopScope(reader);
        } else if (item->htyp == FST_HT_VAR && item->u.var.typ != FST_VT_VCD_PARAMETER) {
            std::string scope = fstReaderGetCurrentFlatScope(reader);
            visit(context, (scope + "." + item->u.var.name).c_str());
        }
    }
    fstReaderClose(reader);
    return true;
}
#else
/* With no way to read the waves back, only the pins are known. */
bool visit_signals(const Engines<Vchecked> &engines, vb_signal_visitor *visit, void *context)
{
    for (const auto &top : engines.tops) {
        auto visit_pin = [&](const char *pin, unsigned bits) {
            std::string range = bits == 1 ? "" : " [" + std::to_string(bits - 1) + ":0]";
            visit(context, (std::string(top->name()) + ".vb_engine." + pin + range).c_str());
        };
#define VISIT_INPUT(pin, bits, has_meaning) visit_pin(#pin "_i", bits);
#define VISIT_OUTPUT(pin, bits, has_meaning) visit_pin(#pin "_o", bits);
        visit_pin("clk_i", 1);
        VB_PINS_IN(VISIT_INPUT, VISIT_INPUT, , )
        VB_PINS_OUT(VISIT_OUTPUT, VISIT_OUTPUT, , )
    }
    return true;
}
#endif

bool close_waves(vb_rtl *rtl, vb_signal_visitor *visit, void *context)
{
    auto &engines = Engines<Vchecked>::of(rtl);
    bool readable = false;
    engines.guarded([&] {
        engines.waves.reset();
        readable = visit_signals(engines, visit, context);
    });
    return readable;
}

bool find_signal(vb_rtl *rtl, unsigned engine, const char *instance, const char *name,
                 vb_rtl_signal *signal)
{
    std::string path = name_of(engine) + ".vb_engine." + instance;
    const VerilatedScope *scope = Engines<Vchecked>::of(rtl).scopeFind(path.c_str());
    const VerilatedVar *variable = scope ? scope->varFind(name) : nullptr;
    if (!variable)
        return false;
    signal->bytes = static_cast<const uint8_t *>(variable->datap());
    signal->bits = variable->elements(0);
    signal->element_bytes = variable->entSize();
    signal->elements = variable->totalSize() / variable->entSize();
    return true;
}

vb_rtl *create_checked(unsigned engine_count, uint64_t seed, vb_sim_error *error)
{
    vb_rtl *rtl = create<Vchecked>(engine_count, seed, error);
    if (rtl) {
        rtl->open_waves = open_waves;
        rtl->dump_waves = dump_waves;
        rtl->close_waves = close_waves;
        rtl->find_signal = find_signal;
    }
    return rtl;
}

std::string located(const char *file, int line, const char *message)
{
    return std::string(file) + ":" + std::to_string(line) + ": " + message;
}

} // namespace

/* A failed assertion prints its message and then stops. Other output is the RTL's own. */
void vb_verilator_printf(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    for (const char *severity : {"%Error: ", "%Fatal: "})
        if (const char *found = std::strstr(text, severity))
            return Simulation::current().complain(found + std::strlen(severity));
    std::fputs(text, stderr);
}

void vl_stop(const char *file, int line, const char *)
{
    Simulation::current().complain(located(file, line, "$stop"));
}

void vl_finish(const char *file, int line, const char *)
{
    Simulation::current().complain(located(file, line, "$finish"));
}

void vl_fatal(const char *file, int line, const char *, const char *message)
{
    Simulation::current().complain(located(file, line, message));
    throw Fatal();
}

bool vb_sim_has_rtl(void)
{
    return true;
}

vb_rtl *vb_rtl_create(vb_rtl_build build, unsigned engine_count, uint64_t seed, vb_sim_error *error)
{
    try {
        if (build == VB_RTL_CHECKED)
            return create_checked(engine_count, seed, error);
#if VB_WITH_FASTEST_RTL
        return create<Vfastest>(engine_count, seed, error);
#else
        vb_sim_error_set(error, "this build lacks the RTL built for speed (WITH_FASTEST_RTL=0)");
#endif
    } catch (const std::exception &exception) {
        vb_sim_error_set(error, "the RTL did not start: %s", exception.what());
    }
    return nullptr;
}
