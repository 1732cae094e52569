// The runtime inside a Python interpreter. driver.py imports the entry point, then calls in here.
#define _GNU_SOURCE
#include "crucible.h"
#include "protocol.h"
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void (*run)(const uint8_t *data, size_t size);
static bool takes_path;
static int stack_pipe, errors[2] = {-1, -1};
static const char *raised_stack;

// Python's faulthandler answers the signal. It is made to be safe in a process that has crashed.
static const char *crucible_python_stack(void) {
    static char stack[8 << 10];
    if (raised_stack) return raised_stack;
    while (read(stack_pipe, stack, sizeof stack) > 0) {}
    raise(SIGUSR2);
    ssize_t length = read(stack_pipe, stack, sizeof stack - 1);
    stack[length > 0 ? length : 0] = 0;
    return stack;
}

static void crucible_python_hear(bool as_message) {
    crucible_hear(errors[0], false);
    crucible_pass_on_heard(as_message);
}

void crucible_python_reject(const char *message) {
    crucible_python_hear(true);
    crucible_message(message);
}

void crucible_python_raised(const char *kind, const char *message, const char *stack) {
    raised_stack = stack;
    crucible_fault(kind, message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // What passes the pipe's size is lost, and holds nothing up.
    if (!crucible_replaying() && errors[0] < 0 && pipe2(errors, O_NONBLOCK | O_CLOEXEC) == 0)
        dup2(errors[1], STDERR_FILENO);
    if (takes_path) crucible_model_file(data, size);
    run(data, size);
    crucible_python_hear(false);
    return 0;
}

void crucible_python_serve(void (*runner)(const uint8_t *, size_t), pid_t (*forker)(void), bool path, int stacks) {
    run = runner;
    takes_path = path;
    stack_pipe = stacks;
    crucible_host = (struct host){.active = true, .fork = forker, .script_stack = crucible_python_stack};
    crucible_serve(true);
}
