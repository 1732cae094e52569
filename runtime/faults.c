// How a child dies. A persistent one leaves only the fault's kind and return addresses, because
// writing a sanitizer's report costs more than the fork that replaces it.
#define _GNU_SOURCE
#include "protocol.h"
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>
#include <unwind.h>

// A build without ASan still links, and its controls then say what is missing.
#pragma weak __asan_get_report_description
#pragma weak __asan_report_present
#pragma weak __lsan_do_recoverable_leak_check

void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file, unsigned *line,
                                     unsigned *column, char **address);

enum { MAX_FRAMES = 64, ABORTS_PER_PROCESS = 200 };

sigjmp_buf crucible_resume;
unsigned crucible_aborts_survived;

static bool persistent;
static long live_blocks;
static uint64_t allocation_limit_off = UINT64_MAX, *allocation_limit = &allocation_limit_off;

// Sanitizers intercept the C library's string functions, and may hold their locks by now.
static void crucible_append(const char *text) {
    struct shared *shared = crucible_shared;
    while (*text && shared->fault_bytes < sizeof shared->fault) shared->fault[shared->fault_bytes++] = *text++;
}

static _Unwind_Reason_Code crucible_append_frame(struct _Unwind_Context *context, void *frames) {
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    // Asking about an address in no module makes the sanitizer list the modules again.
    if (!address) return _URC_END_OF_STACK;
    char module[1024], digits[] = "+0x0000000000000000\n";
    void *offset;
    if (__sanitizer_get_module_and_offset_for_pc((void *)(address - !interrupted), module, sizeof module, &offset)) {
        for (int i = 0; i < 16; i++) digits[18 - i] = "0123456789abcdef"[(uintptr_t)offset >> 4 * i & 15];
        crucible_append(module);
        crucible_append(digits);
    }
    return ++*(int *)frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// Whoever calls this may be inside a sanitizer's report, like `crucible_append`.
static void crucible_print_script_stack(void) {
    const char *stack = crucible_host.script_stack ? crucible_host.script_stack() : "", *end = stack;
    while (*(const volatile char *)end) end++;
    if (end > stack && write(REPORT_FD, stack, end - stack) < 0) return;
}

static void crucible_record(const char *kind) {
    crucible_shared->fault_bytes = 0;
    crucible_append(kind);
    crucible_append("\n");
    _Unwind_Backtrace(crucible_append_frame, &(int){0});
    if (crucible_host.script_stack) crucible_append(crucible_host.script_stack());
}

// A fault that was met in time is no timeout, however long its report takes.
static void crucible_on_fault(const char *kind) {
    if (!crucible_shared) return;
    crucible_shared->running_since = 0;
    if (!persistent) return;
    crucible_record(kind);
    _exit(SANITIZER_EXIT);
}

// A fault that no sanitizer knows. The detail comes from the input, so it is kept to one line.
void crucible_fault(const char *kind, const char *detail) {
    crucible_on_fault(kind);
    char line[400] = {0};
    for (size_t at = 0; at < sizeof line - 1 && detail[at]; at++)
        line[at] = (uint8_t)detail[at] < ' ' ? ' ' : detail[at];
    dprintf(REPORT_FD, "==%d==ERROR: Crucible: %s: %s\n", getpid(), kind, line);
    __sanitizer_print_stack_trace();
    dprintf(REPORT_FD, "SUMMARY: Crucible: %s\n", kind);
    crucible_print_script_stack();
    _exit(SANITIZER_EXIT);
}

// A program with a sanitizer of its own keeps that one's hooks, so this is all that it calls.
static void crucible_after_report(void) {
    crucible_on_fault(__asan_report_present && __asan_report_present() ? __asan_get_report_description() : "report");
    crucible_print_script_stack();
}

void __asan_on_error(void) {
    crucible_on_fault(__asan_get_report_description());
}

void __ubsan_on_report(void) {
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    crucible_on_fault(kind);
}

// An abort is the target's own decision and has damaged no memory, so the process can go on. Most
// crashes are such assertions, and a new process is slow until it has touched its pages again.
static void crucible_on_signal(int number) {
    if (number == SIGABRT && !crucible_host.active && __libc_single_threaded &&
        crucible_aborts_survived < ABORTS_PER_PROCESS && atomic_exchange(&crucible_shared->running_since, 0)) {
        crucible_aborts_survived++;
        crucible_record("abort");
        siglongjmp(crucible_resume, 1);
    }
    crucible_on_fault(number == SIGABRT ? "abort" : sigabbrev_np(number));
}

static void crucible_on_limit(int number) {
    (void)number;
    if (persistent) {
        crucible_record(crucible_shared->verdict == REPLY_OVER_TIME ? "timeout" : "out-of-memory");
    } else {
        __sanitizer_print_stack_trace();
        crucible_print_script_stack();
    }
    raise(SIGKILL);
}

void __sanitizer_malloc_hook(const volatile void *block, size_t size) {
    (void)block;
    live_blocks++;
    if (size <= *allocation_limit) return;
    allocation_limit = &allocation_limit_off;
    crucible_shared->running_since = 0;
    crucible_shared->verdict = REPLY_OVER_MEMORY;
    crucible_on_limit(0);
}

void __sanitizer_free_hook(const volatile void *block) {
    (void)block;
    live_blocks--;
}

// The search for leaks is slow, so it is made only if the input left more blocks than it found.
void crucible_check_leaks(void) {
    if (live_blocks > 0 && __lsan_do_recoverable_leak_check && __lsan_do_recoverable_leak_check()) _exit(SANITIZER_EXIT);
}

// Unwinding once in the server spares every child the work of listing the modules.
void crucible_faults_prepare(void) {
    crucible_record("");
}

void crucible_faults_arm(void) {
    persistent = !crucible_shared->replay;
    live_blocks = 0;
    allocation_limit = &crucible_shared->allocation_limit;
    signal(SIGALRM, crucible_on_limit);
    if (crucible_host.active) __sanitizer_set_death_callback(crucible_after_report);
    if (!persistent) {
        __sanitizer_set_report_fd((void *)(intptr_t)REPORT_FD);
        return;
    }
    // ASan knows more about the last two, where it is present.
    const int signals[] = {SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGSEGV, SIGBUS};
    for (int i = 0; i < (__asan_get_report_description ? 4 : 6); i++) {
        struct sigaction action = {.sa_handler = crucible_on_signal, .sa_flags = i < 4 ? SA_NODEFER : SA_ONSTACK};
        sigaction(signals[i], &action, NULL);
    }
}
