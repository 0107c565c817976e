/* Logs which programs the launchers start, and which of those load this library. From that, jostle
 * tells whether the tests were within its reach. What a test itself starts is not logged. */

#include "hook.h"

#include <link.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool is_launcher;

static bool has_go_note(const char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) + 4 <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        if (note->n_namesz == 4 && memcmp(note + 1, "Go\0", 4) == 0)
            return true;
        at += sizeof *note + ((note->n_namesz + 3UL) & ~3UL) + ((note->n_descsz + 3UL) & ~3UL);
    }
    return false;
}

/* The first object is the program itself, so this always ends the walk. */
static int check_for_go(struct dl_phdr_info *program, size_t size, void *is_go)
{
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE &&
            has_go_note((const char *)(program->dlpi_addr + segment->p_vaddr), segment->p_memsz))
            *(bool *)is_go = true;
    }
    return 1;
}

/* The script or module that an interpreter runs, or else the program. */
static const char *main_program(int argc, char **argv)
{
    const char *name = program_name(argv[0]);
    bool interprets = strncmp(name, "python", 6) == 0 || program_is_among(name, " node nodejs ");
    for (int i = 1; interprets && i < argc; i++)
        if (argv[i][0] != '-')
            return argv[i];
    return name;
}

__attribute__((constructor)) static void announce_load(int argc, char **argv)
{
    char *inside = getenv(PRELOAD_INSIDE);
    const char *path = (const char *)getauxval(AT_EXECFN);
    if (!inside || *inside != '0' || !path || argc < 1)
        return;
    log_event(EVENT_LOADED, getpid(), program_name(path));
    restore_kept_variables();

    const char *program = main_program(argc, argv);
    is_launcher = program_is_launcher(program);
    if (is_launcher)
        return;
    *inside = '1';

    bool is_go = false;
    dl_iterate_phdr(check_for_go, &is_go);
    if (is_go)
        log_event(EVENT_BYPASSED, getpid(), program_name(path));
    if (program_is_among(program, " pytest pytest-3 py.test unittest jest mocha vitest dotnet "))
        log_event(EVENT_RUNNER, getpid(), program_name(program));
}

static void announce_start(PreloadEvent event, pid_t pid, const char *path, char *const argv[])
{
    if (is_launcher && !program_is_launcher(path))
        log_event(event, pid, program_name(path));
    /* This holds tests, whatever script starts it. */
    if (argv && argv[0] && argv[1] && program_is_among(argv[0], " go ") &&
        strcmp(argv[1], "test") == 0)
        log_event(EVENT_BYPASSED, pid, "go");
}

#define EXEC_HOOK(name, arguments, ...)                                                            \
    HOOK(int, name, const char *path, char *const argv[], ##__VA_ARGS__)                           \
    {                                                                                              \
        announce_start(EVENT_EXEC, getpid(), path, argv);                                          \
        int result = REAL(name) arguments;                                                         \
        announce_start(EVENT_EXEC_FAILED, getpid(), path, NULL);                                   \
        return result;                                                                             \
    }

EXEC_HOOK(execv, (path, argv))
EXEC_HOOK(execvp, (path, argv))
EXEC_HOOK(execve, (path, argv, env), char *const env[])
EXEC_HOOK(execvpe, (path, argv, env), char *const env[])

#define SPAWN_HOOK(name)                                                                           \
    HOOK(int, name, pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,       \
         const posix_spawnattr_t *attributes, char *const argv[], char *const env[])               \
    {                                                                                              \
        int failure = REAL(name)(pid, path, actions, attributes, argv, env);                       \
        if (!failure && pid)                                                                       \
            announce_start(EVENT_SPAWNED, *pid, path, argv);                                       \
        return failure;                                                                            \
    }

SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)
