# CTranslate2 with its generic CPU kernels and ruy's portable matrix product, without OpenMP.
cmake_minimum_required(VERSION 3.20)
project(ctranslate2 CXX)
set(CMAKE_CXX_STANDARD 17)

set(others ${SOURCE}/third_party)
include_directories(${SOURCE}/include ${SOURCE}/src ${others} ${others}/ruy ${others}/spdlog/include)
add_compile_definitions(CT2_WITH_RUY SPDLOG_COMPILED_LIB)
# Optimizing would take most of the build's time, and the models are tiny.
add_compile_options(-w -O0)

file(GLOB core ${SOURCE}/src/*.cc)
file(GLOB_RECURSE models ${SOURCE}/src/models/*.cc ${SOURCE}/src/layers/*.cc)
file(GLOB_RECURSE operators ${SOURCE}/src/ops/*.cc)
file(GLOB cpu ${SOURCE}/src/cpu/*.cc)
add_library(ctranslate2 STATIC ${core} ${models} ${operators} ${cpu})
# Most of the rest goes into headers, which a group reads once.
set_target_properties(ctranslate2 PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(group core models operators cpu)
    set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
# The kernels specialize templates that the operators use.
file(GLOB_RECURSE kernels ${SOURCE}/src/ops/*_cpu.cc)
set_source_files_properties(${kernels} PROPERTIES UNITY_GROUP kernels)
# These define functions whose names their neighbours use.
file(GLOB apart ${SOURCE}/src/layers/drama/*.cc ${SOURCE}/src/ops/conv_transpose1d_cpu.cc)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB helpers ${others}/ruy/ruy/*.cc ${others}/spdlog/src/*.cpp)
list(FILTER helpers EXCLUDE REGEX "(_test|/test_[a-z_]*|/benchmark|/pmu)\\.c[cp]+$")
add_library(helpers STATIC ${helpers})
target_compile_options(helpers PRIVATE -fno-sanitize=all -fno-sanitize=fuzzer-no-link)
set_target_properties(helpers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(ctranslate2 helpers)
