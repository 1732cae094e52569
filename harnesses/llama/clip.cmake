# The loader and the graphs of tools/mtmd, without its decoders for images and audio.
cmake_minimum_required(VERSION 3.16)
project(clip CXX)
set(CMAKE_CXX_STANDARD 17)

# The graphs are many short files with the same long headers, so they are compiled as one.
file(GLOB graphs ${SOURCE}/tools/mtmd/models/*.cpp)
set(loader ${SOURCE}/tools/mtmd/clip.cpp)
set(scheduler ${SOURCE}/ggml/src/ggml-backend.cpp)
add_library(clip STATIC ${loader} ${graphs} ${scheduler})
set_target_properties(clip PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(${loader} ${scheduler} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(clip PRIVATE ${SOURCE}/tools/mtmd ${SOURCE}/include ${SOURCE}/ggml/include)

# By default the scheduler reserves over 150 MB a load for inputs that pass between backends, and a
# campaign sets such executions aside as large. This copy is linked first, and has one backend.
set_source_files_properties(${scheduler} PROPERTIES COMPILE_DEFINITIONS GGML_SCHED_MAX_SPLIT_INPUTS=1)
