# PyTorch's archive reader and unpickler. They take the place of those in the system's libtorch,
# whose headers they use.
cmake_minimum_required(VERSION 3.20)
project(torch C CXX)
set(CMAKE_CXX_STANDARD 17)

# The reader includes two headers that are not installed, and uses only this part of them.
foreach(header common logging)
    file(CONFIGURE OUTPUT caffe2/core/${header}.h CONTENT "#include <c10/util/Logging.h>\n")
endforeach()
file(GLOB miniz ${SOURCE}/third_party/miniz-*)

set(own caffe2/serialize/crc.cc caffe2/serialize/inline_container.cc
    torch/csrc/jit/serialization/import_read.cpp torch/csrc/jit/serialization/unpickler.cpp)
list(TRANSFORM own PREPEND ${SOURCE}/)
add_library(unpickler STATIC ${own} ${miniz}/miniz.c)
target_include_directories(unpickler PRIVATE ${CMAKE_BINARY_DIR} ${miniz})
target_compile_definitions(unpickler PRIVATE MINIZ_DISABLE_ZIP_READER_CRC32_CHECKS USE_EXTERNAL_MZCRC)
target_compile_options(unpickler PRIVATE -w)
set_target_properties(unpickler PROPERTIES UNITY_BUILD ON)
