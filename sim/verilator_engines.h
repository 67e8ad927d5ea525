/* Engines of any Verilated build of the RTL, behind sim/rtl.h. C++ only. */
#ifndef VB_SIM_VERILATOR_ENGINES_H
#define VB_SIM_VERILATOR_ENGINES_H

#include "sim/verilator_hooks.h"

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "verilated_fst_c.h"

extern "C" {
#include "sim/rtl.h"
#include "sim/run.h"
}

namespace vb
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

inline std::string name_of(unsigned engine)
{
    return "engine" + std::to_string(engine);
}

/* Assertions are off meanwhile, since the state means nothing before the reset. */
template <class Top> void reset(Engines<Top> &engines, unsigned engine)
{
    const vb_pins_in in_reset = {};
    engines.assertOn(false);
    set_inputs<Top>(&engines, engine, &in_reset);
    set_clock<Top>(&engines, engine, false);
    set_clock<Top>(&engines, engine, true);
    engines.assertOn(true);
}

template <class Top> void add_engine_and_reset(Engines<Top> &engines)
{
    unsigned engine = engines.tops.size();
    engines.tops.push_back(std::make_unique<Top>(&engines, name_of(engine).c_str()));
    reset(engines, engine);
}

/* With no waves and no queues. It may throw. */
template <class Top> vb_rtl *create(unsigned engine_count, uint64_t seed, vb_sim_error *error)
{
    auto engines = std::make_unique<Engines<Top>>();
    engines->destroy = destroy<Top>;
    engines->set_inputs = set_inputs<Top>;
    engines->set_clock = set_clock<Top>;
    engines->get_outputs = get_outputs<Top>;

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

} // namespace vb

#endif
