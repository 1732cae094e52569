// Harnesses that are wrong in one way each, so that every control can be seen to fail. FLAW picks
// the way.
#include "crucible.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DIES, REJECTS_ALL, ACCEPTS_ALL, IGNORES_INPUT, SOUND, FLOODS, ESCAPES, DIES_AT_START, EXITS };

static volatile int sink;
static pid_t server;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    if (FLAW == DIES_AT_START) exit(9);
    server = getpid();
    return 0;
}

#if defined(QUIET_ABORT)
// Stands in for a harness that turns failed assertions into ordinary exits.
void abort(void) {
    _exit(0);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (FLAW == DIES) abort();
    if (FLAW == IGNORES_INPUT) return 0;
    int is_gguf = size >= 4 && !memcmp(data, "GGUF", 4), is_trigger = size > 0 && data[0] == '!';
    if (FLAW == ACCEPTS_ALL || (FLAW != REJECTS_ALL && is_gguf) || sink) crucible_accept();
    if (FLAW == EXITS && is_trigger) exit(9);
    if (FLAW == FLOODS && is_trigger) {
        static char line[1 << 16];
        memset(line, 'x', sizeof line);
        for (int i = 0; i < 1 << 14; i++) sink = write(STDERR_FILENO, line, sizeof line) < 0;
    }
    static int escaped;
    if (FLAW == ESCAPES && is_gguf && !escaped++ && fork() == 0) {
        setsid();
        for (;;) pause();
    }
    return 0;
}

#if defined(QUIET_LIMITS)
// Stands in for a host on which the runtime can read neither the clock nor a process's size.
int clock_gettime(int clock, long *time) {
    time[0] = 1, time[1] = 0;
    // Something has to end the planted hang and growth. The server itself is left alone.
    if (server && getpid() != server) ualarm(200000, 0);
    return 0;
}

int getpagesize(void) {
    return 0;
}
#endif

#if defined(OWN_MUTATOR)
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    if (size) data[seed % size] ^= 1;
    return size;
}
#endif
