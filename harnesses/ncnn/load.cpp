#include "network.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ncnn::Net net;
    crucible_entry::load(net, data, size);
    return 0;
}
