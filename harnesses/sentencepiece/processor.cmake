# SentencePiece's processor with its copy of protobuf, and without the trainer.
cmake_minimum_required(VERSION 3.20)
project(sentencepiece CXX)
set(CMAKE_CXX_STANDARD 17)

configure_file(${SOURCE}/config.h.in config.h)

set(own bpe_model char_model error filesystem model_factory model_interface normalizer
    sentencepiece_processor unigram_model util word_model
    builtin_pb/sentencepiece.pb builtin_pb/sentencepiece_model.pb ../third_party/absl/flags/flag)
set(protobuf arena arenastring coded_stream common extension_set generated_enum_util
    generated_message_util implicit_weak_message int128 message_lite parse_context repeated_field
    status stringpiece stringprintf structurally_valid strutil wire_format_lite zero_copy_stream
    zero_copy_stream_impl zero_copy_stream_impl_lite)
list(TRANSFORM own REPLACE "(.+)" "${SOURCE}/src/\\1.cc")
list(TRANSFORM protobuf REPLACE "(.+)" "${SOURCE}/third_party/protobuf-lite/\\1.cc")

add_library(processor STATIC ${own} ${protobuf})
target_include_directories(processor PRIVATE ${CMAKE_BINARY_DIR} ${SOURCE} ${SOURCE}/src
    ${SOURCE}/src/builtin_pb ${SOURCE}/third_party ${SOURCE}/third_party/protobuf-lite)
target_compile_definitions(processor PRIVATE HAVE_PTHREAD=1 _USE_INTERNAL_STRING_VIEW)
target_compile_options(processor PRIVATE -w)

# Most of the time goes into headers, which a group reads once.
set_target_properties(processor PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${own} PROPERTIES UNITY_GROUP own)
set_source_files_properties(${protobuf} PROPERTIES UNITY_GROUP protobuf)
set_target_properties(processor PROPERTIES UNITY_BUILD_CODE_AFTER_INCLUDE
    "#ifdef PROTOBUF_NAMESPACE\n#include <google/protobuf/port_undef.inc>\n#endif")
