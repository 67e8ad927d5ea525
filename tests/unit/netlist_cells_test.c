/* Yosys's cells, lowered to terms and run, against C's arithmetic; and the machine's state. */
#include "regress/mutation/netlist/cells.h"
#include "regress/mutation/netlist/machine.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ROUNDS = 300, WIDE = 100 };

typedef unsigned __int128 wide_t;

struct bench {
    char *block;
    struct vb_netlist netlist;
    struct vb_netlist_machine *machine;
};

static struct bench finish(void)
{
    struct bench bench;
    size_t size;
    FILE *file = open_memstream(&bench.block, &size);

    assert_true(vb_end_netlist(file));
    fclose(file);
    assert_false(vb_open_netlist(&bench.netlist, bench.block, size - 1));
    assert_true(vb_open_netlist(&bench.netlist, bench.block, size));
    return bench;
}

static uint32_t add_sink(enum vb_term_kind kind, uint64_t number, struct vb_vector value)
{
    return vb_add_term(kind, value.width, number, &value, 1).bits[0].term;
}

static wide_t cut(wide_t value, unsigned width)
{
    return value & (((wide_t)1 << width) - 1);
}

static int64_t as_signed(wide_t value, unsigned width)
{
    return (int64_t)((uint64_t)value << (64 - width)) >> (64 - width);
}

/* Small values are likely, so that operands are often equal or 0. */
static wide_t drive(struct bench *bench, struct vb_vector input, struct vb_random *random)
{
    wide_t value = (wide_t)vb_random_next(random) << 64 | vb_random_next(random);

    value = cut(vb_random_percent(random, 30) ? value % 3 : value, input.width);
    for (unsigned from = 0; from < input.width; from += VB_TERM_BITS)
        vb_set_input(bench->machine, input.bits[from].term, (uint64_t)(value >> from));
    return value;
}

/* The type, the widths of A, B, S and Y, whether A and B are signed, and Y. */
#define CELLS(CELL)                                                                                \
    CELL(add, 20, 9, 0, 21, false, false, a + b)                                                   \
    CELL(sub, 20, 9, 0, 30, true, true, as_signed(a, 20) - as_signed(b, 9))                        \
    CELL(neg, 9, 0, 0, 12, false, false, -a)                                                       \
    CELL(mul, 20, 9, 0, 32, false, false, (a * b))                                                 \
    CELL(div, 20, 9, 0, 20, false, false, b != 0 ? a / b : ~b)                                     \
    CELL(mod, 20, 9, 0, 20, false, false, b != 0 ? a % b : a)                                      \
    CELL(lt, 7, 5, 0, 1, true, true, as_signed(a, 7) < as_signed(b, 5))                            \
    CELL(le, 64, 64, 0, 1, false, false, a <= b)                                                   \
    CELL(gt, 7, 5, 0, 1, false, false, a > b)                                                      \
    CELL(ge, 7, 7, 0, 1, true, true, as_signed(a, 7) >= as_signed(b, 7))                           \
    CELL(eq, WIDE, WIDE, 0, 1, false, false, a == b)                                               \
    CELL(ne, WIDE, 3, 0, 1, false, false, a != b)                                                  \
    CELL(not, 9, 0, 0, WIDE, false, false, ~a)                                                     \
    CELL(and, WIDE, 70, 0, WIDE, false, false, (a & b))                                            \
    CELL(or, WIDE, 70, 0, WIDE, false, false, a | b)                                               \
    CELL(xnor, WIDE, 70, 0, WIDE, false, false, ~(a ^ b))                                          \
    CELL(_XOR_, 1, 1, 0, 1, false, false, a ^ b)                                                   \
    CELL(logic_and, WIDE, 2, 0, 1, false, false, a != 0 && b != 0)                                 \
    CELL(logic_or, 1, 2, 0, 1, false, false, a != 0 || b != 0)                                     \
    CELL(logic_not, WIDE, 0, 0, 1, false, false, a == 0)                                           \
    CELL(reduce_and, 3, 0, 0, 1, false, false, a == 7)                                             \
    CELL(reduce_xor, WIDE, 0, 0, 1, false, false, __builtin_parityll(a ^ a >> 64))                 \
    CELL(shl, 70, 7, 0, WIDE, false, false, a << b)                                                \
    CELL(shr, WIDE, 7, 0, 70, false, false, a >> b)                                                \
    CELL(shift, 70, 8, 0, WIDE, false, true, b<128 ? a >> b : b> 128 ? a << (256 - b) : 0)         \
    CELL(mux, WIDE, WIDE, 1, WIDE, false, false, s ? b : a)                                        \
    CELL(pmux, 20, 60, 3, 20, false, false, s ? b >> 20 * __builtin_ctz(s) : a)                    \
    CELL(bmux, 96, 0, 3, 12, false, false, a >> 12 * s)                                            \
    CELL(demux, 12, 0, 3, 96, false, false, a << 12 * s)

static void check_cell(struct vb_cell cell, wide_t (*expected)(wide_t a, wide_t b, wide_t s))
{
    struct vb_random random = {1};

    vb_begin_netlist();
    cell.a = vb_add_source(VB_TERM_INPUT, cell.a.width);
    cell.b = vb_add_source(VB_TERM_INPUT, cell.b.width);
    cell.s = vb_add_source(VB_TERM_INPUT, cell.s.width);
    struct vb_vector y = vb_lower_cell(&cell);
    struct vb_vector low = vb_gathered(vb_bits_of(y, 0, 64));
    struct vb_vector high = vb_gathered(vb_bits_of(y, 64, 64));
    uint32_t output = add_sink(VB_TERM_OUTPUT, 0, low);
    add_sink(VB_TERM_OUTPUT, 0, high);

    /* The vectors end with the netlist's draft. */
    struct vb_bit bits[3][WIDE] = {0};
    struct vb_vector inputs[] = {cell.a, cell.b, cell.s};
    for (unsigned i = 0; i < 3; i++) {
        for (unsigned k = 0; inputs[i].bits != NULL && k < inputs[i].width; k++)
            bits[i][k] = inputs[i].bits[k];
        inputs[i].bits = bits[i];
    }

    struct bench bench = finish();
    bench.machine = vb_create_machine(&bench.netlist, random);
    wide_t values[3] = {0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        values[round % 3] = drive(&bench, inputs[round % 3], &random);
        wide_t found = (wide_t)vb_get_output(bench.machine, output + 1) << 64 |
                       vb_get_output(bench.machine, output);
        if (found != cut(expected(values[0], values[1], values[2]), cell.y_width))
            fail_msg("%s is wrong in round %u", cell.type, round);
    }
    vb_destroy_machine(bench.machine);
    free(bench.block);
}

#define DEFINE_ORACLE(name, a_bits, b_bits, s_bits, y_bits, a_signed, b_signed, result)            \
    static wide_t oracle_##name(wide_t a, wide_t b, wide_t s)                                      \
    {                                                                                              \
        (void)b, (void)s;                                                                          \
        return result;                                                                             \
    }
CELLS(DEFINE_ORACLE)

static void cells_compute_what_yosys_says(void **state)
{
    (void)state;
#define CHECK_CELL(name, a_bits, b_bits, s_bits, y_bits, a_signed, b_signed, result)               \
    check_cell((struct vb_cell){"$" #name,                                                         \
                                {NULL, a_bits},                                                    \
                                {NULL, b_bits},                                                    \
                                {NULL, s_bits},                                                    \
                                a_signed,                                                          \
                                b_signed,                                                          \
                                y_bits},                                                           \
               oracle_##name);
    CELLS(CHECK_CELL)
}

static void other_cells_are_refused(void **state)
{
    (void)state;
    vb_begin_netlist();
    struct vb_vector wide = vb_add_source(VB_TERM_INPUT, WIDE), narrow = vb_bits_of(wide, 0, 8);
    assert_int_equal(vb_lower_cell(&(struct vb_cell){"$pow", narrow, narrow, .y_width = 8}).width,
                     0);
    assert_int_equal(vb_lower_cell(&(struct vb_cell){"$add", wide, wide, .y_width = WIDE}).width,
                     0);
    free(finish().block);
}

/* A register takes the word at one address, as it was before the edge's write to another. */
static void state_changes_at_the_edge(void **state)
{
    enum { ENABLE = 1, WRITTEN, READ, DATA, DEPTH = 3 };
    struct vb_random random = {1};
    uint64_t words[DEPTH + 1] = {0};

    (void)state;
    vb_begin_netlist();
    struct vb_vector enable = vb_add_source(VB_TERM_INPUT, 1);
    struct vb_vector written = vb_add_source(VB_TERM_INPUT, 2),
                     read = vb_add_source(VB_TERM_INPUT, 2);
    struct vb_vector data = vb_add_source(VB_TERM_INPUT, 2),
                     kept = vb_add_source(VB_TERM_REGISTER, 2);
    uint32_t column = vb_add_ram(2, DEPTH);
    struct vb_vector word = vb_add_term(VB_TERM_READ, 2, column, &read, 1);
    struct vb_vector port[] = {enable, written, vb_gathered(vb_constant(3, 2)), data};
    vb_add_term(VB_TERM_WRITE, 1, column, port, 4);
    add_sink(VB_TERM_NEXT, kept.bits[0].term, word);
    add_sink(VB_TERM_ASSERTION, vb_add_name("never_writes"), enable);
    uint32_t output = add_sink(VB_TERM_OUTPUT, 0, kept);

    struct bench bench = finish();
    bench.machine = vb_create_machine(&bench.netlist, random);
    for (unsigned cycle = 0; cycle < ROUNDS; cycle++) {
        uint64_t inputs[] = {[ENABLE] = cycle < DEPTH || vb_random_percent(&random, 50),
                             [WRITTEN] = cycle < DEPTH ? cycle : vb_random_below(&random, 4),
                             [READ] = cycle / 8 % 4,
                             [DATA] = vb_random_below(&random, 4)};
        for (uint32_t term = ENABLE; term <= DATA; term++)
            vb_set_input(bench.machine, term, inputs[term]);
        const char *failed = vb_clock_machine(bench.machine);
        assert_string_equal(failed != NULL ? failed : "", inputs[ENABLE] ? "never_writes" : "");
        if (cycle >= DEPTH)
            assert_int_equal(vb_get_output(bench.machine, output), words[inputs[READ]]);
        if (inputs[ENABLE] && inputs[WRITTEN] < DEPTH)
            words[inputs[WRITTEN]] = inputs[DATA];
    }
    vb_destroy_machine(bench.machine);
    free(bench.block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_compute_what_yosys_says),
        cmocka_unit_test(other_cells_are_refused),
        cmocka_unit_test(state_changes_at_the_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
