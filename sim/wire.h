/* What makes a RoCEv2 frame well formed, whatever its transport headers ask for. */
#ifndef VB_SIM_WIRE_H
#define VB_SIM_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Fills in the IP and UDP lengths, the IP checksum and, in the last four bytes, the ICRC. The
 * frame must hold at least a roce_header and those four bytes.
 */
void vb_wire_seal(uint8_t *frame, size_t length);

/* Returns true if an engine may send this frame, and otherwise says what is wrong with it. */
bool vb_wire_check(const uint8_t *frame, size_t length, char *complaint, size_t complaint_size);

/* False for the bytes that routers may change, and for the Ethernet header. */
bool vb_wire_icrc_covers(size_t offset);

#endif
