#include "crucible.h"
#include "workspace.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try {
        crucible_entry::load(data, size);
        crucible_accept();
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
