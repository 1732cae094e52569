// What the runtime shares with Crucible, and its parts with each other. The other side is
// crates/process/src/forkserver.
#pragma once
#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { SHARED_FD = 200, REQUEST_FD, REPLY_FD, REPORT_FD };
enum reply { REPLY_RETURNED, REPLY_DIED, REPLY_OVER_TIME, REPLY_OVER_MEMORY, RUN_AGAIN };
enum plant {
    PLANT_NONE,
    PLANT_READ_PAST_INPUT,
    PLANT_USE_AFTER_FREE,
    PLANT_SIGNED_OVERFLOW,
    PLANT_ABORT,
    PLANT_HANG,
    PLANT_HUGE_ALLOCATION,
    PLANT_MEMORY_GROWTH,
    PLANT_LEAK,
    PLANT_OPEN_OUTSIDE,
};
enum { MAX_EDGES = 1 << 23, SANITIZER_EXIT = 86, RECENT = 32, INTEGER_RECORD = 24 };

struct shared {
    // The request.
    uint64_t time_limit_ns, memory_limit, allocation_limit;
    uint32_t input_size, replay, trace, plant, fresh;
    // Its results.
    uint32_t structure;
    uint32_t reached_input, stages, edge_count, fault_bytes, message_bytes, comparison_bytes, recent_count, after_abort;
    // Set once.
    uint32_t edge_total, reports_acceptance;
    // Between the server and its child.
    _Atomic uint64_t running_since;
    _Atomic uint32_t owes_reply, verdict;
    // The newest of a command's processes that has loaded the runtime.
    _Atomic pid_t guest;

    _Alignas(4096) char fault[32 << 10];
    char messages[32 << 10];
    // The last integer comparisons, as a ring. After a failed assertion they hold its condition.
    uint8_t recent[RECENT][INTEGER_RECORD];
    uint8_t comparisons[4 << 20];
    uint8_t ceilings[MAX_EDGES];
    uint32_t edges[MAX_EDGES];
    uint8_t input[256 << 20];
};

extern struct shared *crucible_shared;

// What changes where the target is a Python function or a command.
extern struct host {
    bool active;
    // The process that opens the model commits the planted fault, and not this one.
    bool leaves_plants;
    pid_t (*fork)(void);
    // The interpreter's stack, as Python's faulthandler prints it.
    const char *(*script_stack)(void);
    void (*on_model_opened)(void);
} crucible_host;

// Where a persistent child goes on after an abort, and how often it has.
extern sigjmp_buf crucible_resume;
extern unsigned crucible_aborts_survived;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

bool crucible_attach(void);
_Noreturn void crucible_serve(bool reports_acceptance);
size_t crucible_children(pid_t parent, pid_t *children, size_t most);
uint32_t crucible_coverage_reset(void);
void crucible_coverage_collect(void);
void crucible_comparisons_start(void);
void crucible_comparisons_stop(void);
void crucible_faults_prepare(void);
void crucible_faults_arm(void);
_Noreturn void crucible_fault(const char *kind, const char *detail);
void crucible_check_leaks(void);
void crucible_plant(enum plant plant, const uint8_t *data, size_t size);
void crucible_run_input(const uint8_t *data, size_t size, enum plant plant);
int crucible_run_files(int count, char **paths);
uint64_t crucible_now_ns(void);
void crucible_hear(int pipe, bool echo);
void crucible_pass_on_heard(bool as_message);
