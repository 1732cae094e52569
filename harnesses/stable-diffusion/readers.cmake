# The file readers and what they link to, without the models or any compute backend.
cmake_minimum_required(VERSION 3.16)
project(readers C CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_definitions(_GNU_SOURCE GGML_MAX_NAME=128 GGML_VERSION="0" GGML_COMMIT="unknown")
foreach(folder include src thirdparty ggml/include ggml/src)
  include_directories(${SOURCE}/${folder})
endforeach()

set(GGML ${SOURCE}/ggml/src)
# ggml.c refers to these, but no reader runs them. Instrumenting them would triple the build time.
set(NEVER_RUN ${GGML}/ggml-quants.c ${GGML}/ggml-alloc.c ${GGML}/ggml-backend.cpp ${GGML}/ggml-backend-meta.cpp)
set_source_files_properties(${NEVER_RUN} PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")
add_library(ggml-base STATIC ${GGML}/ggml.c ${GGML}/ggml-threading.cpp ${NEVER_RUN})

set(IO ${SOURCE}/src/model_io)
add_library(checkpoint STATIC ${IO}/pickle_io.cpp ${IO}/torch_zip_io.cpp ${IO}/torch_legacy_io.cpp ${SOURCE}/thirdparty/zip.c)
add_library(gguf STATIC ${IO}/gguf_io.cpp ${GGML}/gguf.cpp)
add_library(safetensors STATIC ${IO}/safetensors_io.cpp)
