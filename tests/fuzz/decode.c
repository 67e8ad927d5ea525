/* `verbatim decode`. The first bytes choose the options, and the rest is the dump. */
#include "decode/decode.h"
#include "decode/dump.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* A short text can stand for a megabyte, which would only repeat the same few entries. */
enum { FORMATS = VB_FORMAT_HNS + 1, MOST_DECODED = 2048, OPTION_BYTES = 4 + VB_LINK_BYTES };

static const char *const KINDS[] = {"wqe", "ud-wqe",  "rqe",     "srq-wqe", "cqe",  "qp", "srq",
                                    "cq",  "address", "command", "event",   "reth", "key"};
enum { KIND_COUNT = sizeof KINDS / sizeof KINDS[0] };

static const char *const DUMPS[] = {
    "00000000: 0000 000a 0000 1102 0000 0008 0000 0000  ................\n",
    "00000000  01 02 03 04 05 06 07 08  09 0a 0b 0c 0d 0e 0f 10  |................|\n*\n00000040\n",
    "0x7f10 <ring+16>:\t0x0a000000\t0x02110000\t0x08000000\t0x00000000\n",
    "[ 12.5] host kernel: dump_cqe\n00000000 00000000 00000000 00000000\n",
    "> CQE contents 00000011 00000000 00000000 00000000 00000000 00000000 00010004 000000de\n",
};

static FILE *nowhere;

static void offer(unsigned kind, unsigned format, const void *dump, size_t length)
{
    uint8_t seed[OPTION_BYTES + 256] = {kind, format};

    memcpy(seed + OPTION_BYTES, dump, length);
    offer_seed(seed, OPTION_BYTES + length);
}

void prepare_target(void)
{
    const uint8_t raw[128] = {[3] = VB_MLX5_OP_WRITE, [7] = 4};

    nowhere = fopen("/dev/null", "w");
    for (unsigned index = 0; index < sizeof DUMPS / sizeof DUMPS[0]; index++)
        offer(index, VB_FORMAT_MLX5, DUMPS[index], strlen(DUMPS[index]));
    for (unsigned index = 0; index < KIND_COUNT * FORMATS; index++)
        offer(index / FORMATS, index % FORMATS, raw, sizeof raw);
}

/* From a copy of just that size, so that a read past its end is seen. */
static void decode(const struct vb_decode_subject *subject, const struct vb_dump *dump)
{
    size_t length = dump->length < MOST_DECODED ? dump->length : MOST_DECODED;
    uint8_t *bytes = memcpy(malloc(length), dump->bytes, length);
    size_t needed = vb_decode(nowhere, subject, bytes, length);

    REQUIRE(needed == 0 || needed > length);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct vb_dump dump;
    struct input input = {data, size};
    struct vb_decode_subject subject = {.kind = KINDS[take_number(&input, 1) % KIND_COUNT]};

    subject.format = take_number(&input, 1) % FORMATS;
    unsigned slot_log = take_number(&input, 1) % 10;
    subject.slot_bytes = slot_log ? 8U << slot_log : 0;
    enum vb_word_order order = take_number(&input, 1) % (VB_WORDS_BIG + 1);
    take_bytes(&input, subject.link, sizeof subject.link);

    char *text = memcpy(calloc(input.left + 1, 1), input.bytes, input.left);
    dump.error[0] = '\0';
    if (!vb_read_dump(&dump, text, input.left, order))
        REQUIRE(dump.error[0] != '\0');
    else if (vb_decode_knows(subject.kind, subject.format))
        decode(&subject, &dump);
    free(text);
    return 0;
}
