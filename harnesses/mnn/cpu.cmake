# MNN's interpreter with its portable CPU backend, on one thread.
cmake_minimum_required(VERSION 3.20)
project(mnn CXX)
set(CMAKE_CXX_STANDARD 17)

# MNN prints its complaints. This gives them to the entry point instead.
file(CONFIGURE OUTPUT log.h CONTENT [[
#include <MNN/MNNDefine.h>
extern "C" void crucible_log(const char *format, ...);
#undef MNN_PRINT
#undef MNN_ERROR
#define MNN_PRINT crucible_log
#define MNN_ERROR crucible_log
]])

file(GLOB core ${SOURCE}/source/core/*.cpp ${SOURCE}/source/utils/*.cpp)
file(GLOB math ${SOURCE}/source/math/*.cpp ${SOURCE}/source/cv/*.cpp)
file(GLOB_RECURSE shape ${SOURCE}/source/shape/*.cpp)
file(GLOB geometry ${SOURCE}/source/geometry/*.cpp)
file(GLOB cpu ${SOURCE}/source/backend/cpu/*.cpp)
file(GLOB compute ${SOURCE}/source/backend/cpu/compute/*.cpp)

add_library(mnn STATIC ${core} ${math} ${shape} ${geometry} ${cpu} ${compute})
target_include_directories(mnn PRIVATE ${SOURCE}/include ${SOURCE}/source ${SOURCE}/schema/current
    ${SOURCE}/3rd_party ${SOURCE}/3rd_party/flatbuffers/include ${SOURCE}/3rd_party/half)
target_compile_definitions(mnn PRIVATE MNN_FORBIT_MULTI_THREADS MNN_SUPPORT_DEPRECATED_OPV2
    MNN_SUPPORT_QUANT_EXTEND)
# Optimizing would take most of the build's time, and the models are tiny.
target_compile_options(mnn PRIVATE -w -O0 -fno-exceptions -include ${CMAKE_BINARY_DIR}/log.h)

# Most of the rest goes into headers, which a group reads once.
set_target_properties(mnn PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(group core math shape geometry cpu compute)
    set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
# Each geometry file has its own static `_create`.
set_target_properties(mnn PROPERTIES UNITY_BUILD_UNIQUE_ID _create)
# These define macros or types whose names their neighbours use.
set(apart compute/CommonOptFunction compute/OptimizedComputer CPUBinaryInt8 CPUDequantize CPUProposal
    CPUQuanConvolutionDepthwise CPUReduction CPUTFQuantizedConv2D)
list(TRANSFORM apart REPLACE "(.+)" "${SOURCE}/source/backend/cpu/\\1.cpp")
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
