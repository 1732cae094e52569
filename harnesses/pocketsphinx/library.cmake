# pocketsphinx's library. Its own build would write generated parsers into the source folder.
cmake_minimum_required(VERSION 3.20)
project(pocketsphinx C)

foreach(feature LONG_LONG SNPRINTF STDINT_H SYS_STAT_H SYS_TYPES_H UNISTD_H)
    set(HAVE_${feature} ON)
endforeach()
set(SIZEOF_LONG ${CMAKE_SIZEOF_VOID_P})
set(SIZEOF_LONG_LONG 8)
set(DEFAULT_RADIX 12)
configure_file(${SOURCE}/config.h.in config.h)
configure_file(${SOURCE}/sphinx_config.h.in include/pocketsphinx/sphinx_config.h)

file(GLOB_RECURSE sources ${SOURCE}/src/*.c)
# Voice activity detection reads no model.
list(FILTER sources EXCLUDE REGEX "/src/(common_audio/.*|ps_vad.c|ps_endpointer.c)$")
add_library(pocketsphinx STATIC ${sources})
target_include_directories(pocketsphinx PRIVATE ${CMAKE_BINARY_DIR} ${CMAKE_BINARY_DIR}/include
    ${SOURCE}/src ${SOURCE}/include)
target_compile_definitions(pocketsphinx PRIVATE HAVE_CONFIG_H)
target_compile_options(pocketsphinx PRIVATE -w)
