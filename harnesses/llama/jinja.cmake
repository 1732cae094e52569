# The template engine alone, without the rest of llama.cpp's `common` library.
cmake_minimum_required(VERSION 3.14)
project(jinja CXX)
set(CMAKE_CXX_STANDARD 17)

file(GLOB engine "${SOURCE}/common/jinja/*.cpp")
add_library(jinja STATIC ${engine} "${SOURCE}/common/json.cpp" "${SOURCE}/common/unicode.cpp")
target_include_directories(jinja PRIVATE "${SOURCE}/common" "${SOURCE}/vendor" "${SOURCE}/ggml/include")
