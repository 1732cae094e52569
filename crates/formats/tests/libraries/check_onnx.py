"""Reads models with ONNX's checker and its strict shape inference."""

import onnx
from driver import main

main(None, lambda path: onnx.checker.check_model(path.read_bytes(), full_check=True))
