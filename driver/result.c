/* Results in words. */
#include "driver/driver.h"

static const char *const error_texts[] = {
    [-VB_ERROR_FATAL] = "a fatal bus error has stopped the engine",
    [-VB_ERROR_TIMEOUT] = "the engine did not answer in time",
    [-VB_ERROR_VERSION] = "the engine has another interface version",
    [-VB_ERROR_NO_MEMORY] = "the port has no memory",
    [-VB_ERROR_NUMBER] = "the number is taken, reserved or outside its table, or none is free",
    [-VB_ERROR_BUSY] = "a QP still uses the CQ or SRQ",
    [-VB_ERROR_FORMAT] =
        "the ring format is unknown, not built in, or not that of the CQ, SRQ or page list",
    [-VB_ERROR_DEPTH] = "the format has no queue of that depth",
    [-VB_ERROR_SGES] = "too many SGEs, or none where the format needs one",
    [-VB_ERROR_INLINE] = "too much inline data, or inline data on other than a send or write",
    [-VB_ERROR_PAGES] = "the page list is too short, or a page is not aligned to 4 KiB",
    [-VB_ERROR_RANGE] = "a size, length, index, kind or PD is out of range",
    [-VB_ERROR_OPCODE] = "the QP's type or ring format has no such opcode",
    [-VB_ERROR_STATE] = "the QP's state does not allow posting",
    [-VB_ERROR_QUEUE_FULL] = "the work queue is full",
    [-VB_ERROR_FOREIGN_RING] =
        "the call does not suit a ring that the caller built, or one that the driver built",
    [-VB_ERROR_CQE_QP] = "a CQE names no QP of this CQ, or has the wrong user tag",
    [-VB_ERROR_CQE_INDEX] = "a CQE names no outstanding request",
    [-VB_ERROR_CQE_OPCODE] = "a CQE has an unknown opcode",
    [-VB_ERROR_STRAY_ANSWER] = "a COMMAND_DONE event does not match the oldest command",
    [-VB_ERROR_FEATURE] = "the ring format cannot express this",
    [-VB_ERROR_NOT_MODELLED] = "this QP type or send flag is not modelled, nor is multicast",
    [-VB_ERROR_BACKLOG] = "the CQ holds more completions than the size asked for",
    [-VB_ERROR_ADDRESS] =
        "the address handle is missing, foreign or unfit for the QP, or has a MAC or LID of 0",
    [-VB_ERROR_CQE_RESIZE] = "no CQE marks the end of a resized CQ's old ring",
    [-VB_ERROR_ON_SRQ] = "the QP receives from an SRQ",
};

const char *vb_result_text(int result)
{
    if (result >= 0)
        return vb_command_status_name((unsigned)result);
    if (result <= -(int)(sizeof error_texts / sizeof error_texts[0]))
        return "unknown";
    return error_texts[-result];
}
