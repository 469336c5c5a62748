#include "table/split.h"

#include <string.h>

typedef char Bytes __attribute__((vector_size(16)));
typedef uint64_t Words __attribute__((vector_size(16)));

// A bit for each byte that is set.
static uint64_t bits_of(Bytes flags) {
    const uint64_t gather = 0x0102040810204080;
    Words ones = (Words)(flags & 1);
    return ones[0] * gather >> 56 | ones[1] * gather >> 56 << 8;
}

// Bit i is set if an odd number of the bits up to i are.
static uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < SPLIT_STRIDE; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

int split_line(const char *line, size_t size, char separator, char *text, uint32_t *starts, bool *ascii) {
    // What the byte before this stride was.
    uint64_t was_inside = 0, was_boundary = 1, was_closing = 0;
    Bytes seen = {0};
    int count = 0;
    starts[0] = 0;
    for (size_t at = 0; at <= size; at += SPLIT_STRIDE) {
        uint64_t quotes = 0, separators = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < SPLIT_STRIDE; i += sizeof(Bytes)) {
            Bytes bytes;
            memcpy(&bytes, line + at + i, sizeof bytes);
            seen |= bytes;
            Bytes is_quote = (Bytes)(bytes == '"'), is_separator = (Bytes)(bytes == separator);
            quotes |= bits_of(is_quote) << i;
            separators |= bits_of(is_separator) << i;
            bytes = (bytes ^ (is_quote & ('"' ^ ' '))) & ~is_separator;
            memcpy(text + at + i, &bytes, sizeof bytes);
        }
        if (size - at < SPLIT_STRIDE) {
            uint64_t end = UINT64_C(1) << (size - at);
            quotes &= end - 1;
            separators = (separators & (end - 1)) | end;
        }
        uint64_t inside = running_parity(quotes) ^ -was_inside, boundaries = separators & ~inside;
        uint64_t opening = quotes & inside, closing = quotes & ~inside;
        if ((opening & ~(boundaries << 1 | was_boundary)) || ((closing << 1 | was_closing) & ~boundaries))
            return 0;
        was_inside = inside >> 63;
        was_boundary = boundaries >> 63;
        was_closing = closing >> 63;
        for (uint64_t quoted = separators & inside; quoted; quoted &= quoted - 1)
            text[at + (size_t)__builtin_ctzll(quoted)] = separator;
        for (; boundaries; boundaries &= boundaries - 1)
            starts[++count] = (uint32_t)at + 1 + (uint32_t)__builtin_ctzll(boundaries);
    }
    text[size] = '\0';
    *ascii = !((((Words)seen)[0] | ((Words)seen)[1]) & 0x8080808080808080);
    return was_inside ? 0 : count;
}
