# The loader and the graphs of tools/mtmd, without its decoders for images and audio.
cmake_minimum_required(VERSION 3.16)
project(clip CXX)
set(CMAKE_CXX_STANDARD 17)

# The graphs are many short files with the same long headers, so they are compiled as one.
file(GLOB graphs ${SOURCE}/tools/mtmd/models/*.cpp)
add_library(clip STATIC ${SOURCE}/tools/mtmd/clip.cpp ${graphs})
set_target_properties(clip PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(${SOURCE}/tools/mtmd/clip.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(clip PRIVATE ${SOURCE}/tools/mtmd ${SOURCE}/include ${SOURCE}/ggml/include)
