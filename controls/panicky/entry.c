#include <stddef.h>
#include <stdint.h>

uint8_t look_up(uint8_t index);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0) look_up(data[0]);
    return 0;
}
