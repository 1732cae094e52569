"""TFLite models through LiteRT's own writer, verifier and interpreter."""

import os

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from driver import main

REFUSED, FAILED = 3, 4


def filled(table, **fields):
    vars(table).update(fields)
    return table


def dense_layer(kind, numbers, quantization):
    def tensor(name, shape, buffer=0):
        fields = {"name": name, "shape": shape, "type": kind, "buffer": buffer}
        return filled(schema.TensorT(), quantization=quantization, **fields)

    operator = filled(
        schema.OperatorT(),
        inputs=[0, 1, -1],
        outputs=[2],
        builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
        builtinOptions=filled(
            schema.FullyConnectedOptionsT(), fusedActivationFunction=1
        ),
    )
    tensors = [tensor("x", [1, 3]), tensor("weights", [5, 3], 1), tensor("y", [1, 5])]
    code = schema.BuiltinOperator.FULLY_CONNECTED
    signature = filled(
        schema.SignatureDefT(),
        signatureKey="serve",
        inputs=[filled(schema.TensorMapT(), name="x")],
        outputs=[filled(schema.TensorMapT(), name="y", tensorIndex=2)],
    )
    weights = np.arange(15, dtype=numbers).view(np.uint8)
    return filled(
        schema.ModelT(),
        version=3,
        description="One dense layer",
        operatorCodes=[
            filled(schema.OperatorCodeT(), deprecatedBuiltinCode=code, builtinCode=code)
        ],
        subgraphs=[
            filled(
                schema.SubGraphT(),
                tensors=tensors,
                inputs=[0],
                outputs=[2],
                operators=[operator],
            )
        ],
        buffers=[schema.BufferT(), filled(schema.BufferT(), data=weights)],
        signatureDefs=[signature],
    )


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def models():
    yield "float", packed(dense_layer(schema.TensorType.FLOAT32, np.float32, None))
    scaled = filled(schema.QuantizationParametersT(), scale=[0.5], zeroPoint=[0])
    yield "int8", packed(dense_layer(schema.TensorType.INT8, np.int8, scaled))
    model = dense_layer(schema.TensorType.FLOAT32, np.float32, None)
    weights = model.buffers[1].data.tobytes()
    model.buffers[1] = filled(schema.BufferT(), offset=1024, size=len(weights))
    yield "appended", packed(model).ljust(1024, b"\0") + weights


def write(folder):
    for name, content in models():
        (folder / f"{name}.tflite").write_bytes(content)


def load(content, runs):
    """Gives an exit status. The interpreter's first step is the FlatBuffers verifier."""
    try:
        kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = Interpreter(
            model_content=content, experimental_op_resolver_type=kernels
        )
        if runs:
            interpreter.allocate_tensors()
            interpreter.invoke()
    except (ValueError, RuntimeError) as error:
        return REFUSED if "not a valid flatbuffer" in str(error).lower() else FAILED
    return 0


def read(path):
    """A seed must run. A mutant need only pass the verifier: its graph may make no sense."""
    is_seed = path.name.startswith("seed-")
    if (child := os.fork()) == 0:
        os._exit(load(path.read_bytes(), is_seed))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == REFUSED or (is_seed and status != 0):
        raise ValueError(f"status {status}")


if __name__ == "__main__":
    main(write, read)
