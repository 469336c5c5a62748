#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

static void close_input(void *file) {
    fclose(file);
}

Status input_open(Arena *arena, const char *path, Input *input) {
    if (is_standard(path)) {
        *input = (Input){stdin, "standard input"};
        return isatty(STDIN_FILENO) ? FAIL(STATUS_USAGE, "no input; name a file or pipe one in (see --help)")
                                    : STATUS_OK;
    }
    *input = (Input){fopen(path, "rbe"), path};
    if (!input->file)
        return FAIL(STATUS_FAILURE, "%s: cannot read: %s", path, strerror(errno));
    TRY(arena_defer(arena, close_input, input->file));
    struct stat status;
    if (fstat(fileno(input->file), &status) == 0 && S_ISDIR(status.st_mode))
        return FAIL(STATUS_FAILURE, "%s: cannot read: %s", path, strerror(EISDIR));
    return STATUS_OK;
}

static Status write_failure(const Output *output) {
    return FAIL(STATUS_FAILURE, "%s: cannot write: %s", output->name, strerror(errno ? errno : EIO));
}

static void close_output(void *object) {
    Output *output = object;
    if (output->file)
        fclose(output->file);
    if (output->temporary && !output->committed)
        unlink(output->temporary);
}

// An unnamed file vanishes even after SIGKILL. Network file systems have none, and get a hidden name instead.
static Status open_beside_target(Arena *arena, Output *output, const struct stat *replaced) {
    char *copy = NULL;
    TAKE(copy, arena_printf(arena, "%s", output->target));
    const char *folder = dirname(copy);
    char *temporary = NULL;
    unsigned long long unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return write_failure(output);
    TAKE(temporary, arena_printf(arena, "%s/.taern-%016llx", folder, unique));
    output->temporary = temporary;
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    output->unnamed = descriptor >= 0;
    if (!output->unnamed)
        descriptor = open(temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0 || !(output->file = fdopen(descriptor, "wb")))
        return write_failure(output);
    return replaced && fchmod(descriptor, replaced->st_mode & 0777) != 0 ? write_failure(output) : STATUS_OK;
}

Status output_open(Arena *arena, const char *path, Output **opened) {
    ALLOC(arena, *opened, 1);
    Output *output = *opened;
    if (is_standard(path)) {
        *output = (Output){.file = stdout, .name = "standard output"};
        return STATUS_OK;
    }
    output->name = output->target = path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    Status outcome = STATUS_OK;
    if (exists && !S_ISREG(status.st_mode)) {
        output->target = NULL;
        output->file = fopen(path, "wbe");
        outcome = output->file ? STATUS_OK : write_failure(output);
    } else {
        char *resolved = exists ? realpath(path, NULL) : NULL;
        if (resolved) {
            TRY(arena_defer(arena, free, resolved));
            output->target = resolved;
        }
        outcome = open_beside_target(arena, output, exists ? &status : NULL);
    }
    TRY(arena_defer(arena, close_output, output));
    return outcome;
}

Status output_commit(Output *output) {
    if (fflush(output->file) != 0 || ferror(output->file))
        return write_failure(output);
    if (!output->target)
        return STATUS_OK;
    char self[64];
    snprintf(self, sizeof self, "/proc/self/fd/%d", fileno(output->file));
    if (fdatasync(fileno(output->file)) != 0 ||
        (output->unnamed && linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0) ||
        rename(output->temporary, output->target) != 0)
        return write_failure(output);
    output->committed = true;
    return STATUS_OK;
}

static Status installation_folder(Arena *arena, const char **folder) {
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return FAIL(STATUS_FAILURE, "cannot find this program's folder: %s", strerror(errno));
    TRY(arena_defer(arena, free, program));
    *folder = dirname(dirname(program));
    return STATUS_OK;
}

Status share_path(Arena *arena, const char *name, const char **path) {
    TRY(installation_folder(arena, path));
    TAKE(*path, arena_printf(arena, "%s/share/taern/%s", *path, name));
    return STATUS_OK;
}

Status search_unpacked_programs(Arena *arena) {
    const char *folder = NULL, *search = getenv("PATH");
    TRY(installation_folder(arena, &folder));
    TAKE(search, arena_printf(arena, "%s:%s/lib/taern/bin", search ? search : "/bin:/usr/bin", folder));
    return setenv("PATH", search, 1) == 0 ? STATUS_OK : FAIL(STATUS_FAILURE, "out of memory");
}
