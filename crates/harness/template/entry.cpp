#include "crucible.h"
#include <cstdint>
#include <cstring>

// Replace this with a call of your own loader.
static bool load(const uint8_t *data, size_t size, const char **complaint) {
    *complaint = "not a GGUF file\n";
    return size >= 4 && memcmp(data, "GGUF", 4) == 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *complaint;
    if (load(data, size, &complaint)) crucible_accept();
    else crucible_message(complaint);
    return 0;
}
