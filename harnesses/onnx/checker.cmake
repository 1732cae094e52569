# ONNX's checker, shape inference and operator schemas, on the system's protobuf.
cmake_minimum_required(VERSION 3.20)
project(onnx CXX)
set(CMAKE_CXX_STANDARD 17)

set(messages)
foreach(name onnx-ml onnx-data onnx-operators-ml)
    list(APPEND messages ${CMAKE_BINARY_DIR}/onnx/${name}.pb.cc)
    list(APPEND schemas ${SOURCE}/onnx/${name}.proto)
endforeach()
add_custom_command(OUTPUT ${messages} DEPENDS ${schemas}
    COMMAND protoc -I ${SOURCE} --cpp_out=lite:${CMAKE_BINARY_DIR} ${schemas})
add_custom_target(generated DEPENDS ${messages})

file(GLOB current ${SOURCE}/onnx/defs/*/defs.cc)
file(GLOB old ${SOURCE}/onnx/defs/*/old.cc)
file(GLOB helpers ${SOURCE}/onnx/defs/*/utils.cc)
file(GLOB shared ${SOURCE}/onnx/defs/*.cc)
list(FILTER shared EXCLUDE REGEX "/tensor_util.cc$")
file(GLOB core ${SOURCE}/onnx/checker.cc ${SOURCE}/onnx/shape_inference/*.cc
    ${SOURCE}/onnx/common/assertions.cc ${SOURCE}/onnx/common/status.cc)

include_directories(${CMAKE_BINARY_DIR} ${SOURCE})
add_compile_definitions(ONNX_ML ONNX_NAMESPACE=onnx ONNX_USE_LITE_PROTO __ONNX_NO_DOC_STRINGS)
add_library(checker STATIC ${messages} ${current} ${old} ${helpers} ${shared} ${core}
    ${SOURCE}/onnx/inliner/inliner.cc)
# Optimizing some hundreds of schemas, which are built once, would take most of the build's time.
target_compile_options(checker PRIVATE -w -O0)

# Most of the rest goes into headers, which a group reads once.
set_target_properties(checker PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(group current old helpers shared core)
    set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
# It specializes templates that its neighbours use.
set_source_files_properties(${SOURCE}/onnx/defs/tensor_proto_util.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The inliner links to the version converter, which nothing here calls.
file(GLOB converter ${SOURCE}/onnx/version_converter/*.cc ${SOURCE}/onnx/defs/tensor_util.cc
    ${SOURCE}/onnx/common/interned_strings.cc ${SOURCE}/onnx/common/ir_pb_converter.cc)
add_library(converter STATIC ${converter})
add_dependencies(converter generated)
add_dependencies(checker generated converter)
target_compile_options(converter PRIVATE -w -O0 -fno-sanitize=all)
set_target_properties(converter PROPERTIES UNITY_BUILD ON)
