# The converter from JSON Schema to grammars, without the rest of llama.cpp's common library.
cmake_minimum_required(VERSION 3.14)
project(json-schema CXX)

set(sources json.cpp json-schema.cpp json-schema-to-grammar.cpp trie.cpp unicode.cpp)
list(TRANSFORM sources PREPEND ${SOURCE}/common/)
add_library(json-schema STATIC ${sources})
target_compile_features(json-schema PRIVATE cxx_std_17)
target_include_directories(json-schema PRIVATE ${SOURCE}/include ${SOURCE}/ggml/include ${SOURCE}/vendor)
