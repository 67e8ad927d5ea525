/* Recovers bytes from a file that holds them raw, or from a dump that somebody pasted. */
#ifndef VB_DECODE_DUMP_H
#define VB_DECODE_DUMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VB_MAX_DUMP_BYTES = 1 << 20, VB_MAX_DUMP_TEXT = 16 << 20 };

/* Which end of a word of several bytes has the lowest address. */
enum vb_word_order { VB_WORDS_UNKNOWN, VB_WORDS_LITTLE, VB_WORDS_BIG };

struct vb_dump {
    size_t length;
    uint8_t bytes[VB_MAX_DUMP_BYTES];
    char error[256];
};

/* The input is followed by a NUL, and gets cut up. Returns false with the cause in dump->error. */
bool vb_read_dump(struct vb_dump *dump, char *input, size_t length, enum vb_word_order order);

#endif
