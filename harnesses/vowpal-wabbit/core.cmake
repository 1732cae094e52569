# Vowpal Wabbit's library without networking, LDA, and the features that it leaves off itself.
cmake_minimum_required(VERSION 3.20)
project(vowpalwabbit C CXX)
set(CMAKE_CXX_STANDARD 17)

set(vw ${SOURCE}/vowpalwabbit)
set(others ${SOURCE}/ext_libs)
# A model holds the version that wrote it, which the loader checks against its own.
file(STRINGS ${SOURCE}/version.txt PACKAGE_VERSION)
string(REPLACE "." ";" numbers ${PACKAGE_VERSION})
list(POP_FRONT numbers VW_VERSION_MAJOR VW_VERSION_MINOR VW_VERSION_PATCH)
configure_file(${vw}/core/config.h.in include/vw/core/config.h)

foreach(part allreduce cache_parser common config core explore io json_parser text_parser)
    include_directories(${vw}/${part}/include)
    file(GLOB_RECURSE found ${vw}/${part}/src/*.cc)
    list(APPEND sources ${found})
endforeach()
list(FILTER sources EXCLUDE REGEX
    "/(active|daemon_utils|lda_core|network|sender|cb_explore_adf_graph_feedback|compute_dot_prod_avx[0-9]+)\\.cc$")
include_directories(${CMAKE_BINARY_DIR}/include ${vw}/core/src ${others}/eigen ${others}/fmt/include
    ${others}/rapidjson/include ${others}/spdlog/include ${others}/sse2neon ${others}/string-view-lite
    ${others}/zlib)
add_compile_definitions(VW_FEAT_SEARCH_ENABLED SPDLOG_FMT_EXTERNAL SPDLOG_COMPILED_LIB)
# Optimizing would take most of the build's time, and the models are tiny.
add_compile_options(-w -O0)

add_library(core STATIC ${sources})
target_precompile_headers(core PRIVATE <vw/config/options.h> <vw/core/vw.h> <vw/core/learner.h>
    <vw/core/model_utils.h> <vw/io/logger.h>)
# These declare overloads that must come before `model_utils.h`.
set(ordered ${sources})
list(FILTER ordered INCLUDE REGEX "/(automl_iomodel|eigen_memory_tree|epsilon_decay|ftrl)\\.cc$")
set_source_files_properties(${ordered} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# Eigen's templates take long to instrument, and only the arithmetic of large action spaces uses them.
set(algebra ${sources})
list(FILTER algebra INCLUDE REGEX "/(qr_decomposition|large_action/[a-z_]+_impl)\\.cc$")
set_source_files_properties(${algebra} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-fno-sanitize=all;-fno-sanitize=fuzzer-no-link")

file(GLOB helpers ${others}/spdlog/src/*.cpp ${others}/fmt/src/format.cc ${others}/zlib/*.c)
add_library(helpers STATIC ${helpers})
target_compile_definitions(helpers PRIVATE HAVE_UNISTD_H)
target_compile_options(helpers PRIVATE -fno-sanitize=all -fno-sanitize=fuzzer-no-link)
add_dependencies(core helpers)
