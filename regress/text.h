/* Text for people, shells and reports. Running out of memory here ends the program. */
#ifndef VB_REGRESS_TEXT_H
#define VB_REGRESS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Prints "verbatim: " and a line to standard error. */
void vb_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns the pointer that an allocation gave, unless it is NULL. */
void *vb_allocated(void *pointer) __attribute__((returns_nonnull));

/* The caller frees what these three return. */
char *vb_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A line that a POSIX shell splits into exactly these words, which end with NULL. */
char *vb_shell_line(char *const *words);

/* A copy with '?' for each byte that JSON or XML cannot hold. */
char *vb_printable(const char *text);

/* Returns false unless it is all digits, and fits. */
bool vb_parse_decimal(const char *text, uint64_t *number);

#endif
