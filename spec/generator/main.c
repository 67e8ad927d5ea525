/* Turns the .spec files into C headers, the SystemVerilog package or the reference tables. */
#include "spec/generator/spec.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    void (*emit)(const struct spec *spec);
} outputs[] = {{"c", emit_c},
               {"sv", emit_sv},
               {"markdown", emit_markdown},
               {"tables", emit_tables},
               {"places", emit_places}};

void print_upper(const char *name)
{
    for (; *name; name++)
        putchar(toupper((unsigned char)*name));
}

int main(int argc, char **argv)
{
    static struct spec spec;

    for (size_t i = 0; argc > 2 && i < sizeof outputs / sizeof outputs[0]; i++) {
        if (strcmp(argv[1], outputs[i].name) != 0)
            continue;
        for (int file = 2; file < argc; file++) {
            if (strcmp(argv[file], "--") == 0)
                spec.first_emitted = spec.count;
            else
                parse_file(&spec, argv[file]);
        }
        outputs[i].emit(&spec);
        return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 1;
    }
    fprintf(stderr, "usage: %s c|sv|markdown|tables|places [USED.spec... --] FILE.spec...\n",
            argv[0]);
    return 2;
}
