// Handing inputs to the entry point, and the calls that it can make in return.
#include "protocol.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

uint64_t crucible_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

void crucible_run_input(const uint8_t *data, size_t size, enum plant plant) {
    // A block of exactly the input's size lets ASan see a read of one byte too many. ASan rounds an
    // empty block up to one byte, so the empty input is the end of such a block.
    uint8_t *block = malloc(size ? size : 1);
    uint8_t *copy = memcpy(block + (size == 0), data, size);
    if (plant && !crucible_host.leaves_plants) crucible_plant(plant, copy, size);
    else LLVMFuzzerTestOneInput(copy, size);
    free(block);
}

// Outside Crucible the binary runs the files that it is given, which suits a debugger.
int crucible_run_files(int count, char **paths) {
    if (count == 0) {
        fputs("This is a Crucible harness. Fuzz it with `crucible fuzz`, or name files to run.\n", stderr);
        return 2;
    }
    uint64_t spent = 0;
    for (int i = 0; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
        uint8_t *data = size < 0 ? NULL : malloc(size + 1);
        if (!data || fseek(file, 0, SEEK_SET) != 0 || fread(data, 1, size, file) != (size_t)size) {
            perror(paths[i]);
            return 2;
        }
        fclose(file);
        uint64_t start = crucible_now_ns();
        crucible_run_input(data, size, PLANT_NONE);
        spent += crucible_now_ns() - start;
        free(data);
    }
    fprintf(stderr, "ran %d inputs in %.6f s\n", count, spent / 1e9);
    return 0;
}

int crucible_runtime_replaying(void) {
    return crucible_shared && crucible_shared->replay;
}

void crucible_runtime_accept(void) {
    if (crucible_shared) crucible_shared->stages++;
}

void crucible_runtime_structure(const char *text) {
    if (!crucible_shared) return;
    uint32_t hash = crucible_shared->structure;
    for (; *text; text++) hash = (hash ^ (uint8_t)*text) * 0x01000193 + 1;
    crucible_shared->structure = hash;
}

void crucible_runtime_message(const char *text) {
    struct shared *shared = crucible_shared;
    if (!shared) return;
    if (shared->replay) fputs(text, stderr);
    size_t used = shared->message_bytes % sizeof shared->messages;
    size_t length = strnlen(text, sizeof shared->messages - 1 - used);
    memcpy(shared->messages + used, text, length);
    shared->message_bytes = used + length;
}
