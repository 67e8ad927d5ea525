/* Turns Yosys's JSON of a flat engine into a netlist of terms.  usage: lower ENGINE.json > FILE */
#include "regress/json.h"
#include "regress/mutation/netlist/cells.h"

#include <sys/param.h>

struct net {
    json_t *driver; /* a cell that is still to be lowered, or NULL */
    struct vb_bit bit;
};

struct sink {
    enum vb_term_kind kind;
    uint64_t number;
    const char *pin; /* that begins here, or NULL */
    struct vb_vector *operands;
    unsigned count;
};

static struct net *nets;
static json_t *rams;
static struct sink *sinks;
static size_t sink_count;

static _Noreturn void refuse(json_t *cell, const char *fault)
{
    vb_complain("the %s at %s %s", vb_word_at(cell, "type"),
                vb_word_at(json_object_get(cell, "attributes"), "src"), fault);
    exit(2);
}

static bool has_type(json_t *cell, const char *type)
{
    return strcmp(vb_word_at(cell, "type"), type) == 0;
}

static json_t *port_of(json_t *cell, const char *name)
{
    return json_object_get(json_object_get(cell, "connections"), name);
}

static uint64_t parameter_of(json_t *cell, const char *name)
{
    return vb_number_at(json_object_get(cell, "parameters"), name);
}

static json_t *result_of(json_t *cell)
{
    return port_of(cell, has_type(cell, "$memrd_v2") ? "DATA" : "Y");
}

static struct net *net_at(json_t *bits, size_t index)
{
    return &nets[json_integer_value(json_array_get(bits, index))];
}

static void drive(json_t *bits, struct vb_vector vector)
{
    for (unsigned i = 0; i < vector.width; i++)
        *net_at(bits, i) = (struct net){.bit = vector.bits[i]};
}

static void lower_logic(json_t *cell);

/* NOLINTBEGIN(misc-no-recursion): a cell is lowered after those that it uses */
static struct vb_vector value_of(json_t *bits)
{
    struct vb_vector vector = vb_zeros(json_array_size(bits));

    for (unsigned i = 0; i < vector.width; i++) {
        const char *level = json_string_value(json_array_get(bits, i));
        if (level == NULL && net_at(bits, i)->driver != NULL)
            lower_logic(net_at(bits, i)->driver);
        vector.bits[i] = level != NULL ? VB_BIT(*level == '1') : net_at(bits, i)->bit;
    }
    return vector;
}

static uint64_t first_column_of(json_t *port)
{
    const char *name = vb_word_at(json_object_get(port, "parameters"), "MEMID");
    json_t *ram = json_object_get(rams, name + (*name == '\\'));

    if (vb_number_at(ram, "start_offset") != 0 ||
        vb_number_at(ram, "width") != parameter_of(port, "WIDTH") ||
        (parameter_of(port, "CLK_ENABLE") != 0) != has_type(port, "$memwr_v2"))
        refuse(port, "is no plain port of a RAM that starts at 0");
    return vb_number_at(ram, "first_column");
}

static struct vb_vector lower_read(json_t *cell)
{
    struct vb_vector address = value_of(port_of(cell, "ADDR"));
    struct vb_vector data = vb_zeros(parameter_of(cell, "WIDTH"));
    uint64_t column = first_column_of(cell);

    for (unsigned from = 0; from < data.width; from += VB_TERM_BITS) {
        struct vb_vector part =
            vb_add_term(VB_TERM_READ, MIN(data.width - from, VB_TERM_BITS), column++, &address, 1);
        memcpy(data.bits + from, part.bits, part.width * sizeof *part.bits);
    }
    return data;
}

static struct vb_vector lower_operator(json_t *cell)
{
    struct vb_cell parts = {.type = vb_word_at(cell, "type"),
                            .a_is_signed = parameter_of(cell, "A_SIGNED"),
                            .b_is_signed = parameter_of(cell, "B_SIGNED"),
                            .y_width = json_array_size(result_of(cell))};

    parts.s = value_of(port_of(cell, "S"));
    parts.a = value_of(port_of(cell, "A"));
    parts.b = value_of(port_of(cell, "B"));
    return vb_lower_cell(&parts);
}

static void lower_logic(json_t *cell)
{
    if (json_object_get(cell, "begun") != NULL)
        refuse(cell, "feeds itself, if only by way of other bits of its word");
    json_object_set_new(cell, "begun", json_true());

    struct vb_vector result = has_type(cell, "$memrd_v2") ? lower_read(cell) : lower_operator(cell);
    if (result.width == 0)
        refuse(cell, "is of a type or width that regress/mutation/netlist/cells.c lacks");
    drive(result_of(cell), result);
}
/* NOLINTEND(misc-no-recursion) */

static struct sink *add_sink(enum vb_term_kind kind, uint64_t number, struct vb_vector first)
{
    sinks = vb_allocated(reallocarray(sinks, ++sink_count, sizeof *sinks));
    sinks[sink_count - 1] = (struct sink){kind, number, .count = 1};
    sinks[sink_count - 1].operands = vb_allocated(malloc(sizeof first));
    sinks[sink_count - 1].operands[0] = vb_gathered(first);
    return &sinks[sink_count - 1];
}

static void add_operand(struct sink *sink, struct vb_vector operand)
{
    sink->operands = vb_allocated(reallocarray(sink->operands, ++sink->count, sizeof operand));
    sink->operands[sink->count - 1] = vb_gathered(operand);
}

static struct vb_vector part_from(struct vb_vector vector, unsigned from)
{
    return vb_bits_of(vector, from, MIN(vector.width - from, VB_TERM_BITS));
}

static void lower_register(json_t *cell)
{
    struct vb_vector next = value_of(port_of(cell, "D")), now = value_of(port_of(cell, "Q"));

    for (unsigned from = 0; from < next.width; from += VB_TERM_BITS)
        add_sink(VB_TERM_NEXT, now.bits[from].term, part_from(next, from));
}

static void lower_write(json_t *cell)
{
    struct vb_vector masks = value_of(port_of(cell, "EN")), data = value_of(port_of(cell, "DATA"));
    struct vb_vector address = value_of(port_of(cell, "ADDR"));
    struct sink *write = add_sink(VB_TERM_WRITE, first_column_of(cell), vb_any_of(masks));

    add_operand(write, address);
    for (unsigned from = 0; from < data.width; from += VB_TERM_BITS) {
        add_operand(write, part_from(masks, from));
        add_operand(write, part_from(data, from));
    }
}

static void lower_assertion(json_t *cell, const char *name)
{
    struct vb_vector is_false = vb_inverted(value_of(port_of(cell, "A")));

    add_sink(VB_TERM_ASSERTION, vb_add_name(name),
             vb_bitwise(VB_TERM_AND, value_of(port_of(cell, "EN")), is_false));
}

static void lower_output(json_t *port, const char *name)
{
    struct vb_vector value = value_of(json_object_get(port, "bits"));

    for (unsigned from = 0; from < value.width; from += VB_TERM_BITS)
        add_sink(VB_TERM_OUTPUT, 0, part_from(value, from))->pin = from == 0 ? name : NULL;
}

static bool is_input(json_t *port)
{
    return strcmp(vb_word_at(port, "direction"), "input") == 0;
}

static void add_sources(json_t *module)
{
    const char *name;
    json_t *item;

    json_object_foreach(rams, name, item)
    {
        uint32_t first = vb_add_ram(vb_number_at(item, "width"), vb_number_at(item, "size"));
        json_object_set_new(item, "first_column", json_integer(first));
    }
    json_object_foreach(json_object_get(module, "ports"), name, item)
    {
        json_t *bits = json_object_get(item, "bits");
        if (!is_input(item))
            continue;
        drive(bits, vb_add_source(VB_TERM_INPUT, json_array_size(bits)));
        vb_add_pin(name, net_at(bits, 0)->bit.term);
    }
    json_object_foreach(json_object_get(module, "cells"), name, item)
    {
        if (has_type(item, "$dff"))
            drive(port_of(item, "Q"), vb_add_source(VB_TERM_REGISTER, parameter_of(item, "WIDTH")));
        for (size_t i = 0; i < json_array_size(result_of(item)); i++)
            net_at(result_of(item), i)->driver = item;
    }
}

/* A RAM's port with a higher number overrules one with a lower. */
static void lower_writes(json_t *cells)
{
    const char *name;
    json_t *cell;

    for (uint64_t number = 0, later = 1; later > 0; number++) {
        later = 0;
        json_object_foreach(cells, name, cell)
        {
            if (has_type(cell, "$memwr_v2") && parameter_of(cell, "PORTID") == number)
                lower_write(cell);
            later += parameter_of(cell, "PORTID") > number;
        }
    }
}

static void lower_sinks(json_t *module)
{
    const char *name;
    json_t *item;

    json_object_foreach(json_object_get(module, "cells"), name, item)
    {
        if (has_type(item, "$dff"))
            lower_register(item);
        else if (has_type(item, "$check"))
            lower_assertion(item, name);
        else if (result_of(item) == NULL && !has_type(item, "$memwr_v2"))
            refuse(item, "is of a type that regress/mutation/netlist/lower.c lacks");
    }
    lower_writes(json_object_get(module, "cells"));
    json_object_foreach(json_object_get(module, "ports"), name, item)
    {
        if (!is_input(item))
            lower_output(item, name);
    }
}

static void add_sink_terms(void)
{
    for (struct sink *sink = sinks; sink < sinks + sink_count; sink++) {
        struct vb_vector term = vb_add_term(sink->kind, sink->operands[0].width, sink->number,
                                            sink->operands, sink->count);
        if (sink->pin != NULL)
            vb_add_pin(sink->pin, term.bits[0].term);
        free(sink->operands);
    }
    free(sinks);
}

/* Yosys numbers the nets from 2, and each is a bit of a wire. */
static size_t count_nets(json_t *module)
{
    size_t count = 2;
    const char *name;
    json_t *wire;

    json_object_foreach(json_object_get(module, "netnames"), name, wire)
    {
        count += json_array_size(json_object_get(wire, "bits"));
    }
    return count;
}

int main(int argc, char **argv)
{
    json_error_t error = {.text = "usage: lower ENGINE.json > NETLIST"};
    json_t *design = argc == 2 ? json_load_file(argv[1], 0, &error) : NULL;
    json_t *module = json_object_get(json_object_get(design, "modules"), "vb_engine");

    if (module == NULL) {
        vb_complain("%s", design == NULL ? error.text : "the design has no vb_engine");
        return 2;
    }
    nets = vb_allocated(calloc(count_nets(module), sizeof *nets));
    rams = json_object_get(module, "memories");
    vb_begin_netlist();
    add_sources(module);
    lower_sinks(module);
    add_sink_terms();

    bool is_written = vb_end_netlist(stdout) && fflush(stdout) == 0;
    if (!is_written)
        vb_complain("cannot write the netlist");
    json_decref(design);
    free(nets);
    return is_written ? 0 : 2;
}
