// The input is all that one client sends.
#include "wire.h"

extern "C" UNCOUNTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    Step step{};
    step.closes = step.connection = 1;
    step.body = data;
    step.size = size;
    const Step *order[] = {&step};
    Lane only{order, order + 1};
    serve_lane(&only);
    accept_stages(only);
    return 0;
}
