# ncnn's library with its portable layers only, on one thread.
cmake_minimum_required(VERSION 3.20)
project(ncnn CXX)
set(CMAKE_CXX_STANDARD 17)

# No folder of layers has this name, so none is replaced by a variant for some processor.
set(NCNN_TARGET_ARCH portable)
foreach(form VERSION VERSION_MAJOR VERSION_STRING VERSION_NUMBER)
    set(NCNN_${form} 0)
endforeach()
foreach(feature STDIO STRING VALIDATION BATCH INT8 WEIGHT_QUANT BF16)
    set(NCNN_${feature} ON)
endforeach()
add_subdirectory(${SOURCE}/src src)

# ncnn prints its complaints. This gives them to the entry point instead.
file(CONFIGURE OUTPUT log.h CONTENT [[
#include "layer.h"
extern "C" void crucible_log(const char *format, ...);
#undef NCNN_LOGE
#define NCNN_LOGE crucible_log
]])
target_precompile_headers(ncnn PRIVATE ${CMAKE_BINARY_DIR}/log.h)
target_compile_options(ncnn PRIVATE -w)
