#include "table/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { UNZIP_BYTES = 64 << 10 };

struct Decoder {
    Input input;
    iconv_t conversion;
    size_t held; // bytes that are read but not yet decoded
    char bytes[DECODED_BYTES];
};

// gzread gives what a cut file has without failing, and tells only gzerror.
static ssize_t read_unzipped(void *zipped, char *bytes, size_t size) {
    int count = gzread(zipped, bytes, size < UNZIP_BYTES ? (unsigned)size : UNZIP_BYTES), error = Z_OK;
    gzerror(zipped, &error);
    if (count > 0 || error == Z_OK)
        return count;
    if (error != Z_ERRNO)
        errno = error == Z_MEM_ERROR ? ENOMEM : EBADMSG;
    return -1;
}

static void close_zipped(void *zipped) {
    gzclose(zipped);
}

static Status read_failure(Input input) {
    if (errno == EBADMSG)
        return FAIL(STATUS_BAD_DATA, "%s: the gzip file is cut short or damaged; fetch it again", input.name);
    return FAIL(STATUS_FAILURE, "%s: cannot read: %s", input.name, strerror(errno));
}

Status input_unzip(Arena *arena, Input *input) {
    if (fileno(input->file) < 0 || __fbufsize(input->file) > 0)
        return STATUS_OK;
    int descriptor = fcntl(fileno(input->file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0)
        return read_failure(*input);
    gzFile zipped = gzdopen(descriptor, "rb");
    if (!zipped) {
        close(descriptor);
        return FAIL(STATUS_FAILURE, "out of memory");
    }
    TRY(arena_defer(arena, close_zipped, zipped));
    gzbuffer(zipped, UNZIP_BYTES / 2);
    char *buffer = NULL;
    ALLOC(arena, buffer, UNZIP_BYTES);
    if (!(input->file = fopencookie(zipped, "r", (cookie_io_functions_t){.read = read_unzipped})))
        return FAIL(STATUS_FAILURE, "out of memory");
    setvbuf(input->file, buffer, _IOFBF, UNZIP_BYTES);
    return arena_defer(arena, close_file, input->file);
}

static Status refuse_by_name(const char *name) {
    static const struct {
        const char *pattern, *kind;
    } KINDS[] = {
        {"*.@(xls|xlsx|xlsm|xlsb|ods)?(.gz)", "a workbook"}, {"*.dta?(.gz)", "a Stata file"},
        {"*.@(sav|zsav|por)?(.gz)", "an SPSS file"},         {"*.@(sas7bdat|xpt)?(.gz)", "a SAS file"},
        {"*.@(rds|rda|rdata)?(.gz)", "an R file"},           {"*.@(zip|7z|tar|tgz|bz2|xz|zst)?(.gz)", "an archive"},
    };
    for (int i = 0; i < COUNT_OF(KINDS); i++)
        if (fnmatch(KINDS[i].pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return FAIL(STATUS_BAD_DATA,
                        "%s: by its name this is %s, not a text table; convert it to CSV, as under OTHER FILE FORMATS "
                        "in man taern-cookbook",
                        name, KINDS[i].kind);
    return STATUS_OK;
}

static void close_conversion(void *conversion) {
    iconv_close(conversion);
}

Status decoder_open(Arena *arena, Input input, const char *encoding, Decoder **opened) {
    TRY(refuse_by_name(input.name));
    TRY(input_unzip(arena, &input));
    ALLOC(arena, *opened, 1);
    Decoder *decoder = *opened;
    decoder->input = input;
    decoder->conversion = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder->conversion == -1)
        return FAIL(STATUS_USAGE, "--encoding %.80s is unknown; iconv -l lists the names", encoding);
    return arena_defer(arena, close_conversion, decoder->conversion);
}

Status decoder_read(Decoder *decoder, char *text, size_t *size, bool *invalid) {
    FILE *file = decoder->input.file;
    decoder->held += fread(decoder->bytes + decoder->held, 1, DECODED_BYTES - decoder->held, file);
    if (ferror(file))
        return read_failure(decoder->input);
    char *rest = decoder->bytes;
    size_t room = DECODED_BYTES;
    // Without input, iconv gives up a last letter that it kept back for an accent.
    bool stopped = iconv(decoder->conversion, decoder->held ? &rest : NULL, &decoder->held, &text, &room) == (size_t)-1;
    *invalid = stopped && (errno == EILSEQ || (errno == EINVAL && feof(file)));
    *size = DECODED_BYTES - room;
    memmove(decoder->bytes, rest, decoder->held);
    return STATUS_OK;
}
