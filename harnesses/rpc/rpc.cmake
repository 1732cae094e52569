# ggml's RPC library alone, with the types and macros from which the wire profile is derived.
cmake_minimum_required(VERSION 3.16)
project(rpc CXX)
set(CMAKE_CXX_STANDARD 17)

# The transport has a file of its own from protocol 4 on.
file(GLOB FILES ${SOURCE}/ggml/src/ggml-rpc/ggml-rpc.cpp ${SOURCE}/ggml/src/ggml-rpc/transport.cpp)
add_library(rpc STATIC ${FILES})
target_include_directories(rpc PRIVATE ${SOURCE}/ggml/include ${SOURCE}/ggml/src)
target_compile_options(rpc PRIVATE -g -fdebug-macro)
