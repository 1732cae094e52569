#include "layer/input.h"
#include "layer_type.h"
#include "network.h"

namespace crucible_entry {

constexpr int MAX_SIDE = 16;

// Empty if the layer states no size, or one that an application would refuse to supply.
ncnn::Mat ones(const ncnn::Input &input) {
    for (int side : {input.w, input.h, input.d, input.c})
        if (side < 0 || side > MAX_SIDE) return {};
    ncnn::Mat blob = input.d   ? ncnn::Mat(input.w, input.h, input.d, input.c)
                     : input.c ? ncnn::Mat(input.w, input.h, input.c)
                     : input.h ? ncnn::Mat(input.w, input.h)
                     : input.w ? ncnn::Mat(input.w)
                               : ncnn::Mat();
    if (!blob.empty()) blob.fill(1.0f);
    return blob;
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ncnn::Net net;
    if (!crucible_entry::load(net, data, size)) return 0;
    ncnn::Extractor extractor = net.create_extractor();
    for (const ncnn::Layer *layer : net.layers()) {
        if (!layer || layer->typeindex != ncnn::LayerType::Input || layer->tops.empty()) continue;
        const ncnn::Mat blob = crucible_entry::ones(*static_cast<const ncnn::Input *>(layer));
        if (blob.empty() || extractor.input(layer->tops[0], blob) != 0) return 0;
    }
    for (int output : net.output_indexes()) {
        ncnn::Mat blob;
        if (extractor.extract(output, blob) != 0) return 0;
    }
    crucible_accept();
    return 0;
}
