// A sound control target. It compares a text behind which lie more letters that it may not read.
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <string.h>

static _Alignas(8) char text[16] = "PLAYROOMbeyond";
static volatile int sink;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ASAN_POISON_MEMORY_REGION(text + 8, 8);
    if (size > 8 && memcmp(data, text, 8) == 0) sink = 1;
    return 0;
}
