#include "program.h"
#include <executorch/extension/tensor/tensor.h>

namespace crucible_entry {

// Methods whose inputs are not all small tensors are left out.
void execute(Module &module, const MethodMeta &method) {
    std::vector<executorch::extension::TensorPtr> tensors;
    std::vector<EValue> inputs;
    for (size_t index = 0; index < method.num_inputs(); index++) {
        const auto wanted = method.input_tensor_meta(index);
        if (!wanted.ok() || wanted->nbytes() > MAX_PLANNED_BYTES) return;
        const std::vector<int32_t> sizes(wanted->sizes().begin(), wanted->sizes().end());
        const std::vector<uint8_t> zeros(wanted->nbytes());
        tensors.push_back(executorch::extension::make_tensor_ptr(sizes, zeros, wanted->scalar_type()));
        inputs.emplace_back(tensors.back());
    }
    if (module.execute(method.name(), inputs).ok()) crucible_accept();
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    crucible_entry::load_methods(data, size, crucible_entry::execute);
    return 0;
}
