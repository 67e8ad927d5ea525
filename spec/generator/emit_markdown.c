/* The reference tables. */
#include "spec/generator/spec.h"

#include <inttypes.h>
#include <stdio.h>

static void emit_member(const struct definition *owner, const struct member *member)
{
    printf("| `%s` | ", member->name);
    if (owner->kind == KIND_ENUM)
        printf("0x%" PRIx64 " | ", member->value);
    else
        printf("%u | ", member_bits(member));
    if (owner->kind == KIND_LAYOUT) {
        unsigned top = member->position + member_bits(member) - 1;

        printf("%u.%u | ", byte_of(owner, owner->big_endian ? top : member->position),
               member->position % 8);
    }
    if (member->type)
        printf("(`%s`) ", member->type->name);
    printf("%s |\n", member->doc);
}

static void emit_table(const struct definition *definition)
{
    printf("\n### `%s`\n\n%s.\n\n", definition->name, definition->doc);
    if (definition->kind == KIND_LAYOUT)
        printf("%u bytes, %s-endian.\n\n| Field | Bits | Byte.bit | Meaning |\n|---|---|---|---|\n",
               definition->width / 8, definition->big_endian ? "big" : "little");
    else
        printf("| Name | %s | Meaning |\n|---|---|---|\n",
               definition->kind == KIND_ENUM ? "Value" : "Bits");
    for (unsigned i = 0; i < definition->member_count; i++)
        emit_member(definition, &definition->members[i]);
}

void emit_markdown(const struct spec *spec)
{
    printf("# Reference tables\n");
    for (unsigned i = spec->first_emitted; i < spec->count; i++) {
        const struct definition *definition = &spec->definitions[i];
        bool new_file = i == spec->first_emitted || definition->file != definition[-1].file;

        if (new_file)
            printf("\n## %s\n", definition->file);
        if (definition->kind != KIND_CONST) {
            emit_table(definition);
            continue;
        }
        if (new_file || definition[-1].kind != KIND_CONST)
            printf("\n| Constant | Value | Meaning |\n|---|---|---|\n");
        printf("| `%s` | %" PRIu64 " | %s |\n", definition->name, definition->value,
               definition->doc);
    }
}
