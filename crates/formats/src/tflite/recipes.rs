//! For each operator, operands and options that its kernel takes.
//!
//! A row has the operators' names, the letters of the types that `T` may be, the options, and the
//! inputs and outputs on either side of `>`. An operand is written `[count][mark]type[sizes]{values}`:
//!
//! - The mark is `=` for a constant, `~` for a variable, or `-` alone for one that is left out.
//! - The type is a letter of [`TensorType::LETTERS`](super::tensor::TensorType::LETTERS), `T`, or
//!   `T` as a filter (`F`), a depthwise filter (`D`), a bias (`B`), a probability (`P`) or its
//!   logarithm (`L`), each of which is quantized in its own way.
//! - A size or a value is a sum of products of digits and letters, and each letter is a small
//!   random number. `*` is a whole random shape, `%` one that broadcasts to it, and `r` its rank.
//! - An operand with values is a constant that repeats them.

pub struct Recipe {
    pub names: &'static str,
    pub types: &'static str,
    pub options: &'static str,
    pub operands: &'static str,
}

macro_rules! recipes {
    ($($names:literal $types:literal $options:literal $operands:literal;)*) => {
        pub static RECIPES: &[Recipe] = &[
            $(Recipe { names: $names, types: $types, options: $options, operands: $operands }),*
        ];
    };
}

recipes! {
    // Element by element.
    "ABS SIN COS LOG SQRT RSQRT SQUARE" "f" "" "T[*] > T[*]";
    "EXP FLOOR CEIL ROUND" "f" "" "T[*] > T[*]";
    "ELU RELU RELU_N1_TO_1 GELU SIGN RELU_0_TO_1" "f" "" "T[*] > T[*]";
    "RELU6 TANH HARD_SWISH" "fub" "" "T[*] > T[*]";
    "NEG ZEROS_LIKE" "fil" "" "T[*] > T[*]";
    "LOGISTIC" "fub" "" "T[*] > P[*]";
    "LOGICAL_NOT" "z" "" "T[*] > T[*]";
    "LEAKY_RELU" "fu" "LeakyRelu alpha=0.25" "T[*] > T[*]";
    "PRELU" "fu" "" "T[n,h,w,c] =T[1,1,c] > T[n,h,w,c]";
    "ADD" "fiub" "Add" "T[*] T[%] > T[*]";
    "SUB" "fiub" "Sub" "T[*] T[%] > T[*]";
    "MUL" "fiub" "Mul" "T[*] T[%] > T[*]";
    "DIV" "fi" "Div" "T[*] =T[%] > T[*]";
    "POW FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE" "fi" "" "T[*] =T[%] > T[*]";
    "MAXIMUM MINIMUM" "fiulb" "" "T[*] T[%] > T[*]";
    "LESS LESS_EQUAL GREATER GREATER_EQUAL" "fiulb" "" "T[*] T[%] > z[*]";
    "EQUAL NOT_EQUAL" "fiulbz" "" "T[*] T[%] > z[*]";
    "LOGICAL_AND LOGICAL_OR" "z" "" "T[*] T[%] > T[*]";
    "BITWISE_XOR RIGHT_SHIFT" "i" "" "T[*] T[%] > T[*]";
    "ATAN2" "f" "" "2T[*] > T[*]";
    "ADD_N" "fi" "" "3T[*] > T[*]";
    "SELECT SELECT_V2" "fiulbz" "" "z[*] 2T[*] > T[*]";
    "SELECT" "fiulbz" "" "z[n] 2T[n,c] > T[n,c]";
    // Between types.
    "CAST" "fiulzc" "" "T[*] > f[*]";
    "CAST" "fiulzc" "" "i[*] > T[*]";
    "CAST" "fiulzc" "" "f[*] > T[*]";
    "QUANTIZE" "ub" "" "f[*] > T[*]";
    "QUANTIZE" "ub" "" "T[*] > b[*]";
    "DEQUANTIZE" "ube" "" "T[*] > f[*]";
    "FAKE_QUANT" "f" "FakeQuant min=-2 max=2 num_bits=8" "T[*] > T[*]";
    // Layers.
    "FULLY_CONNECTED" "fub" "FullyConnected" "T[n,c] =T[o,c] =B[o] > T[n,o]";
    "FULLY_CONNECTED" "ub" "FullyConnected" "f[n,c] =T[o,c] - > f[n,o]";
    "BATCH_MATMUL" "fb" "BatchMatMul" "T[n,h,c] T[n,c,w] > T[n,h,w]";
    "CONV_2D" "fub" "Conv2D stride_w=1 stride_h=1" "T[n,h,w,c] =F[o,k,l,c] =B[o] > T[n,h,w,o]";
    "CONV_2D" "fub" "Conv2D stride_w=t stride_h=s" "T[1,sh,tw,c] =F[o,k,l,c] =B[o] > T[1,h,w,o]";
    "CONV_2D" "fub" "Conv2D padding=1 stride_w=1 stride_h=1 dilation_h_factor=d"
        "T[1,h+d,w,c] =F[o,2,1,c] =B[o] > T[1,h,w,o]";
    "CONV_3D" "f" "Conv3D stride_d=1 stride_w=1 stride_h=1"
        "T[1,d,h,w,c] =T[2,k,1,c,o] =B[o] > T[1,d,h,w,o]";
    "DEPTHWISE_CONV_2D" "fub" "DepthwiseConv2D stride_w=1 stride_h=1 depth_multiplier=m"
        "T[n,h,w,c] =D[1,k,l,cm] =B[cm] > T[n,h,w,cm]";
    "DEPTHWISE_CONV_2D" "fub" "DepthwiseConv2D stride_w=s stride_h=s depth_multiplier=1"
        "T[1,sh,sw,c] =D[1,3,3,c] =B[c] > T[1,h,w,c]";
    "TRANSPOSE_CONV" "fu" "TransposeConv stride_w=s stride_h=s"
        "i[4]{1,sh,sw,o} =T[o,k,l,c] T[1,h,w,c] > T[1,sh,sw,o]";
    "AVERAGE_POOL_2D MAX_POOL_2D" "fub" "Pool2D stride_w=1 stride_h=1 filter_width=k filter_height=l"
        "T[n,h,w,c] > T[n,h,w,c]";
    "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D" "f"
        "Pool2D padding=1 stride_w=t stride_h=s filter_width=t filter_height=s"
        "T[n,sh,tw,c] > T[n,h,w,c]";
    "SOFTMAX" "fub" "Softmax beta=1" "T[n,c] > P[n,c]";
    "SOFTMAX" "fub" "Softmax beta=0.5" "T[n,*] > P[n,*]";
    "LOG_SOFTMAX" "fub" "" "T[n,c] > L[n,c]";
    "L2_NORMALIZATION" "fub" "" "T[n,h,w,c] > T[n,h,w,c]";
    "LOCAL_RESPONSE_NORMALIZATION" "f" "LocalResponseNormalization radius=k bias=1 alpha=1 beta=0.5"
        "T[n,h,w,c] > T[n,h,w,c]";
    "RESIZE_BILINEAR" "fub" "ResizeBilinear" "T[n,h,w,c] i[2]{y,x} > T[n,y,x,c]";
    "RESIZE_BILINEAR" "f" "ResizeBilinear" "T[n,h,w,c] i[2]{2h,2w} > T[n,2h,2w,c]";
    "RESIZE_NEAREST_NEIGHBOR" "fub" "ResizeNearestNeighbor" "T[n,h,w,c] i[2]{y,x} > T[n,y,x,c]";
    // With a state.
    "RNN" "fub" "RNN" "f[n,c] =T[o,c] =T[o,o] =f[o] ~f[n,o] > f[n,o]";
    "UNIDIRECTIONAL_SEQUENCE_RNN" "fub" "SequenceRNN"
        "f[n,t,c] =T[o,c] =T[o,o] =f[o] ~f[n,o] > f[n,t,o]";
    "BIDIRECTIONAL_SEQUENCE_RNN" "fub" "BidirectionalSequenceRNN"
        "f[n,t,c] =T[o,c] =T[o,o] =f[o] ~f[n,o] =T[o,c] =T[o,o] =f[o] ~f[n,o] 3- > 2f[n,t,o]";
    "SVDF" "fub" "SVDF rank=k" "f[n,c] =T[ok,c] =T[ok,m] =f[o] ~f[n,okm] > f[n,o]";
    "LSTM" "fub" "LSTM" "f[n,c] 4=T[o,c] 4=T[o,o] 3- 4=f[o] 2- 2~f[n,o] > f[n,o]";
    "LSTM" "fub" "LSTM cell_clip=1 proj_clip=1"
        "f[n,c] 4=T[o,c] 4=T[o,p] 3=T[o] 4=f[o] =T[p,o] =f[p] ~f[n,p] ~f[n,o] 4=f[o] > f[n,p]";
    "UNIDIRECTIONAL_SEQUENCE_LSTM" "fub" "UnidirectionalSequenceLSTM"
        "f[n,t,c] - 3=T[o,c] - 3=T[o,o] 4- 3=f[o] 2- 2~f[n,o] > f[n,t,o]";
    // Reductions.
    "MEAN SUM REDUCE_MAX REDUCE_MIN" "fiulb" "Reducer" "T[n,*] i[1]{0} > T[*]";
    "MEAN" "fub" "Reducer keep_dims=1" "T[n,h,w,c] i[2]{1,2} > T[n,1,1,c]";
    "REDUCE_PROD" "f" "Reducer" "T[*,c] i[]{-1} > T[*]";
    "REDUCE_ANY REDUCE_ALL" "z" "Reducer" "T[n,*] i[1]{0} > T[*]";
    "ARG_MAX" "fiub" "ArgMax output_type=2" "T[*,c] i[1]{r} > i[*]";
    "ARG_MIN" "fiub" "ArgMin output_type=4" "T[n,*] l[1]{0} > l[*]";
    "TOPK_V2" "fiulb" "" "T[*,c] i[]{c} > T[*,c] i[*,c]";
    "CUMSUM" "fil" "Cumsum" "T[n,*] i[]{0} > T[n,*]";
    "UNIQUE" "fiulb" "Unique idx_out_type=2" "T[n] > T[n] i[n]";
    "SEGMENT_SUM" "fi" "" "T[n,c] i[n]{0} > T[1,c]";
    // Shapes.
    "RESHAPE" "fiulbz" "Reshape new_shape=n,-1" "T[n,h,w,c] > T[n,hwc]";
    "RESHAPE" "fiulbz" "" "T[n,c] i[4]{1,c,n,1} > T[1,c,n,1]";
    "SQUEEZE" "fiulbz" "Squeeze squeeze_dims=0,-1" "T[1,*,1] > T[*]";
    "EXPAND_DIMS" "fiulbz" "" "T[*] i[]{r} > T[*,1]";
    "SHAPE" "fiu" "Shape out_type=2" "T[*] > i[r]";
    "RANK" "fiu" "" "T[*] > i[]";
    "TRANSPOSE" "fiulb" "" "T[n,h,w,c] i[4]{0,3,1,2} > T[n,c,h,w]";
    "TRANSPOSE" "fiulb" "" "T[n,c] i[2]{1,0} > T[c,n]";
    "BROADCAST_TO" "fiulb" "" "T[1,c] i[2]{n,c} > T[n,c]";
    "TILE" "fiulzs" "" "T[n,c] i[2]{k,l} > T[nk,cl]";
    "SPACE_TO_DEPTH" "fiulb" "SpaceToDepth block_size=k" "T[1,hk,wk,c] > T[1,h,w,ckk]";
    "DEPTH_TO_SPACE" "fiulb" "DepthToSpace block_size=k" "T[1,h,w,ckk] > T[1,hk,wk,c]";
    "SPACE_TO_BATCH_ND" "fiulb" "" "T[1,hk,wl,c] i[2]{k,l} i[2,2]{0,k,0,0} > T[kl,h+1,w,c]";
    "BATCH_TO_SPACE_ND" "fiulb" "" "T[kl,h,w,c] i[2]{k,l} i[2,2]{0} > T[1,hk,wl,c]";
    "PAD" "fiulb" "" "T[n,h,w,c] i[4,2]{0,0,k,1,1,l,0,0} > T[n,h+k+1,w+l+1,c]";
    "PADV2" "fiulb" "" "T[n,c] i[2,2]{k,0,0,l} =T[] > T[n+k,c+l]";
    "MIRROR_PAD" "fiul" "MirrorPad mode=1" "T[n,c] i[2,2]{1,n,c,0} > T[2n+1,2c]";
    "MIRROR_PAD" "fiul" "MirrorPad mode=0" "T[n,c] l[2,2]{0,n-1,c-1,0} > T[2n-1,2c-1]";
    "REVERSE_V2" "fiulh" "" "T[*,c] i[1]{r} > T[*,c]";
    "REVERSE_SEQUENCE" "fiulh" "ReverseSequence seq_dim=1" "T[n,c,*] i[n]{c,1} > T[n,c,*]";
    // Joining and parting.
    "CONCATENATION" "fiulb" "Concatenation axis=-1" "T[*,c] T[*,d] > T[*,c+d]";
    "CONCATENATION" "fiulb" "Concatenation" "T[n,*] 2=T[m,*] > T[n+2m,*]";
    "PACK" "fiulb" "Pack values_count=2 axis=r" "2T[*] > T[*,2]";
    "UNPACK" "fiub" "Unpack num=3" "T[3,*] > 3T[*]";
    "SPLIT" "fiubh" "Split num_splits=2" "i[]{r} T[*,2c] > 2T[*,c]";
    "SPLIT_V" "fiulh" "SplitV num_splits=2" "T[n+m,*] i[2]{n,-1} i[]{0} > T[n,*] T[m,*]";
    "SLICE" "fiulbzs" "" "T[n,h,c] i[3]{0,h-1,0} i[3]{n,1,-1} > T[n,1,c]";
    "SLICE" "fiulbzs" "" "T[n,c] l[2]{0} l[2]{1,c} > T[1,c]";
    "STRIDED_SLICE" "fiulb" "StridedSlice" "T[n,sc] i[2]{0} i[2]{n,sc} i[2]{1,s} > T[n,c]";
    "STRIDED_SLICE" "fiulb" "StridedSlice begin_mask=2 end_mask=6 shrink_axis_mask=1"
        "T[n,h,c] i[3]{0} i[3]{1} i[3]{1,-1,1} > T[h,c]";
    // By index.
    "GATHER" "fiulb" "Gather" "T[n,*] i[k]{0,n-1} > T[k,*]";
    "GATHER" "fiuls" "Gather" "T[n] l[k,m]{n-1,0} > T[k,m]";
    "GATHER_ND" "fiulb" "" "T[n,c,*] i[k,2]{n-1,c-1} > T[k,*]";
    "SCATTER_ND" "fiul" "" "i[k,1]{0,n-1} T[k,c] i[2]{n,c} > T[n,c]";
    "DYNAMIC_UPDATE_SLICE" "fil" "" "T[n,c] T[1,c] i[2]{n-1,0} > T[n,c]";
    "EMBEDDING_LOOKUP" "fub" "" "i[k]{0,n-1} =T[n,c] > f[k,c]";
    "EMBEDDING_LOOKUP_SPARSE" "f" "EmbeddingLookupSparse combiner=1"
        "i[k]{0,n-1} i[k,2]{0} i[2]{m,k} =T[k] =T[n,c] > T[m,c]";
    "HASHTABLE_LOOKUP" "fs" "" "i[k]{1,5} i[2]{1,2} =T[2] > T[k] u[k]";
    "LSH_PROJECTION" "fi" "LSHProjection type=2" "=f[k,l] T[n,c] =f[n] > i[kl]";
    "SKIP_GRAM" "s" "SkipGram ngram_size=2 max_skip_size=k" "=T[1] > T[1]";
    "ONE_HOT" "filz" "OneHot axis=-1" "i[*] i[]{k} 2=T[] > T[*,k]";
    "SPARSE_TO_DENSE" "fiulb" "SparseToDense" "i[k,2]{n-1,0} i[2]{n,c} =T[k] =T[] > T[n,c]";
    "WHERE" "z" "" "T[n,c] > l[nc,2]";
    "MATRIX_DIAG" "fiulb" "" "T[*,c] > T[*,c,c]";
    "MATRIX_SET_DIAG" "fiulb" "" "T[n,c,c] T[n,c] > T[n,c,c]";
    "FILL" "fil" "" "i[2]{n,c} =T[] > T[n,c]";
    "RANGE" "fi" "" "T[]{0} T[]{ns} T[]{s} > T[n]";
}
