//! The layout of a TensorFlow Lite model, as LiteRT 2.4 reads it.

use std::sync::LazyLock;

use super::names::{ENUMS, UNIONS};
use crate::flatbuffers::Schema;
use crate::flatbuffers::compact::{Compact, Rows};

pub const IDENTIFIER: &str = "TFL3";

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Compact { identifier: *b"TFL3", tables: TABLES, enums: ENUMS, unions: UNIONS }.schema()
});

/// A table of options is named after its operator.
#[rustfmt::skip]
const TABLES: Rows = &[
    ("Model", "version:uint operator_codes:[OperatorCode] subgraphs:[SubGraph] description:string \
        buffers:[Buffer] metadata_buffer:[int] metadata:[Metadata] signature_defs:[Signature] \
        external_buffer_groups:[ExternalGroup] external_buffers:[ExternalBuffer]"),
    ("OperatorCode", "deprecated_builtin_code:ShortBuiltin custom_code:string version builtin_code:Builtin"),
    ("SubGraph", "tensors:[Tensor] inputs:[int] outputs:[int] operators:[Operator] name:string debug_metadata_index"),
    ("Buffer", "data:[ubyte]@16 offset:ulong size:ulong"),
    ("Metadata", "name:string buffer:uint"),
    ("Signature", "inputs:[TensorMap] outputs:[TensorMap] signature_key:string - subgraph_index:uint"),
    ("TensorMap", "name:string tensor_index:uint"),
    ("ExternalGroup", "name:string"),
    ("ExternalBuffer", "id:uint group:uint offset:ulong length:ulong packing:string"),
    ("Operator", "opcode_index:uint inputs:[int] outputs:[int] builtin_options:Options \
        custom_options:[ubyte] custom_options_format:byte mutating_variable_inputs:[bool] \
        intermediates:[int] large_custom_options_offset:ulong large_custom_options_size:ulong \
        builtin_options_2:Options2 debug_metadata_index"),
    ("Tensor", "shape:[int] type:Type buffer:uint name:string quantization:Quantization \
        is_variable:bool sparsity:Sparsity shape_signature:[int] has_rank:bool \
        variant_tensors:[Variant] external_buffer:uint"),
    ("Variant", "shape:[int] type:Type has_rank:bool"),
    ("Quantization", "min:[float] max:[float] scale:[float] zero_point:[long] details:Details quantized_dimension"),
    ("CustomQuantization", "custom:[ubyte]@16"),
    ("Blockwise", "scales zero_points block_size block_shape:[int]"),
    ("MultiAxis", "scales zero_points block_size quantized_dimensions:[int]"),
    ("Sparsity", "traversal_order:[int] block_map:[int] dim_metadata:[Dimension]"),
    ("Dimension", "format:Density dense_size array_segments:Indices array_indices:Indices"),
    ("Int32Vector", "values:[int]"),
    ("Uint16Vector", "values:[ushort]"),
    ("Uint8Vector", "values:[ubyte]"),
    ("StablehloGather", "offset_dims:[long] collapsed_slice_dims:[long] start_index_map:[long] \
        index_vector_dim:long slice_sizes:[long] indices_are_sorted:bool"),
    ("StablehloTranspose", "permutation:[long]"),
    ("StablehloDotGeneral", "lhs_batching_dimensions:[long] rhs_batching_dimensions:[long] \
        lhs_contracting_dimensions:[long] rhs_contracting_dimensions:[long] precision_config:[uint]"),
    ("StablehloReduceWindow", "window_dimensions:[long] window_strides:[long] base_dilations:[long] \
        window_dilations:[long] padding:[long] body_subgraph_index"),
    ("StablehloWhile", "cond_subgraph_index body_subgraph_index"),
    ("StablehloSort", "dimension:long is_stable:bool comparator_subgraph_index"),
    ("StablehloConcatenate", "dimension:long"),
    ("StablehloBroadcastInDim", "broadcast_dimensions:[long]"),
    ("StablehloCompare", "comparison_direction:uint compare_type:uint"),
    ("StablehloDynamicSlice", "slice_sizes:[long]"),
    ("StablehloPad", "edge_padding_low:[long] edge_padding_high:[long] interior_padding:[long]"),
    ("StablehloIota", "iota_dimension:long"),
    ("StablehloCustomCall", "call_target_name:string has_side_effect:bool backend_config:string api_version \
        called_computations:[int] custom_attributes:[ubyte]"),
    ("StablehloReduce", "dimensions:[long] body_subgraph_index"),
    ("StablehloSlice", "start_indices:[long] limit_indices:[long] strides:[long]"),
    ("StablehloConvolution", "window_strides:[long] padding:[long] lhs_dilation:[long] rhs_dilation:[long] \
        window_reversal:[bool] input_batch_dimension:long input_feature_dimension:long \
        input_spatial_dimensions:[long] kernel_input_feature_dimension:long \
        kernel_output_feature_dimension:long kernel_spatial_dimensions:[long] output_batch_dimension:long \
        output_feature_dimension:long output_spatial_dimensions:[long] feature_group_count:long \
        batch_group_count:long precision_config:[uint]"),
    ("StablehloScatter", "indices_are_sorted:bool update_window_dims:[long] inserted_window_dims:[long] \
        scatter_dims_to_operand_dims:[long] index_vector_dim:long unique_indices:bool \
        update_computation_subgraph_index"),
    ("StablehloCase", "branch_subgraph_indices:[int]"),
    ("StablehloRngBitGenerator", "algorithm:byte"),
    ("Conv2D", "padding:Padding stride_w stride_h fused_activation_function:Activation dilation_w_factor \
        dilation_h_factor quantized_bias_type:Type"),
    ("Conv3D", "padding:Padding stride_d stride_w stride_h fused_activation_function:Activation \
        dilation_d_factor dilation_w_factor dilation_h_factor"),
    ("Pool2D", "padding:Padding stride_w stride_h filter_width filter_height \
        fused_activation_function:Activation"),
    ("DepthwiseConv2D", "padding:Padding stride_w stride_h depth_multiplier \
        fused_activation_function:Activation dilation_w_factor dilation_h_factor"),
    ("ConcatEmbeddings", "num_channels num_columns_per_channel:[int] embedding_dim_per_channel:[int]"),
    ("LSHProjection", "type:byte"),
    ("SVDF", "rank fused_activation_function:Activation asymmetric_quantize_inputs:bool"),
    ("RNN", "fused_activation_function:Activation asymmetric_quantize_inputs:bool"),
    ("SequenceRNN", "time_major:bool fused_activation_function:Activation asymmetric_quantize_inputs:bool"),
    ("BidirectionalSequenceRNN", "time_major:bool fused_activation_function:Activation merge_outputs:bool \
        asymmetric_quantize_inputs:bool"),
    ("FullyConnected", "fused_activation_function:Activation weights_format:byte keep_num_dims:bool \
        asymmetric_quantize_inputs:bool quantized_bias_type:Type quant_spec:[ubyte]"),
    ("Softmax", "beta:float"),
    ("Concatenation", "axis fused_activation_function:Activation"),
    ("Add", "fused_activation_function:Activation pot_scale_int16:bool"),
    ("Mul", "fused_activation_function:Activation"),
    ("L2Norm", "fused_activation_function:Activation"),
    ("LocalResponseNormalization", "radius bias:float alpha:float beta:float"),
    ("LSTM", "fused_activation_function:Activation cell_clip:float proj_clip:float kernel_type:byte \
        asymmetric_quantize_inputs:bool"),
    ("UnidirectionalSequenceLSTM", "fused_activation_function:Activation cell_clip:float proj_clip:float \
        time_major:bool asymmetric_quantize_inputs:bool diagonal_recurrent_tensors:bool"),
    ("BidirectionalSequenceLSTM", "fused_activation_function:Activation cell_clip:float proj_clip:float \
        merge_outputs:bool time_major:bool asymmetric_quantize_inputs:bool"),
    ("ResizeBilinear", "- - align_corners:bool half_pixel_centers:bool"),
    ("ResizeNearestNeighbor", "align_corners:bool half_pixel_centers:bool"),
    ("Call", "subgraph:uint"),
    ("Reshape", "new_shape:[int]"),
    ("SkipGram", "ngram_size max_skip_size include_all_ngrams:bool"),
    ("SpaceToDepth", "block_size"),
    ("DepthToSpace", "block_size"),
    ("Sub", "fused_activation_function:Activation pot_scale_int16:bool"),
    ("Div", "fused_activation_function:Activation"),
    ("EmbeddingLookupSparse", "combiner:byte"),
    ("Gather", "axis batch_dims"),
    ("Reducer", "keep_dims:bool"),
    ("Squeeze", "squeeze_dims:[int]"),
    ("Split", "num_splits"),
    ("SplitV", "num_splits"),
    ("StridedSlice", "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask offset:bool"),
    ("Cast", "in_data_type:Type out_data_type:Type"),
    ("ArgMax", "output_type:Type"),
    ("ArgMin", "output_type:Type"),
    ("TransposeConv", "padding:Padding stride_w stride_h fused_activation_function:Activation \
        quantized_bias_type:Type"),
    ("SparseToDense", "validate_indices:bool"),
    ("Shape", "out_type:Type"),
    ("FakeQuant", "min:float max:float num_bits narrow_range:bool"),
    ("Pack", "values_count axis"),
    ("OneHot", "axis"),
    ("Unpack", "num axis"),
    ("LeakyRelu", "alpha:float"),
    ("MirrorPad", "mode:byte"),
    ("Unique", "idx_out_type:Type"),
    ("ReverseSequence", "seq_dim batch_dim"),
    ("If", "then_subgraph_index else_subgraph_index"),
    ("CallOnce", "init_subgraph_index"),
    ("While", "cond_subgraph_index body_subgraph_index"),
    ("BatchMatMul", "adj_x:bool adj_y:bool asymmetric_quantize_inputs:bool"),
    ("Cumsum", "exclusive:bool reverse:bool"),
    ("Hashtable", "table_id key_dtype:Type value_dtype:Type"),
    ("VarHandle", "container:string shared_name:string"),
    ("Random", "seed:long seed2:long"),
    ("Bucketize", "boundaries:[float]"),
    ("Gelu", "approximate:bool"),
    ("ReduceWindow", "reduce_function"),
    ("StableHLOComposite", "name:string decomposition_subgraph_index composite_attributes:[ubyte] \
        composite_attributes_format:byte version"),
];
