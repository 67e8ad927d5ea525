/* The SystemVerilog package. A layout's packed struct is its image in memory, byte 0 lowest. */
#include "spec/generator/spec.h"

#include <inttypes.h>
#include <stdio.h>

static void emit_enum(const struct definition *type)
{
    printf("  typedef enum logic [%u:0] {\n", type->width - 1);
    for (unsigned i = 0; i < type->member_count; i++) {
        printf("    ");
        print_upper(type->name);
        printf("_%s = %u'd%" PRIu64 "%s\n", type->members[i].name, type->width,
               type->members[i].value, i + 1 < type->member_count ? "," : "");
    }
    printf("  } %s_e;\n\n", type->name);
}

static void emit_field(const struct member *field)
{
    if (field->type)
        printf("    %s_%c", field->type->name, field->type->kind == KIND_ENUM ? 'e' : 't');
    else
        printf("    logic");
    if (field->elements)
        printf(" [%u:0]", field->elements - 1);
    if (!field->type && field->width > 1)
        printf(" [%u:0]", field->width - 1);
    printf(" %s;\n", field->name);
}

static const struct member *highest_below(const struct definition *type, unsigned limit)
{
    const struct member *highest = NULL;

    for (unsigned i = 0; i < type->member_count; i++) {
        const struct member *field = &type->members[i];

        if (field->position < limit && (!highest || field->position > highest->position))
            highest = field;
    }
    return highest;
}

static void emit_struct(const struct definition *type)
{
    printf("  typedef struct packed {\n");
    for (unsigned limit = type->width; limit > 0;) {
        const struct member *field = highest_below(type, limit);
        unsigned end = field ? field->position + member_bits(field) : 0;

        if (end < limit)
            printf("    logic [%u:0] reserved_%u;\n", limit - end - 1, end);
        if (field)
            emit_field(field);
        limit = field ? field->position : 0;
    }
    printf("  } %s_t;\n\n", type->name);
}

/* A big-endian struct is its image with the bytes reversed; one function serves both ways. */
static void emit_byte_swap(const struct definition *layout)
{
    printf("  function automatic logic [%u:0] %s_swap(logic [%u:0] bytes);\n    return {",
           layout->width - 1, layout->name, layout->width - 1);
    for (unsigned bit = 0; bit < layout->width; bit += 8)
        printf("%sbytes[%u:%u]", bit ? ", " : "", bit + 7, bit);
    printf("};\n  endfunction\n\n");
}

void emit_sv(const struct spec *spec)
{
    printf("// Generated from the .spec files. Do not edit.\npackage vb_spec_pkg;\n\n");
    printf("  // The driver and the model use constants that the RTL has no need of.\n");
    printf("  /* verilator lint_off UNUSEDPARAM */\n");
    for (unsigned i = spec->first_emitted; i < spec->count; i++) {
        const struct definition *definition = &spec->definitions[i];

        if (definition->kind == KIND_CONST)
            printf("  localparam int unsigned %s = %" PRIu64 ";\n", definition->name,
                   definition->value);
        else if (definition->kind == KIND_ENUM)
            emit_enum(definition);
        else if (definition->kind != KIND_PINS)
            emit_struct(definition);
        if (definition->kind == KIND_LAYOUT) {
            printf("  localparam int unsigned ");
            print_upper(definition->name);
            printf("_BYTES = %u;\n\n", definition->width / 8);
        }
        if (definition->big_endian)
            emit_byte_swap(definition);
    }
    printf("  /* verilator lint_on UNUSEDPARAM */\nendpackage\n");
}
