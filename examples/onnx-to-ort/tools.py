"""The converter and the runtimes of value-run.toml, and a small model to try them on.

Inputs are drawn from each input's name, type and shape, so that every runtime gets the
same ones, also for a mutant whose inputs have changed.
"""

import sys
import zlib
from collections.abc import Sequence
from importlib import import_module, metadata
from typing import Any

numpy: Any = import_module("numpy")

# ONNX's names of types, where NumPy's mean something else.
NUMPY_TYPES = {"float": "float32", "double": "float64"}
OPEN_DIMENSION = 2


def draw(name: str, element: str, shape: Sequence[object]) -> Any:
    sizes = [size if isinstance(size, int) else OPEN_DIMENSION for size in shape]
    dtype = numpy.dtype(NUMPY_TYPES.get(element, element))
    rng = numpy.random.default_rng(zlib.crc32(name.encode()))
    is_float = dtype.kind == "f"
    values = rng.standard_normal(sizes) if is_float else rng.integers(0, 2, sizes)
    return numpy.asarray(values).astype(dtype)


def save(path: str, names: Sequence[str], outputs: Sequence[Any]) -> None:
    arrays = [numpy.asarray(output, order="C") for output in outputs]
    numpy.savez(path, allow_pickle=False, **dict(zip(names, arrays, strict=True)))


def evaluate(path: str, out: str) -> None:
    onnx = import_module("onnx")
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    constants = {tensor.name for tensor in model.graph.initializer}
    feeds = {}
    for value in model.graph.input:
        if value.name not in constants:
            tensor = value.type.tensor_type
            element = onnx.TensorProto.DataType.Name(tensor.elem_type).lower()
            shape = [
                axis.dim_value if axis.HasField("dim_value") else None
                for axis in tensor.shape.dim
            ]
            feeds[value.name] = draw(value.name, element, shape)
    evaluator = import_module("onnx.reference").ReferenceEvaluator(model)
    save(out, evaluator.output_names, evaluator.run(None, feeds))


def load(path: str, converted: str | None = None) -> Any:
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    if converted:
        level = runtime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.graph_optimization_level = level
        options.optimized_model_filepath = converted
        options.add_session_config_entry("session.save_model_format", "ORT")
    return runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run(path: str, out: str) -> None:
    session = load(path)
    feeds = {}
    for value in session.get_inputs():
        element = value.type.removeprefix("tensor(").removesuffix(")")
        feeds[value.name] = draw(value.name, element, value.shape)
    names = [output.name for output in session.get_outputs()]
    save(out, names, session.run(None, feeds))


def write_model(path: str) -> None:
    onnx = import_module("onnx")
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["": 21]>
        classifier (float[4, 8] x) => (float[4, 3] scores) {
            hidden = Gemm(x, w1, b1)
            active = Tanh(hidden)
            logits = MatMul(active, w2)
            scores = Softmax<axis = 1>(logits)
        }""")
    for name, shape in {"w1": [8, 16], "b1": [16], "w2": [16, 3]}.items():
        weights = onnx.numpy_helper.from_array(draw(name, "float", shape), name)
        model.graph.initializer.append(weights)
    onnx.save(model, path)


match sys.argv[1:]:
    case ["model", out]:
        write_model(out)
    case ["evaluate", model, out]:
        evaluate(model, out)
    case ["run", model, out]:
        run(model, out)
    case ["convert", model, out]:
        load(model, converted=out)
    case ["version", package]:
        print(metadata.version(package))
    case _:
        sys.exit("usage: model OUT | evaluate|run|convert MODEL OUT | version PACKAGE")
