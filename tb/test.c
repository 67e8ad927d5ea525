/* The register of tests, and their own checks. */
#include "tb/test.h"

#include "tb/scheduler.h"
#include "tb/state.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum { TEXT_BYTES = 1024 };

static struct vb_test *first_test;

static bool suits(const struct vb_test *test, enum vb_format format)
{
    for (unsigned bit = 0; bit < 32; bit++) {
        if (test->features >> bit & 1 && !vb_format_has(format, 1U << bit))
            return false;
        if (test->opcodes >> bit & 1 && !vb_format_has_opcode(format, VB_QP_TYPE_RC, bit))
            return false;
    }
    return (vb_formats[format].traits & test->traits) == test->traits;
}

void vb_register_test(struct vb_test *test)
{
    if (vb_find_test(test->name)) {
        fprintf(stderr, "verbatim: two tests are named %s\n", test->name);
        exit(2);
    }
    test->formats = test->formats ? test->formats & VB_FORMATS_BUILT : VB_FORMATS_BUILT;
    for (unsigned format = 0; format < VB_FORMAT_COUNT; format++)
        if (!suits(test, format))
            test->formats &= ~(1U << format);
    struct vb_test **place = &first_test;
    while (*place && strcmp((*place)->name, test->name) < 0)
        place = &(*place)->next;
    test->next = *place;
    *place = test;
}

const struct vb_test *vb_first_test(void)
{
    return first_test;
}

const struct vb_test *vb_find_test(const char *name)
{
    const struct vb_test *test = first_test;
    while (test && strcmp(test->name, name) != 0)
        test = test->next;
    return test;
}

void vb_fail(const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    vb_stop("test", "%s", text);
}

void vb_note(const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    VB_TRACE(NULL, "note", "%s", text);
}

void vb_check_at(const char *file, int line, const char *text, bool holds)
{
    vb_tb.checks++;
    if (!holds)
        vb_fail("%s:%d: %s is false", file, line, text);
}

void vb_check_equal_at(const char *file, int line, const char *text, int64_t actual,
                       int64_t expected)
{
    vb_tb.checks++;
    if (actual != expected)
        vb_fail("%s:%d: %s is %" PRId64 " (0x%" PRIx64 "), not %" PRId64 " (0x%" PRIx64 ")", file,
                line, text, actual, actual, expected, expected);
}
