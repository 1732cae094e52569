"""ONNX: its helpers write the models, and its parser reads the mutants."""

import numpy
import onnx
from driver import main
from onnx import TensorProto, helper, numpy_helper, parser

CONTROL_FLOW = """
<ir_version: 10, opset_import: ["": 21, "local": 1]>
main (float[N, 3] x, bool flag) => (float[N, 3] z) {
    y = If(flag) <
        then_branch = yes () => (float[N, 3] a) { a = local.Leak<slope = 0.2>(x) },
        else_branch = no () => (float[N, 3] b) { b = Neg(x) }>
    z = Softmax<axis = -1>(y)
}
<domain: "local", opset_import: ["": 21]>
Leak <slope> (p) => (q) { q = LeakyRelu<alpha: float = @slope>(p) }
"""


def dense():
    weights = [
        numpy_helper.from_array(numpy.ones((16, 32), numpy.float32), "weight"),
        helper.make_tensor("shape", TensorProto.INT64, [3], [-1, 4, 8]),
    ]
    nodes = [
        helper.make_node("MatMul", ["x", "weight"], ["y"]),
        helper.make_node("Reshape", ["y", "shape"], ["z"]),
    ]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 16])
    z = helper.make_tensor_value_info("z", TensorProto.FLOAT, [None, 4, 8])
    model = helper.make_model(
        helper.make_graph(nodes, "dense", [x], [z], weights), producer_name="test"
    )
    helper.set_model_props(model, {"author": "nobody"})
    return model


def write(folder):
    onnx.save(dense(), folder / "dense.onnx")
    onnx.save(parser.parse_model(CONTROL_FLOW), folder / "control-flow.onnx")
    onnx.save(
        dense(),
        folder / "external.onnx",
        save_as_external_data=True,
        location="weights.bin",
    )
    (folder / "weights.bin").unlink()


def read(path):
    model = onnx.load_model_from_string(path.read_bytes())
    if path.name.startswith("seed-"):
        onnx.checker.check_model(model, full_check=True)


if __name__ == "__main__":
    main(write, read)
