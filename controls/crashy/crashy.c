// A control target that crashes on about one input in four, always by the same planted overflow.
#include <stdint.h>
#include <stdlib.h>

static volatile int sink;

static void read_past_table(uint8_t index) {
    char *volatile table = calloc(8, 1);
    sink = table[8 + index % 8];
    free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 31 + data[i];
    if (size > 2 && sum % 4 == 3) read_past_table(data[0]);
    return 0;
}
