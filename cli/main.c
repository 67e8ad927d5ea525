/* The verbatim command. */
#include <stdio.h>

int main(void)
{
    fputs("usage: verbatim COMMAND\n", stderr);
    return 2;
}
