/* Prints those of the mutants that are proved equivalent.  usage: prover SAMPLE_FOLDER NUMBER... */
#include "regress/mutation/prover/induction.h"
#include "regress/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_netlist(struct vb_netlist *netlist, const char *sample)
{
    char *path = vb_text("%s/engine.terms", sample);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *block = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    bool is_open = block != MAP_FAILED && vb_open_netlist(netlist, block, status.st_size);

    if (!is_open)
        vb_complain("'%s' is missing, or is no netlist of this version", path);
    if (file >= 0)
        close(file);
    free(path);
    return is_open;
}

static uint32_t switch_named(const struct vb_netlist *netlist, const char *text)
{
    uint64_t number;

    return vb_parse_decimal(text, &number) ? vb_find_switch(netlist, number) : 0;
}

int main(int argc, char **argv)
{
    struct vb_netlist netlist;
    struct vb_induction induction;

    if (argc < 2)
        vb_complain("usage: prover SAMPLE_FOLDER NUMBER...");
    if (argc < 2 || !map_netlist(&netlist, argv[1]))
        return 2;
    for (int i = 2; i < argc; i++) {
        if (switch_named(&netlist, argv[i]) == 0) {
            vb_complain("the sample has no mutant '%s'", argv[i]);
            return 2;
        }
    }
    vb_open_induction(&induction, &netlist);
    for (int i = 2; i < argc; i++) {
        if (vb_prove_equivalent(&induction, switch_named(&netlist, argv[i])))
            puts(argv[i]);
    }
    vb_close_induction(&induction);
    return fflush(stdout) == 0 ? 0 : 2;
}
