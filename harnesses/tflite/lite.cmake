cmake_minimum_required(VERSION 3.18)
project(lite C CXX)
set(CMAKE_CXX_STANDARD 14)
set(LITE ${SOURCE}/tensorflow/tensorflow/lite)

# Every kernel that register.cc names. The files of one row are compiled as one, since their headers
# take longer than most of them do. Those that name a namespace after a C function come last in it.
set(KERNELS
  "reshape squeeze expand_dims one_hot topk_v2 zeros_like embedding_lookup if while hashtable_lookup shape rank"
  "add mul sub pad transpose gather concatenation comparisons"
  "elementwise pack unpack tile strided_slice sparse_to_dense where logical skip_gram fill range"
  "activations pooling l2norm local_response_norm arg_min_max resize_bilinear resize_nearest_neighbor quantize dequantize fake_quant"
  "slice split split_v mirror_pad gather_nd batch_to_space_nd space_to_batch_nd space_to_depth depth_to_space matrix_diag matrix_set_diag reverse_sequence unique add_n reverse select cast"
  "reduce maximum_minimum squared_difference floor_div floor_mod neg div pow exp round ceil floor"
  "fully_connected basic_rnn unidirectional_sequence_rnn bidirectional_sequence_rnn svdf unidirectional_sequence_lstm lstm lstm_eval embedding_lookup_sparse"
  "conv depthwise_conv transpose_conv"
  "bidirectional_sequence_lstm lsh_projection"
  "audio_spectrogram mfcc detection_postprocess internal/spectrogram internal/mfcc internal/mfcc_dct internal/mfcc_mel_filterbank"
  "register"
)
set(SUPPORT
  "kernels/kernel_util kernels/internal/quantization_util string_util graph_info"
  "kernels/cpu_backend_context experimental/ruy/context experimental/ruy/allocator experimental/ruy/thread_pool experimental/ruy/blocking_counter experimental/ruy/wait experimental/ruy/tune experimental/ruy/trace experimental/ruy/trmul experimental/ruy/block_map"
  "kernels/internal/kernel_utils kernels/internal/reference/portable_tensor_utils kernels/cpu_backend_gemm_eigen"
  "kernels/eigen_support"
  "kernels/internal/tensor_utils"
)
set(CORE
  "model core/api/flatbuffer_conversions core/api/op_resolver core/api/error_reporter mutable_op_resolver allocation mmap_allocation stderr_reporter"
  "interpreter core/subgraph arena_planner simple_memory_arena util external_cpu_backend_context minimal_logging minimal_logging_default delegates/nnapi/nnapi_delegate_disabled experimental/resource_variable/resource_variable"
)

add_library(lite STATIC ${LITE}/c/c_api_internal.c ${SOURCE}/downloads/fft2d/fftsg.c
  ${SOURCE}/downloads/farmhash/src/farmhash.cc ${SOURCE}/downloads/flatbuffers/src/util.cpp)
target_include_directories(lite PRIVATE ${SOURCE}/tensorflow ${SOURCE}/downloads
  ${SOURCE}/downloads/eigen ${SOURCE}/downloads/gemmlowp ${SOURCE}/downloads/flatbuffers/include
  ${SOURCE}/downloads/absl ${SOURCE}/downloads/farmhash/src)
# The sources predate standard libraries that include less by the way.
target_compile_options(lite PRIVATE -w "$<$<COMPILE_LANGUAGE:CXX>:-includelimits>")

# An unchanged file keeps its time, so that it is not compiled again.
function(add_source name text)
  file(WRITE ${CMAKE_BINARY_DIR}/${name}.new "${text}")
  configure_file(${CMAKE_BINARY_DIR}/${name}.new ${name}.cc COPYONLY)
  target_sources(lite PRIVATE ${CMAKE_BINARY_DIR}/${name}.cc)
endfunction()

function(add_rows folder)
  foreach(row ${ARGN})
    string(REGEX REPLACE "([^ ]+) ?" "#include \"${folder}/\\1.cc\"\n" text "${row}")
    string(REGEX MATCH "^[^ ]+" first "${row}")
    string(MAKE_C_IDENTIFIER ${first} name)
    add_source(${name} "${text}")
  endforeach()
endfunction()

add_rows(${LITE} ${CORE} ${SUPPORT})
add_rows(${LITE}/kernels ${KERNELS})
