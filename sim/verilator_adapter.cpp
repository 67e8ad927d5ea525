/* Puts the Verilated RTL behind sim/rtl.h. No exception leaves this file. */
#include "sim/verilator_hooks.h"

#include <cstdarg>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "Vchecked.h"
#include "verilated_fst_c.h"
#if VB_WITH_FST_READER
#include "gtkwave/fstapi.h"
#endif
#if VB_WITH_FASTEST_RTL
#include "Vfastest.h"
#endif

extern "C" {
#include "sim/rtl.h"
#include "sim/run.h"
}

namespace
{

/* Thrown where Verilator would abort. */
struct Fatal {
};

/* Verilator's hooks are plain functions, which find the simulation through its context. */
struct Simulation : VerilatedContext, vb_rtl {
    std::string first_complaint;
    std::string waves_path;
    std::unique_ptr<VerilatedFstC> waves;

    Simulation() : vb_rtl()
    {
    }

    static Simulation &current()
    {
        return static_cast<Simulation &>(*Verilated::threadContextp());
    }

    void complain(const std::string &text)
    {
        if (complaint)
            return;
        first_complaint = text.substr(0, text.find_last_not_of(" \n") + 1);
        complaint = first_complaint.c_str();
    }

    template <class Action> void guarded(Action action)
    {
        Verilated::threadContextp(this);
        try {
            action();
        } catch (const Fatal &) {
            /* It has been complained of. */
        } catch (const std::exception &exception) {
            complain(exception.what());
        }
    }
};

template <class Top> struct Engines : Simulation {
    std::vector<std::unique_ptr<Top>> tops;

    static Engines &of(vb_rtl *rtl)
    {
        return static_cast<Engines &>(*rtl);
    }

    ~Engines()
    {
        Verilated::threadContextp(this);
        waves.reset();
    }
};

template <class Top> void destroy(vb_rtl *rtl)
{
    delete &Engines<Top>::of(rtl);
}

template <class Top> void set_inputs(vb_rtl *rtl, unsigned engine, const vb_pins_in *inputs)
{
    Top &top = *Engines<Top>::of(rtl).tops[engine];
#define SET_SCALAR(pin, bits, has_meaning) top.pin##_i = inputs->pin;
#define SET_BYTES(pin, bits, has_meaning) std::memcpy(top.pin##_i.data(), inputs->pin, (bits) / 8);
    VB_PINS_IN(SET_SCALAR, SET_BYTES, , )
}

template <class Top> void get_outputs(vb_rtl *rtl, unsigned engine, vb_pins_out *outputs)
{
    Top &top = *Engines<Top>::of(rtl).tops[engine];
#define GET_SCALAR(pin, bits, has_meaning) outputs->pin = top.pin##_o;
#define GET_BYTES(pin, bits, has_meaning) std::memcpy(outputs->pin, top.pin##_o.data(), (bits) / 8);
    VB_PINS_OUT(GET_SCALAR, GET_BYTES, , )
}

template <class Top> void set_clock(vb_rtl *rtl, unsigned engine, bool level)
{
    Engines<Top> &engines = Engines<Top>::of(rtl);
    Top &top = *engines.tops[engine];
    top.clk_i = level;
    engines.guarded([&] { top.eval(); });
}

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

/* Assertions are off meanwhile, since the state means nothing before the reset. */
template <class Top> void add_engine_and_reset(Engines<Top> &engines)
{
    unsigned engine = engines.tops.size();
    std::string name = "engine" + std::to_string(engine);
    engines.assertOn(false);
    engines.tops.push_back(std::make_unique<Top>(&engines, name.c_str()));

    const vb_pins_in in_reset = {};
    set_inputs<Top>(&engines, engine, &in_reset);
    set_clock<Top>(&engines, engine, false);
    set_clock<Top>(&engines, engine, true);
    engines.assertOn(true);
}

template <class Top> vb_rtl *create(unsigned engine_count, uint64_t seed, vb_sim_error *error)
{
    auto engines = std::make_unique<Engines<Top>>();
    engines->destroy = destroy<Top>;
    engines->set_inputs = set_inputs<Top>;
    engines->set_clock = set_clock<Top>;
    engines->get_outputs = get_outputs<Top>;
    engines->open_waves = open_waves;
    engines->dump_waves = dump_waves;
    engines->close_waves = close_waves;

    constexpr int random_values = 2;
    engines->threads(1);
    engines->traceEverOn(true);
    engines->randReset(random_values);
    engines->randSeed(static_cast<int>(1 + seed % INT32_MAX)); /* 0 would not be repeatable */
    engines->guarded([&] {
        while (engines->tops.size() < engine_count)
            add_engine_and_reset(*engines);
    });
    if (!engines->complaint)
        return engines.release();
    vb_sim_error_set(error, "the RTL did not start: %s", engines->complaint);
    return nullptr;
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
            return create<Vchecked>(engine_count, seed, error);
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
