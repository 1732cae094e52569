#include "crucible.h"
#include "onnx/checker.h"
#include "onnx/shape_inference/implementation.h"
#include <iostream>

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    // The checker prints a warning for experimental operators.
    std::cout.setstate(std::ios::failbit);
    // The first look-up registers every schema.
    onnx::OpSchemaRegistry::Schema("Add");
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    onnx::ModelProto model;
    if (!model.ParseFromArray(data, size)) return 0;
    try {
        onnx::checker::check_model(model);
        crucible_accept();
        const onnx::ShapeInferenceOptions strict(/*check_type*/ true, /*strict*/ 1, /*propagate_data*/ true);
        onnx::shape_inference::InferShapes(model, onnx::OpSchemaRegistry::Instance(), strict);
        crucible_accept();
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
