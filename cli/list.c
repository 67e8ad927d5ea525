#include "cli/cli.h"

#include <string.h>

static const struct vb_cli_command list_command;

static json_t *describe(const struct vb_test *test)
{
    json_t *formats = json_array();

    for (unsigned format = 0; vb_format_option(format) != NULL; format++) {
        if (test->formats >> format & 1)
            json_array_append_new(formats, json_string(vb_format_option(format)));
    }
    return vb_allocated(json_pack("{s:s, s:s, s:o}", "name", test->name, "description",
                                  test->description, "formats", formats));
}

static void print_as_json(void)
{
    json_t *tests = json_array();

    for (const struct vb_test *test = vb_first_test(); test != NULL; test = test->next)
        if (test->formats != 0)
            json_array_append_new(tests, describe(test));
    vb_print_json(tests, JSON_INDENT(2));
    putchar('\n');
}

static void print_as_table(void)
{
    size_t width = 0;

    for (const struct vb_test *test = vb_first_test(); test != NULL; test = test->next)
        width = strlen(test->name) > width ? strlen(test->name) : width;
    for (const struct vb_test *test = vb_first_test(); test != NULL; test = test->next)
        if (test->formats != 0)
            printf("%-*s  %s%s%s\n", (int)width, test->name, test->description,
                   test->is_long ? " [long]" : "", test->model_only ? " [model only]" : "");
}

static enum vb_verdict list(int argc, char **argv)
{
    if (vb_take_json_option(&list_command, argc, argv))
        print_as_json();
    else
        print_as_table();
    return VB_PASSED;
}

static const struct vb_cli_command list_command = {
    .name = "list",
    .summary = "List the tests",
    .usage = "[--json]\n\n"
             "  --json    an array of {name, description, formats}\n",
    .main = list,
};
VB_REGISTER_COMMAND(list_command);
