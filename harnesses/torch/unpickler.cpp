#include "crucible.h"
#include <c10/util/Logging.h>
#include <caffe2/serialize/inline_container.h>
#include <sstream>
#include <torch/csrc/jit/serialization/import_read.h>

// What `torch::pickle_load` does.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // Otherwise each exception would unwind and symbolize the stack.
    static const bool quiet = (c10::SetStackTraceFetcher([] { return std::string(); }), true);
    try {
        std::istringstream file(std::string(data, data + size));
        caffe2::serialize::PyTorchStreamReader archive(&file);
        torch::jit::readArchiveAndTensors("data", "", "", c10::nullopt, c10::nullopt, at::Device(at::kCPU), archive);
        crucible_accept();
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
