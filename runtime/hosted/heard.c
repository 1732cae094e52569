// The end of what a loader printed, which is all that many of them say about a rejection.
#include "crucible.h"
#include "protocol.h"
#include <string.h>
#include <unistd.h>

enum { KEPT = 2048, CHUNK = 1 << 16 };

static char heard[KEPT + CHUNK + 1];
static size_t length;

// Reads at most one chunk of a pipe that does not block.
void crucible_hear(int pipe, bool echo) {
    ssize_t got = read(pipe, heard + length, CHUNK);
    if (got <= 0) return;
    if (echo) fwrite(heard + length, 1, got, stderr);
    length += got;
    if (length <= KEPT) return;
    memmove(heard, heard + length - KEPT, KEPT);
    length = KEPT;
}

// Forgets it either way.
void crucible_pass_on_heard(bool as_message) {
    heard[length] = 0;
    if (as_message && length) crucible_message(heard);
    length = 0;
}
