#include "program.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    crucible_entry::load_methods(data, size, [](auto &, auto &) {});
    return 0;
}
