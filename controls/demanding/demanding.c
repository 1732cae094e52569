// A control loader whose planted fault lies behind keys that only its complaints reveal: their
// names are made at run time, and sought by code that comparison feedback does not see.
#include "crucible.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((no_sanitize("coverage"))) static int has_name(const uint8_t *data, size_t size, const char *name) {
    size_t length = strlen(name);
    for (size_t at = 0; at + length <= size; at++) {
        unsigned differences = 0;
        for (size_t i = 0; i < length; i++) differences |= data[at + i] ^ name[i];
        if (!differences) return 1;
    }
    return 0;
}

static void fully_configured(void) {
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4 || memcmp(data, "GGUF", 4) != 0) return 0;
    if (has_name(data, size, "llama.block_count")) {
        crucible_accept();
        return 0;
    }
    for (unsigned number = 1; number <= 4; number++) {
        char name[32], complaint[64];
        snprintf(name, sizeof name, "control.k%08x", number * 2654435761u);
        if (has_name(data, size, name)) continue;
        snprintf(complaint, sizeof complaint, "please give me %s\n", name);
        crucible_message(complaint);
        return 0;
    }
    fully_configured();
    return 0;
}
