// One fault for each detector. This file is compiled with the target's own sanitizer flags. A
// prebuilt target has none, and then only what goes through the C library can be seen.
#include "protocol.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;
static void *volatile block;

static int crucible_read_byte(const volatile void *at) {
#ifdef PREBUILT
    static volatile size_t one = 1;
    char byte;
    return *(char *)memcpy(&byte, (const void *)at, one);
#else
    return *(const volatile char *)at;
#endif
}

// The controls put this name in the input.
static void crucible_open_outside(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/../../control", getenv("CRUCIBLE_MODEL"));
    block = fopen(path, "r");
}

void crucible_plant(enum plant plant, const uint8_t *data, size_t size) {
    switch (plant) {
    case PLANT_NONE:
        break;
    case PLANT_READ_PAST_INPUT:
        sink = crucible_read_byte(data + size);
        break;
    case PLANT_USE_AFTER_FREE:
        block = calloc(1, 8);
        free(block);
        sink = crucible_read_byte(block);
        break;
    case PLANT_SIGNED_OVERFLOW:
        sink = INT_MAX;
        sink = sink + 1;
        break;
    case PLANT_ABORT:
        abort();
    case PLANT_HANG:
        for (;;) sink = 0;
    case PLANT_HUGE_ALLOCATION:
        block = malloc((size_t)1 << 39);
        break;
    case PLANT_MEMORY_GROWTH:
        for (;;) block = memset(malloc(1 << 20), 1, 1 << 20);
    case PLANT_LEAK:
        // Several, because a stale copy of the last pointer can hide that one.
        for (int i = 0; i < 8; i++) block = malloc(40);
        block = NULL;
        break;
    case PLANT_OPEN_OUTSIDE:
        crucible_open_outside();
        break;
    }
}
