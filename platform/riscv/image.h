/* The user's ELF file. */
#ifndef VB_PLATFORM_IMAGE_H
#define VB_PLATFORM_IMAGE_H

#include <stdint.h>
#include <stdio.h>

/* Loads it into RAM, and returns its entry point. Ends the program if it cannot. */
uint32_t vb_image_load(const char *path, uint8_t *ram);

/* Prints the address, and the symbol that it lies in. */
void vb_image_print_place(FILE *out, uint32_t address);

#endif
