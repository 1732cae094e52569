# whisper.cpp and ggml's CPU backend, without the examples and bindings.
cmake_minimum_required(VERSION 3.14)
project(whisper C CXX)

# One backend needs no inputs between splits. The default reserves 80 MB a graph for them.
add_compile_definitions(GGML_SCHED_MAX_SPLIT_INPUTS=2)
add_subdirectory(${SOURCE}/ggml ggml)

add_library(whisper STATIC ${SOURCE}/src/whisper.cpp)
target_include_directories(whisper PRIVATE ${SOURCE}/include)
target_compile_definitions(whisper PRIVATE WHISPER_VERSION="instrumented")
target_link_libraries(whisper PRIVATE ggml)
