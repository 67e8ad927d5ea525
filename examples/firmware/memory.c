/* The four functions that a compiler may call even in freestanding code. */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}

void *memmove(void *to, const void *from, size_t length)
{
    if ((uintptr_t)to < (uintptr_t)from)
        return memcpy(to, from, length); /* the one above goes upwards */
    while (length-- > 0)
        ((uint8_t *)to)[length] = ((const uint8_t *)from)[length];
    return to;
}

void *memset(void *to, int value, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((uint8_t *)to)[i] = (uint8_t)value;
    return to;
}

int memcmp(const void *first, const void *second, size_t length)
{
    int difference = 0;

    for (size_t i = 0; i < length && difference == 0; i++)
        difference = ((const uint8_t *)first)[i] - ((const uint8_t *)second)[i];
    return difference;
}
