// gnuplot draws into memory, so that nothing is written unless it succeeds.
#include "plot/chart.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_file(void *file) {
    fclose(file);
}

static Status open_scratch(Arena *arena, FILE **file) {
    int descriptor = memfd_create("figure", MFD_CLOEXEC);
    if (descriptor < 0 || !(*file = fdopen(descriptor, "w+b")))
        return FAIL(STATUS_FAILURE, "cannot hold the figure in memory: %s", strerror(errno));
    return arena_defer(arena, close_file, *file);
}

static Status run_gnuplot(FILE *script, FILE *picture) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int ended = 0;
    // The script is UTF-8, which gnuplot warns about in the plain C locale.
    setenv("LC_ALL", "C.UTF-8", 1);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    char *arguments[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(STATUS_FAILURE, "cannot run gnuplot: %s; install it, or write a .gp script", strerror(error));
    if (waitpid(child, &ended, 0) < 0 || !WIFEXITED(ended) || WEXITSTATUS(ended) != 0)
        return FAIL(STATUS_FAILURE, "gnuplot failed; version 5.2.6 or later is needed, with cairo for PNG and PDF");
    return STATUS_OK;
}

Status chart_render(const Chart *chart, PictureType type, Output *output) {
    SCOPED_ARENA(scratch);
    FILE *script = NULL, *picture = NULL;
    TRY(open_scratch(&scratch, &script));
    TRY(chart_write_script(chart, type, script));
    if (fseek(script, 0, SEEK_SET) != 0 || ferror(script))
        return FAIL(STATUS_FAILURE, "cannot write the figure's script: %s", strerror(errno));
    if (type == PICTURE_SCRIPT) {
        picture = script;
    } else {
        TRY(open_scratch(&scratch, &picture));
        TRY(search_unpacked_programs(&scratch));
        TRY(run_gnuplot(script, picture));
    }
    if (fseek(picture, 0, SEEK_SET) != 0)
        return FAIL(STATUS_FAILURE, "cannot read the figure back: %s", strerror(errno));
    // In text, gnuplot starts each panel with a form feed.
    for (int byte = 0; (byte = getc_unlocked(picture)) != EOF;)
        if (type != PICTURE_TEXT || byte != '\f')
            putc_unlocked(byte, output->file);
    return output_commit(output);
}
