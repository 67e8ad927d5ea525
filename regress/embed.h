/* Builds a file into the program. Its object must depend on the file, in rules.mk. */
#ifndef VB_REGRESS_EMBED_H
#define VB_REGRESS_EMBED_H

#define VB_EMBED(name, path)                                                                       \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl " #name "\n" #name ": .incbin \"" path "\"\n"                                  \
            ".byte 0\n"                                                                            \
            ".popsection");                                                                        \
    extern const char(name)[]

#endif
