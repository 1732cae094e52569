// Writes small models with MNN's generated builders, and the schema, which the package has only as
// the reflection tables of those builders.
#include "MNN_generated.h"
#include <fstream>
#include <map>
#include <sstream>
#include <sys/stat.h>

using namespace MNN;
using flatbuffers::TypeTable;

class Schema {
  public:
    explicit Schema(const TypeTable *root) {
        const std::string name = declare(root);
        text += "root_type " + name + ";\n";
    }

    std::string text;

  private:
    std::map<const TypeTable *, std::string> names;

    std::string type(const TypeTable *owner, size_t index) {
        static const char *const SCALARS[] = {"ubyte", "bool", "byte",  "ubyte", "short",  "ushort", "int",
                                              "uint",  "long", "ulong", "float", "double", "string"};
        const flatbuffers::TypeCode code = owner->type_codes[index];
        const bool plain = code.sequence_ref < 0 || owner->st == flatbuffers::ST_ENUM;
        const std::string name = plain ? SCALARS[code.base_type] : declare(owner->type_refs[code.sequence_ref]());
        return code.is_vector ? "[" + name + "]" : name;
    }

    // The tables name fields and members, but not types.
    std::string declare(const TypeTable *table) {
        const auto [known, is_new] = names.emplace(table, "Type" + std::to_string(names.size()));
        const std::string name = known->second;
        if (!is_new) return name;
        std::ostringstream out;
        if (table->st == flatbuffers::ST_ENUM) {
            out << "enum " << name << " : " << type(table, 0) << " {";
            for (size_t i = 0; i < table->num_elems; i++)
                out << (i ? ", " : " ") << table->names[i] << " = " << (table->values ? table->values[i] : int64_t(i));
        } else if (table->st == flatbuffers::ST_UNION) {
            out << "union " << name << " {";
            for (size_t i = 1; i < table->num_elems; i++)
                out << (i > 1 ? ", " : " ") << table->names[i] << ": " << type(table, i);
        } else {
            out << "table " << name << " {";
            for (size_t i = 0; i < table->num_elems; i++)
                if (table->type_codes[i].base_type != flatbuffers::ET_UTYPE)
                    out << " " << table->names[i] << ": " << type(table, i) << ";";
        }
        text += out.str() + " }\n";
        return name;
    }
};

class Model {
  public:
    // Gives the operator's one output. `fill` sets the fields of its parameters.
    template <typename Builder, typename Fill>
    int add(OpType type, OpParameter kind, std::vector<int> inputs, Fill fill) {
        const int output = tensors.size();
        tensors.push_back(buffer.CreateString("t" + std::to_string(output)));
        const auto reads = buffer.CreateVector(inputs), writes = ints({output});
        Builder parameters(buffer);
        fill(parameters);
        const auto main = parameters.Finish().Union();
        operators.push_back(CreateOp(buffer, reads, kind, main, tensors.back(), writes, type));
        return output;
    }

    int input(std::vector<int> shape, MNN_DATA_FORMAT layout) {
        const auto dimensions = ints(shape);
        return add<InputBuilder>(OpType_Input, OpParameter_Input, {}, [&](auto &it) {
            it.add_dims(dimensions);
            it.add_dformat(layout);
        });
    }

    flatbuffers::Offset<flatbuffers::Vector<int>> ints(std::vector<int> values) { return buffer.CreateVector(values); }
    auto floats(size_t count) { return buffer.CreateVector(std::vector<float>(count, 0.5f)); }

    void save(const char *path) {
        const auto list = buffer.CreateVector(operators);
        const auto names = buffer.CreateVector(tensors);
        NetBuilder net(buffer);
        net.add_oplists(list);
        net.add_tensorName(names);
        net.add_tensorNumber(tensors.size());
        buffer.Finish(net.Finish());
        std::ofstream(path).write(reinterpret_cast<char *>(buffer.GetBufferPointer()), buffer.GetSize());
    }

    flatbuffers::FlatBufferBuilder buffer;

  private:
    std::vector<flatbuffers::Offset<Op>> operators;
    std::vector<flatbuffers::Offset<flatbuffers::String>> tensors;
};

void write_convolution() {
    Model model;
    int x = model.input({1, 2, 4, 4}, MNN_DATA_FORMAT_NC4HW4);
    Convolution2DCommonBuilder shape(model.buffer);
    shape.add_kernelX(3);
    shape.add_kernelY(3);
    shape.add_padX(1);
    shape.add_padY(1);
    shape.add_inputCount(2);
    shape.add_outputCount(2);
    const auto common = shape.Finish();
    const auto weight = model.floats(2 * 2 * 3 * 3), bias = model.floats(2);
    x = model.add<Convolution2DBuilder>(OpType_Convolution, OpParameter_Convolution2D, {x}, [&](auto &it) {
        it.add_common(common);
        it.add_weight(weight);
        it.add_bias(bias);
    });
    x = model.add<ReluBuilder>(OpType_ReLU, OpParameter_Relu, {x}, [](auto &it) { it.add_slope(0.1f); });
    model.add<PoolBuilder>(OpType_Pooling, OpParameter_Pool, {x}, [](auto &it) {
        it.add_kernelX(2);
        it.add_kernelY(2);
        it.add_strideX(2);
        it.add_strideY(2);
    });
    model.save("seeds/convolution.mnn");
}

void write_dense() {
    Model model;
    int x = model.input({2, 4}, MNN_DATA_FORMAT_NCHW);
    const auto square = model.ints({4, 4}), column = model.ints({4, -1});
    const auto values = model.floats(16);
    const int weight = model.add<BlobBuilder>(OpType_Const, OpParameter_Blob, {}, [&](auto &it) {
        it.add_dims(square);
        it.add_float32s(values);
    });
    int y = model.add<MatMulBuilder>(OpType_MatMul, OpParameter_MatMul, {x, weight},
                                     [](auto &it) { it.add_transposeB(true); });
    y = model.add<BinaryOpBuilder>(OpType_BinaryOp, OpParameter_BinaryOp, {x, y},
                                   [](auto &it) { it.add_opType(BinaryOpOperation_MUL); });
    y = model.add<AxisBuilder>(OpType_Concat, OpParameter_Axis, {x, y}, [](auto &it) { it.add_axis(1); });
    y = model.add<ReshapeBuilder>(OpType_Reshape, OpParameter_Reshape, {y}, [&](auto &it) { it.add_dims(column); });
    model.add<AxisBuilder>(OpType_Softmax, OpParameter_Axis, {y}, [](auto &it) { it.add_axis(1); });
    model.save("seeds/dense.mnn");
}

int main() {
    std::ofstream("mnn.fbs") << Schema(NetTypeTable()).text;
    mkdir("seeds", 0777);
    write_convolution();
    write_dense();
}
