/* The C header: a struct for each record and layout, with pack and unpack for layouts. */
#include "spec/generator/spec.h"

#include <inttypes.h>
#include <stdio.h>

static const char *scalar_type(unsigned width)
{
    if (width == 1)
        return "bool";
    if (width <= 8)
        return "uint8_t";
    if (width <= 16)
        return "uint16_t";
    return width <= 32 ? "uint32_t" : "uint64_t";
}

static void emit_enum(const struct definition *type)
{
    printf("enum vb_%s {\n", type->name);
    for (unsigned i = 0; i < type->member_count; i++) {
        printf("    VB_");
        print_upper(type->name);
        printf("_%s = %" PRIu64 ",\n", type->members[i].name, type->members[i].value);
    }
    printf("};\n\nstatic inline const char *vb_%s_name(unsigned value)\n{\n", type->name);
    printf("    switch (value) {\n");
    for (unsigned i = 0; i < type->member_count; i++)
        printf("    case %" PRIu64 ": return \"%s\";\n", type->members[i].value,
               type->members[i].name);
    printf("    default: return \"unknown\";\n    }\n}\n\n");
}

static void emit_struct(const struct definition *type)
{
    printf("struct vb_%s {\n", type->name);
    for (unsigned i = 0; i < type->member_count; i++) {
        const struct member *field = &type->members[i];

        if (field->is_bytes)
            printf("    uint8_t %s[%u]", field->name, field->width / 8);
        else if (field->type && field->type->kind != KIND_ENUM)
            printf("    struct vb_%s %s", field->type->name, field->name);
        else
            printf("    %s %s", scalar_type(field->width), field->name);
        if (field->elements)
            printf("[%u]", field->elements);
        printf(";\n");
    }
    printf("};\n\n");
}

/* Lets a reader of pins visit each one: SCALAR or BYTES(name, bits, pin that makes it valid). */
static void emit_pin_list(const struct definition *pins)
{
    printf("#define VB_");
    print_upper(pins->name);
    printf("(SCALAR, BYTES, ALWAYS, WHEN)");
    for (unsigned i = 0; i < pins->member_count; i++) {
        const struct member *pin = &pins->members[i];

        printf(" \\\n    %s(%s, %u, ", pin->is_bytes ? "BYTES" : "SCALAR", pin->name, pin->width);
        if (pin->valid_pin)
            printf("WHEN(%s))", pin->valid_pin);
        else
            printf("ALWAYS)");
    }
    printf("\n\n");
}

/* Emits the statement that moves one scalar, a byte at a time; compilers merge the accesses. */
static void emit_move(const struct definition *layout, const char *name, unsigned position,
                      unsigned width, bool packing)
{
    if (!packing)
        printf("    value.%s = (%s)(0", name, scalar_type(width));
    for (unsigned done = 0; done < width;) {
        unsigned shift = (position + done) % 8;
        unsigned bits = width - done < 8 - shift ? width - done : 8 - shift;
        unsigned byte = byte_of(layout, position + done);
        unsigned mask = (1U << bits) - 1;

        if (packing)
            printf("    bytes[%u] |= (uint8_t)(((uint64_t)value->%s >> %u & 0x%x) << %u);\n", byte,
                   name, done, mask, shift);
        else
            printf(" | (uint64_t)(bytes[%u] >> %u & 0x%x) << %u", byte, shift, mask, done);
        done += bits;
    }
    if (!packing)
        printf(");\n");
}

static void emit_moves(const struct definition *layout, bool packing)
{
    for (unsigned i = 0; i < layout->member_count; i++) {
        const struct member *field = &layout->members[i];
        unsigned width = field->is_bytes ? 8 : field->width;
        unsigned elements = field->is_bytes ? field->width / 8 : field->elements;

        if (elements == 0)
            emit_move(layout, field->name, field->position, width, packing);
        for (unsigned element = 0; element < elements; element++) {
            char name[128];

            snprintf(name, sizeof name, "%s[%u]", field->name, element);
            emit_move(layout, name, field->position + element * width, width, packing);
        }
    }
}

static void emit_layout(const struct definition *layout)
{
    const char *name = layout->name;

    printf("#define VB_");
    print_upper(name);
    printf("_BYTES %uU\n\n", layout->width / 8);

    printf("static inline struct vb_%s vb_%s_unpack(const uint8_t *bytes)\n{\n", name, name);
    printf("    struct vb_%s value;\n", name);
    emit_moves(layout, false);
    printf("    return value;\n}\n\n");

    printf("/* Writes every byte of the layout; bits outside the fields become 0. */\n");
    printf("static inline void vb_%s_pack(const struct vb_%s *__restrict value, "
           "uint8_t *__restrict bytes)\n{\n",
           name, name);
    printf("    for (unsigned i = 0; i < %u; i++)\n        bytes[i] = 0;\n", layout->width / 8);
    emit_moves(layout, true);
    printf("}\n\n");
}

void emit_c(const struct spec *spec)
{
    printf("/* Generated from the .spec files. Do not edit. */\n#pragma once\n\n");
    printf("#include <stdbool.h>\n#include <stdint.h>\n\n");
    for (unsigned i = spec->first_emitted; i < spec->count; i++) {
        const struct definition *definition = &spec->definitions[i];

        if (definition->kind == KIND_CONST)
            printf("#define VB_%s %" PRIu64 "U\n", definition->name, definition->value);
        else if (definition->kind == KIND_ENUM)
            emit_enum(definition);
        else
            emit_struct(definition);
        if (definition->kind == KIND_PINS)
            emit_pin_list(definition);
        if (definition->kind == KIND_LAYOUT)
            emit_layout(definition);
    }
}
