#include "crucible.h"
#include <stddef.h>
#include <stdint.h>

void crucible_entry_prepare(void);
void crucible_entry_load(const uint8_t *data, size_t size);

// Rust can call neither a macro nor an inline function.
void crucible_entry_accept(void) {
    crucible_accept();
}

void crucible_entry_message(const char *text) {
    crucible_message(text);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    crucible_entry_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    crucible_entry_load(size ? data : (const uint8_t *)"", size);
    return 0;
}
