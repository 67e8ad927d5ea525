/* The mutated RTL asks this, through the DPI, as it starts. */
#include <stdint.h>
#include <stdlib.h>

uint8_t vb_mutant_is_on(int number);

/* VERBATIM_MUTANTS lists the numbers of those that are on, with commas between. */
uint8_t vb_mutant_is_on(int number)
{
    char *rest = getenv("VERBATIM_MUTANTS");

    while (rest != NULL && *rest != '\0') {
        if (strtol(rest, &rest, 10) == number)
            return 1;
        rest = *rest == ',' ? rest + 1 : NULL;
    }
    return 0;
}
