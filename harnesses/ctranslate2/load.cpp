#include "decoder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try {
        crucible_entry::load_decoder(data, size);
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
