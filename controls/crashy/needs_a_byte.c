// A control target that aborts on the empty input, which keeps libFuzzer from ever starting.
#include <stdint.h>
#include <stdlib.h>

static volatile int sink;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) abort();
    for (size_t i = 0; i < size; i++)
        if (data[i] == 1) sink++;
    return 0;
}
