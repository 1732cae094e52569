#include "model_io/torch_zip_io.h"
#include "reader.h"
#include "zip.h"

namespace crucible_entry {

// The calls with which the model loader fetches a tensor's data.
bool extract(zip_t *archive, const TensorStorage &tensor) {
    constexpr size_t LARGEST = 1 << 20;
    zip_entry_openbyindex(archive, tensor.index_in_zip);
    size_t size = zip_entry_size(archive);
    bool whole = size <= LARGEST && zip_entry_noallocread(archive, std::vector<char>(size).data(), size) >= 0;
    zip_entry_close(archive);
    return whole;
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    const std::string &path = saved(data, size);
    Tensors tensors = read_with(read_torch_zip_file, path);
    if (tensors.empty()) return 0;
    zip_t *archive = zip_open(path.c_str(), 0, 'r');
    bool whole = true;
    for (const TensorStorage &tensor : tensors) whole &= extract(archive, tensor);
    zip_close(archive);
    if (whole) crucible_accept();
    return 0;
}
