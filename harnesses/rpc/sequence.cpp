// Serves one connection after another, each to its end, as the stock server does.
#include "wire.h"

extern "C" UNCOUNTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    static Step steps[MAX_STEPS];
    static const Step *order[MAX_STEPS];
    int count = read_steps(data, size, steps);
    Lane only{order, order};
    for (int connection = 1; only.end < order + count; connection++)
        for (int i = 0; i < count; i++)
            if (steps[i].connection == connection) *only.end++ = &steps[i];
    memset(handles, 0, sizeof handles);
    serve_lane(&only);
    accept_stages(only);
    return 0;
}
