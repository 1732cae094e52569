// A control reader with one planted fault, and five builds that claim to fix it. It reads a GGUF
// file's block count and indexes a table with the last block's number.
#define _GNU_SOURCE
#include "crucible.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { NONE, WHOLE, REJECTS_ALL, OTHER_FAULT, PARTIAL, FLAKY };
enum { TABLE = 16 };

static volatile int sink;

static void read_last_block(int32_t blocks) {
    char *volatile table = calloc(TABLE, 1);
    sink = table[blocks - 1];
    free(table);
}

static void average_over_blocks(int32_t blocks) {
    sink = 100 / blocks;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char key[] = "llama.block_count";
    const uint8_t *found = size > 4 && !memcmp(data, "GGUF", 4) ? memmem(data, size, key, sizeof key - 1) : NULL;
    int32_t blocks;
    size_t at = found ? found - data + sizeof key - 1 + sizeof(uint32_t) : size;
    if (FIX == REJECTS_ALL || at + sizeof blocks > size) return 0;
    memcpy(&blocks, data + at, sizeof blocks);

    if (blocks < 0 || blocks > (FIX == PARTIAL ? TABLE + 1 : TABLE)) return 0;
    if (blocks == 0 && (FIX == WHOLE || FIX == PARTIAL || (FIX == FLAKY && arc4random_uniform(8) == 0))) return 0;
    if (FIX == OTHER_FAULT) average_over_blocks(blocks);
    read_last_block(blocks);
    crucible_accept();
    return 0;
}
