#include "decode/entry.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_WIDTH = 20 };

bool vb_entry_reaches(struct vb_decode_entry *entry, size_t end)
{
    if (end > entry->used)
        entry->used = end;
    return entry->used <= entry->available;
}

size_t vb_slot_end(const struct vb_decode_entry *entry)
{
    bool is_whole = entry->slot_bytes > 0 && entry->slot_bytes < entry->available;

    return is_whole ? entry->slot_bytes : entry->available;
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length; *list; list += length + strspn(list + length, " ")) {
        length = strcspn(list, " ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static uint64_t take_bits(struct vb_decode_entry *entry, const struct vb_layout *layout,
                          size_t offset, unsigned position, unsigned width)
{
    uint64_t value = 0;

    for (unsigned bit = position + width; bit-- > position;) {
        size_t byte = offset + (layout->big_endian ? layout->bytes - 1 - bit / 8 : bit / 8);

        value = value << 1 | (entry->bytes[byte] >> bit % 8 & 1);
        entry->shown[byte] |= 1U << bit % 8;
    }
    return value;
}

static const char *name_of_value(const struct vb_decode_entry *entry,
                                 const struct vb_layout *layout, const struct vb_field *field,
                                 uint64_t value)
{
    for (const struct vb_coded_field *code = entry->codes; code && code->layout; code++)
        if (strcmp(code->layout->name, layout->name) == 0 && strcmp(code->field, field->name) == 0)
            return code->value_name((unsigned)value);
    return field->value_name ? field->value_name((unsigned)value) : NULL;
}

static void show_field(struct vb_decode_entry *entry, const struct vb_layout *layout,
                       const struct vb_field *field, size_t offset)
{
    fprintf(entry->out, "    %-*s", NAME_WIDTH, field->name);
    for (unsigned element = 0; element == 0 || element < field->elements; element++) {
        unsigned position = field->position + element * field->width;
        uint64_t value = take_bits(entry, layout, offset, position, field->width);
        const char *name = name_of_value(entry, layout, field, value);

        fprintf(entry->out, value < 10 ? " %" PRIu64 : " 0x%" PRIx64, value);
        if (name)
            fprintf(entry->out, " (%s)", name);
        else if (value >= 10 && field->width <= 32 && !field->elements)
            fprintf(entry->out, " (%" PRIu64 ")", value);
    }
    fputc('\n', entry->out);
}

bool vb_show_layout(struct vb_decode_entry *entry, const struct vb_layout *layout, size_t offset,
                    const char *omitted)
{
    if (!vb_entry_reaches(entry, offset + layout->bytes))
        return false;
    fprintf(entry->out, "  %s at +%zu\n", layout->name, offset);
    for (unsigned i = 0; i < layout->field_count; i++)
        if (!is_listed(omitted, layout->fields[i].name))
            show_field(entry, layout, &layout->fields[i], offset);
    return true;
}

bool vb_show_bytes(struct vb_decode_entry *entry, const char *name, size_t offset, size_t length)
{
    if (!vb_entry_reaches(entry, offset + length))
        return false;
    fprintf(entry->out, "  %s at +%zu\n   ", name, offset);
    for (size_t i = 0; i < length; i++)
        fprintf(entry->out, "%s %02x", i > 0 && i % 16 == 0 ? "\n   " : "",
                entry->bytes[offset + i]);
    fputc('\n', entry->out);
    memset(entry->shown + offset, UINT8_MAX, length);
    return true;
}

void vb_show_note(const struct vb_decode_entry *entry, const char *text)
{
    fprintf(entry->out, "  %s\n", text);
}

bool vb_show_if_zero(const struct vb_decode_entry *entry, const char *meaning)
{
    for (size_t i = 0; i < entry->used; i++)
        if (entry->bytes[i] != 0)
            return false;
    fprintf(entry->out, "  all zero: %s\n", meaning);
    return true;
}

void vb_show_rest(struct vb_decode_entry *entry)
{
    const char *heading = "  in no field:";

    for (size_t i = 0; i < entry->used; i++) {
        unsigned bits = entry->bytes[i] & ~entry->shown[i];

        if (bits != 0) {
            fprintf(entry->out, "%s 0x%02x at +%zu", heading, bits, i);
            heading = ",";
        }
    }
    if (*heading == ',')
        fputc('\n', entry->out);
}
