# MLX's readers of npy and safetensors, on its graph and scheduler, without any kernel.
cmake_minimum_required(VERSION 3.20)
project(mlx CXX)
set(CMAKE_CXX_STANDARD 20)

find_path(JSON json.hpp PATH_SUFFIXES nlohmann REQUIRED)
# These lack the include guard that a unity build needs.
foreach(header mlx/fast_primitives.h mlx/fence.h)
    file(CONFIGURE OUTPUT ${header} CONTENT "#pragma once\n#include \"${SOURCE}/${header}\"\n")
endforeach()
include_directories(${CMAKE_BINARY_DIR} ${SOURCE} ${JSON})
add_compile_definitions(MLX_STATIC FMT_HEADER_ONLY)
add_compile_options(-w -ffunction-sections -fdata-sections)

# `dtype` comes first, since it specializes templates that the others use.
set(own dtype array io/load io/safetensors backend/common/load)
list(TRANSFORM own REPLACE "(.+)" "${SOURCE}/mlx/\\1.cpp")
add_library(readers STATIC ${own})
set_target_properties(readers PROPERTIES UNITY_BUILD ON)

# An array links to every operation, though a reader makes only `Load` and `Transpose`.
set(rest device dtype_utils fast fft linalg ops primitives random scheduler stream transforms utils
    backend/common/broadcasting backend/common/common backend/common/slicing backend/common/utils
    backend/cpu/device_info backend/cpu/encoder backend/cpu/eval backend/cuda/no_cuda
    backend/metal/no_metal backend/no_cpu/primitives)
list(TRANSFORM rest REPLACE "(.+)" "${SOURCE}/mlx/\\1.cpp")
file(GLOB no_gpu ${SOURCE}/mlx/backend/no_gpu/*.cpp)
add_library(graph STATIC ${rest} ${no_gpu})
target_compile_options(graph PRIVATE -O0 -fno-sanitize=all -fno-sanitize=fuzzer-no-link)
set_target_properties(graph PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(readers graph)
