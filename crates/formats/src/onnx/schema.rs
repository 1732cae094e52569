//! ONNX's messages, and the numbers of the fields that strategies work on.

use std::sync::LazyLock;

use crate::protobuf::schema::Schema;

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::from_table(
        "Model: 1 ir_version int, 2 producer_name text, 3 producer_version text, 4 domain text,
            5 model_version int, 6 doc_string text, 7 graph Graph, 8 opset_import *Opset,
            14 metadata_props *Entry, 20 training_info *Training, 25 functions *Function,
            26 configuration *Devices;
        Opset: 1 domain text, 2 version int;
        Entry: 1 key text, 2 value text;
        Graph: 1 node *Node, 2 name text, 5 initializer *Tensor, 10 doc_string text, 11 input *Value,
            12 output *Value, 13 value_info *Value, 14 quantization_annotation *Annotation,
            15 sparse_initializer *Sparse, 16 metadata_props *Entry;
        Node: 1 input *text, 2 output *text, 3 name text, 4 op_type text, 5 attribute *Attribute,
            6 doc_string text, 7 domain text, 8 overload text, 9 metadata_props *Entry,
            10 device_configurations *NodeDevices;
        Attribute: 1 name text, 2 f float, 3 i int, 4 s text, 5 t Tensor, 6 g Graph, 7 floats *float,
            8 ints *int, 9 strings *text, 10 tensors *Tensor, 11 graphs *Graph, 13 doc_string text,
            14 tp Type, 15 type_protos *Type, 20 type 0-14, 21 ref_attr_name text,
            22 sparse_tensor Sparse, 23 sparse_tensors *Sparse;
        Tensor: 1 dims *int, 2 data_type 0-28, 3 segment Segment, 4 float_data *float,
            5 int32_data *int, 6 string_data *text, 7 int64_data *int, 8 name text, 9 raw_data data,
            10 double_data *double, 11 uint64_data *int, 12 doc_string text, 13 external_data #Entry,
            14 data_location 0-1, 16 metadata_props *Entry;
        Segment: 1 begin int, 2 end int;
        Sparse: 1 values Tensor, 2 indices Tensor, 3 dims *int;
        Value: 1 name text, 2 type Type, 3 doc_string text, 4 metadata_props *Entry;
        Type: 1 tensor_type TensorType, 4 sequence_type Holder, 5 map_type Map, 6 denotation text,
            7 opaque_type Opaque, 8 sparse_tensor_type TensorType, 9 optional_type Holder;
        TensorType: 1 elem_type 0-28, 2 shape Shape;
        Holder: 1 elem_type Type;
        Map: 1 key_type 0-28, 2 value_type Type;
        Opaque: 1 domain text, 2 name text;
        Shape: 1 dim *Dimension;
        Dimension: 1 dim_value int, 2 dim_param text, 3 denotation text;
        Function: 1 name text, 4 input *text, 5 output *text, 6 attribute *text, 7 node *Node,
            8 doc_string text, 9 opset_import *Opset, 10 domain text, 11 attribute_proto *Attribute,
            12 value_info *Value, 13 overload text, 14 metadata_props *Entry;
        Annotation: 1 tensor_name text, 2 quant_parameter_tensor_names *Entry;
        Training: 1 initialization Graph, 2 algorithm Graph, 3 initialization_binding *Entry,
            4 update_binding *Entry;
        Devices: 1 name text, 2 num_devices int, 3 device *text;
        NodeDevices: 1 configuration_id text, 2 sharding_spec *Sharding, 3 pipeline_stage int;
        Sharding: 1 tensor_name text, 2 device *int, 3 index_to_device_group_map *DeviceGroup,
            4 sharded_dim *ShardedAxis;
        DeviceGroup: 1 key int, 2 value *int;
        ShardedAxis: 1 axis int, 2 simple_sharding *Shards;
        Shards: 1 dim_value int, 2 dim_param text, 3 num_shards int",
    )
});

/// One module of field numbers for each message.
macro_rules! numbers {
    ($($message:ident: $($name:ident $number:literal),*;)*) => {
        $(pub mod $message { $(pub const $name: u32 = $number;)* })*
    };
}

numbers! {
    model: IR_VERSION 1, GRAPH 7, OPSET 8, FUNCTION 25;
    opset: DOMAIN 1, VERSION 2;
    entry: KEY 1, VALUE 2;
    graph: NODE 1, NAME 2, INITIALIZER 5, INPUT 11, OUTPUT 12, VALUE_INFO 13, SPARSE 15;
    node: INPUT 1, OUTPUT 2, OPERATOR 4, ATTRIBUTE 5, DOMAIN 7;
    attribute: NAME 1, FLOAT 2, INT 3, STRING 4, TENSOR 5, GRAPH 6, FLOATS 7, INTS 8, STRINGS 9,
        TYPE_PROTO 14, TYPE 20, REFERENCE 21, SPARSE 22;
    tensor: DIMS 1, ELEMENT 2, FLOATS 4, INT32S 5, STRINGS 6, INT64S 7, NAME 8, RAW 9, DOUBLES 10,
        UINT64S 11, EXTERNAL 13, LOCATION 14;
    sparse: VALUES 1, INDICES 2, DIMS 3;
    value: NAME 1, TYPE 2;
    types: TENSOR 1, SEQUENCE 4, MAP 5, SPARSE 8, OPTIONAL 9;
    tensor_type: ELEMENT 1, SHAPE 2;
    holder: TYPE 1;
    map: KEY 1, TYPE 2;
    shape: DIMENSION 1;
    dimension: VALUE 1, SYMBOL 2;
    function: NAME 1, INPUT 4, OUTPUT 5, ATTRIBUTE 6, NODE 7, OPSET 9, DOMAIN 10, DEFAULT 11;
}
