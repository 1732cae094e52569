// The entry point of a command: runs it on each input, and ends as it did if that was a fault.
// Arguments: the exit codes that are rejections, as in `,1,255,`; what to preload; the program;
// and its own arguments from the first on.
#define _GNU_SOURCE
#include "crucible.h"
#include "protocol.h"
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100, NS_TO_END_AFTER_A_FAULT = 2000000000, STRAYS = 256 };

static const char *rejections, *program;
static char **arguments;
static bool reads_stdin = true;

// The stack of a hang is in the command.
static void crucible_pass_on_limit(int number) {
    pid_t guest = crucible_shared->guest;
    if (guest > 0) kill(guest, number);
}

static pid_t crucible_start(const char *model, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (reads_stdin) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, model, O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addclose(&actions, REQUEST_FD);
    posix_spawn_file_actions_addclose(&actions, REPLY_FD);
    pid_t child;
    int error = posix_spawn(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error) return child;
    fprintf(stderr, "cannot start %s: %s\n", program, strerror(error));
    _exit(127);
}

// The server times no run that has faulted, and a wrapper may go on after its program's fault.
static void crucible_await(pid_t child, int output) {
    struct pollfd events[] = {{syscall(SYS_pidfd_open, child, 0), POLLIN}, {output, POLLIN}};
    uint64_t sound_at = crucible_now_ns();
    while (!events[0].revents && crucible_now_ns() - sound_at < NS_TO_END_AFTER_A_FAULT) {
        poll(events, 2, POLL_MS);
        crucible_hear(output, crucible_replaying());
        if (crucible_shared->running_since) sound_at = crucible_now_ns();
    }
    close(events[0].fd);
}

// This process inherits whatever the command left running.
static void crucible_end_strays(void) {
    pid_t strays[STRAYS];
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        size_t count = crucible_children(getpid(), strays, STRAYS);
        if (!count) return;
        for (size_t i = 0; i < count; i++) kill(strays[i], SIGKILL);
        for (size_t i = 0; i < count; i++) waitpid(strays[i], NULL, 0);
    }
}

static void crucible_end_by(int number) {
    // The sanitizer lets no call of the C library replace its handlers. All zeros is the default action.
    uint64_t action[4] = {0};
    syscall(SYS_rt_sigaction, number, action, NULL, sizeof(uint64_t));
    raise(number);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct shared *shared = crucible_shared;
    int output[2], status = 0;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (pipe2(output, O_CLOEXEC) != 0) _exit(2);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    shared->guest = 0;
    void (*usual)(int) = signal(SIGALRM, crucible_pass_on_limit);
    pid_t child = crucible_start(crucible_model_file(data, size), output[1]);
    atomic_compare_exchange_strong(&shared->guest, &(pid_t){0}, child);
    crucible_await(child, output[0]);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    crucible_end_strays();
    close(output[0]);
    close(output[1]);

    if (shared->verdict != REPLY_DIED) crucible_end_by(SIGKILL);
    if (!shared->running_since) _exit(SANITIZER_EXIT);
    if (WIFSIGNALED(status)) crucible_end_by(WTERMSIG(status));
    signal(SIGALRM, usual);
    int code = WEXITSTATUS(status);
    char listed[32];
    snprintf(listed, sizeof listed, ",%d,", code);
    // A replay has shown the output already.
    crucible_pass_on_heard(code && !crucible_replaying());
    if (!code) crucible_runtime_accept();
    else if (!strstr(rejections, listed)) _exit(code);
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    rejections = argv[1], program = argv[3], arguments = argv + 4;
    for (char **argument = arguments + 1; *argument; argument++) {
        for (char *mark; (mark = strstr(*argument, "@@")); reads_stdin = false) {
            const char *before = *argument;
            if (asprintf(argument, "%.*s%s%s", (int)(mark - before), before, getenv("CRUCIBLE_MODEL"), mark + 2) < 0)
                return 2;
        }
    }
    unsetenv("CRUCIBLE_SERVE");
    bool preloads = *argv[2];
    if (preloads) setenv("LD_PRELOAD", argv[2], true);
    setenv("CRUCIBLE_GUEST_READS", reads_stdin ? "-" : "file", true);
    crucible_host = (struct host){.active = true, .leaves_plants = preloads};
    crucible_serve(true);
}
