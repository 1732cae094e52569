#include "session.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    crucible_entry::load(data, size);
    return 0;
}
