// The fork server: initializes the target once, then forks a child that runs inputs until it dies,
// and holds that child to its time and memory limits.
#define _GNU_SOURCE
#include "protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct shared *crucible_shared;
struct host crucible_host;

enum { TICK_NS = 5000000, TICKS_TO_LEAVE_A_STACK = 200, CHILDREN_MEASURED = 64 };
// An abort may have left the target in any state, so such a process is not kept for long.
enum { RUNS_AFTER_ABORT = 5000 };
static unsigned runs_since_abort;

static void crucible_reply(enum reply kind, int status) {
    int32_t words[2] = {kind, status};
    crucible_shared->owes_reply = false;
    if (write(REPLY_FD, words, sizeof words) != sizeof words) _exit(0);
}

static void crucible_await_request(void) {
    char request;
    ssize_t got;
    while ((got = read(REQUEST_FD, &request, 1)) < 0 && errno == EINTR) {}
    if (got != 1) _exit(0);
    crucible_shared->owes_reply = true;
}

static void crucible_run_request(pid_t self) {
    struct shared *shared = crucible_shared;
    uint64_t since = shared->running_since = crucible_now_ns();
    shared->reached_input = true;
    shared->after_abort = crucible_aborts_survived > 0;
    if (shared->trace) crucible_comparisons_start();
    crucible_run_input(shared->input, shared->input_size, shared->plant);
    crucible_comparisons_stop();
    // A copy that the target forked must not answer as well.
    if (getpid() != self) _exit(0);
    // If the server has just decided that this run took too long, its signal is on the way.
    if (!atomic_compare_exchange_strong(&shared->running_since, &since, 0))
        for (;;) pause();
    crucible_coverage_collect();
}

static void crucible_run_child(void) {
    struct shared *shared = crucible_shared;
    pid_t self = getpid();
    crucible_faults_arm();
    if (shared->replay) {
        crucible_run_request(self);
        fflush(NULL);
        crucible_check_leaks();
        shared->verdict = REPLY_RETURNED;
        _exit(0);
    }
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
    for (;;) {
        if (sigsetjmp(crucible_resume, 0) == 0) {
            crucible_run_request(self);
            crucible_reply(REPLY_RETURNED, 0);
        } else {
            if (getpid() != self) _exit(0);
            crucible_comparisons_stop();
            crucible_coverage_reset();
            crucible_reply(REPLY_DIED, SIGABRT);
        }
        crucible_await_request();
        if (shared->fresh || (crucible_aborts_survived && ++runs_since_abort > RUNS_AFTER_ABORT)) {
            shared->verdict = RUN_AGAIN;
            _exit(0);
        }
    }
}

// The children of the parent's first thread.
size_t crucible_children(pid_t parent, pid_t *children, size_t most) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", parent, parent);
    FILE *list = fopen(path, "r");
    size_t count = 0;
    while (list && count < most && fscanf(list, "%d", &children[count]) == 1) count++;
    if (list) fclose(list);
    return count;
}

// A command is a process of its own, so a host's descendants count too.
static uint64_t crucible_resident_bytes(pid_t child) {
    char text[64];
    snprintf(text, sizeof text, "/proc/%d/statm", child);
    int file = open(text, O_RDONLY);
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = 0;
    unsigned long pages = 0;
    sscanf(text, "%*u %lu", &pages);
    uint64_t bytes = pages * getpagesize();
    pid_t below[CHILDREN_MEASURED];
    size_t count = crucible_host.active ? crucible_children(child, below, CHILDREN_MEASURED) : 0;
    while (count) bytes += crucible_resident_bytes(below[--count]);
    return bytes;
}

static bool crucible_condemn_if_over_limit(pid_t child) {
    struct shared *shared = crucible_shared;
    uint64_t since = shared->running_since;
    if (!since) return false;
    bool over_time = crucible_now_ns() - since > shared->time_limit_ns;
    if (!over_time && crucible_resident_bytes(child) <= shared->memory_limit) return false;
    if (!atomic_compare_exchange_strong(&shared->running_since, &since, 0)) return false;
    shared->verdict = over_time ? REPLY_OVER_TIME : REPLY_OVER_MEMORY;
    kill(child, SIGALRM);
    return true;
}

static int crucible_watch_child(pid_t child, const sigset_t *child_ended) {
    int status = 0, ticks_left = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (sigtimedwait(child_ended, NULL, &(struct timespec){.tv_nsec = TICK_NS}) > 0) continue;
        if (ticks_left < 0 && crucible_condemn_if_over_limit(child)) ticks_left = TICKS_TO_LEAVE_A_STACK;
        if (ticks_left > 0 && --ticks_left == 0) kill(child, SIGKILL);
    }
    return status;
}

bool crucible_attach(void) {
    void *memory = mmap(NULL, sizeof(struct shared), PROT_READ | PROT_WRITE, MAP_SHARED, SHARED_FD, 0);
    if (memory != MAP_FAILED) crucible_shared = memory;
    return crucible_shared;
}

void crucible_serve(bool reports_acceptance) {
    if (!crucible_attach()) {
        perror("cannot map the memory shared with Crucible");
        _exit(2);
    }
    struct shared *shared = crucible_shared;
    crucible_faults_prepare();
    shared->reports_acceptance = reports_acceptance;
    shared->edge_total = crucible_coverage_reset();
    sigset_t child_ended, usual;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &child_ended, &usual);
    fflush(NULL);
    crucible_reply(REPLY_RETURNED, 0);
    for (;;) {
        if (shared->verdict != RUN_AGAIN) crucible_await_request();
        shared->verdict = REPLY_DIED;
        shared->running_since = 0;
        // ASan's fork handlers lock megabytes of tables, which only other threads could be using.
        pid_t child = crucible_host.fork ? crucible_host.fork() : __libc_single_threaded ? _Fork() : fork();
        if (child < 0) _exit(1);
        if (child == 0) {
            setpgid(0, 0);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            sigprocmask(SIG_SETMASK, &usual, NULL);
            crucible_run_child();
        }
        int status = crucible_watch_child(child, &child_ended);
        kill(-child, SIGKILL);
        if (shared->owes_reply && shared->verdict != RUN_AGAIN) crucible_reply(shared->verdict, status);
    }
}
