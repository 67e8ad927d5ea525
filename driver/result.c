/* Results in words. */
#include "driver/driver.h"

static const char *const error_texts[] = {
    [-VB_ERROR_FATAL] = "a fatal bus error has stopped the engine",
    [-VB_ERROR_TIMEOUT] = "the engine did not answer in time",
    [-VB_ERROR_VERSION] = "the engine has another interface version",
    [-VB_ERROR_NO_MEMORY] = "the port has no memory",
    [-VB_ERROR_NUMBER] = "the number is taken, reserved or outside its table, or none is free",
    [-VB_ERROR_BUSY] = "a QP still uses the CQ",
    [-VB_ERROR_FORMAT] = "the ring format is unknown, not built in, or not that of the CQ",
    [-VB_ERROR_DEPTH] = "the format has no queue of that depth",
    [-VB_ERROR_SGES] = "too many SGEs",
    [-VB_ERROR_INLINE] = "too much inline data, or inline data on a read",
    [-VB_ERROR_PAGES] = "the page list is too short, or a page is not aligned to 4 KiB",
    [-VB_ERROR_RANGE] = "a size, length or PD is out of range",
    [-VB_ERROR_OPCODE] = "the request's opcode is not supported",
    [-VB_ERROR_STATE] = "the QP's state does not allow posting",
    [-VB_ERROR_QUEUE_FULL] = "the work queue is full",
    [-VB_ERROR_FOREIGN_RING] = "the queue's ring was not built by the driver",
    [-VB_ERROR_CQE_QP] = "a CQE names no QP of this CQ, or has the wrong user tag",
    [-VB_ERROR_CQE_INDEX] = "a CQE names no outstanding request",
    [-VB_ERROR_CQE_OPCODE] = "a CQE has an unknown opcode",
    [-VB_ERROR_STRAY_ANSWER] = "a COMMAND_DONE event does not match the oldest command",
};

const char *vb_result_text(int result)
{
    if (result >= 0)
        return vb_command_status_name((unsigned)result);
    if (result <= -(int)(sizeof error_texts / sizeof error_texts[0]))
        return "unknown";
    return error_texts[-result];
}
