#include "crucible.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
#include "tensorflow/lite/string_util.h"
#include <algorithm>
#include <cstdio>
#include <cstring>

namespace crucible_entry {

// A model may rightly ask for any amount of memory and time, so neither is a fault.
constexpr size_t MAX_TENSOR_BYTES = 1 << 20;
constexpr int MAX_STRINGS = 4096;
constexpr int MAX_STEPS = 256;

struct Reporter : tflite::ErrorReporter {
    int Report(const char *format, va_list arguments) override {
        char text[512];
        int length = vsnprintf(text, sizeof text, format, arguments);
        crucible_message(text);
        return length;
    }
};

bool is_small(tflite::Interpreter &interpreter) {
    for (size_t index = 0; index < interpreter.subgraphs_size(); index++) {
        for (const TfLiteTensor &tensor : interpreter.subgraph(index)->tensors()) {
            if (tensor.allocation_type != kTfLiteMmapRo && tensor.bytes > MAX_TENSOR_BYTES) return false;
        }
    }
    return true;
}

template <typename Number> void fill(TfLiteTensor &tensor) {
    std::fill_n(reinterpret_cast<Number *>(tensor.data.raw), tensor.bytes / sizeof(Number), 1);
}

// Fewer strings than the shape states would be the caller's fault, so it is all of them or none.
bool feed_strings(TfLiteTensor &tensor) {
    if (tensor.type != kTfLiteString || tensor.allocation_type != kTfLiteDynamic) return true;
    double count = 1;
    for (int axis = 0; axis < tensor.dims->size; axis++) count *= tensor.dims->data[axis];
    if (!(count >= 0 && count <= MAX_STRINGS)) return false;
    tflite::DynamicBuffer strings;
    for (int index = 0; index < count; index++) strings.AddString("a b", 3);
    strings.WriteToTensor(&tensor, nullptr);
    return true;
}

// Ones are fair values, indices and divisors alike.
void feed_numbers(TfLiteTensor &tensor) {
    if (tensor.allocation_type != kTfLiteArenaRw || !tensor.data.raw) return;
    switch (tensor.type) {
    case kTfLiteFloat32: return fill<float>(tensor);
    case kTfLiteInt32: return fill<int32_t>(tensor);
    case kTfLiteInt64: return fill<int64_t>(tensor);
    default: return fill<uint8_t>(tensor);
    }
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    static Reporter reporter;
    static const tflite::ops::builtin::BuiltinOpResolver resolver;
    auto model = tflite::FlatBufferModel::VerifyAndBuildFromBuffer(
        reinterpret_cast<const char *>(data), size, nullptr, &reporter);
    if (!model) return 0;

    std::unique_ptr<tflite::Interpreter> interpreter;
    if (tflite::InterpreterBuilder(*model, resolver)(&interpreter, 1) != kTfLiteOk) return 0;
    crucible_accept();

    int steps = 0;
    interpreter->SetCancellationFunction(
        &steps, [](void *steps) { return ++*static_cast<int *>(steps) > MAX_STEPS; });
    if (!is_small(*interpreter) || interpreter->AllocateTensors() != kTfLiteOk) return 0;
    crucible_accept();

    if (!is_small(*interpreter)) return 0;
    for (int index : interpreter->inputs()) {
        TfLiteTensor *tensor = interpreter->tensor(index);
        if (!tensor) continue;
        if (!feed_strings(*tensor)) return 0;
        feed_numbers(*tensor);
    }
    if (interpreter->Invoke() == kTfLiteOk) crucible_accept();
    return 0;
}
