"""Imports a Python entry point once, then hands the process to the fork server in python.c."""

import builtins
import ctypes
import faulthandler
import gc
import importlib.util
import json
import os
import pkgutil
import signal
import sys
import traceback
from pathlib import Path
from types import GeneratorType, ModuleType
from typing import Any

FRAMES = 64

# Reports take a function whose name starts with `crucible_` for the harness's.


def crucible_import(entry: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(entry.stem, entry)
    if spec is None or spec.loader is None:
        sys.exit(f"{entry} is not a Python file")
    module = sys.modules[entry.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def crucible_function(module: ModuleType, name: str) -> Any:
    if not callable(getattr(module, name, None)):
        sys.exit(f"{module.__file__} defines no function {name!r}")
    return getattr(module, name)


def crucible_exception(module: ModuleType, name: str) -> type[BaseException]:
    found = getattr(module, name, getattr(builtins, name, None))
    try:
        found = found or pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as cause:
        sys.exit(f"harness.toml lists {name!r} under rejections: {cause}")
    if not (isinstance(found, type) and issubclass(found, BaseException)):
        sys.exit(f"harness.toml lists {name!r} under rejections: it is no exception")
    return found


def crucible_text(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def crucible_describe(error: BaseException) -> bytes:
    # `traceback` would open source files, while the model's paths are watched.
    return crucible_text(f"{type(error).__name__}: {error}\n")


def crucible_stack(error: BaseException) -> bytes:
    """Where it was raised, in faulthandler's notation."""
    lines = ["Stack (most recent call first):\n"]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))[-FRAMES:]):
        code = frame.f_code
        place = f'  File "{code.co_filename}", line {line} in {code.co_name}'
        lines.append(" ".join(place.splitlines()) + "\n")
    return crucible_text("".join(lines))


def crucible_serve(module: ModuleType, settings: dict[str, Any]) -> None:
    load = crucible_function(module, settings["function"])
    declared = tuple(crucible_exception(module, it) for it in settings["rejections"])
    takes_path = settings["argument"] == "path"
    model = os.environ["CRUCIBLE_MODEL"]
    # PyDLL keeps the interpreter's lock, so no other Python thread runs at a fork.
    runtime = ctypes.PyDLL("libcrucible_runtime.so")

    def crucible_run(data: int, size: int) -> None:
        try:
            result = load(model if takes_path else ctypes.string_at(data, size))
            for stage in result if isinstance(result, GeneratorType) else [result]:
                runtime.crucible_runtime_accept()
                if isinstance(stage, str):
                    runtime.crucible_runtime_structure(crucible_text(stage))
        except declared as error:
            runtime.crucible_python_reject(crucible_describe(error))
        except BaseException as error:  # noqa: BLE001
            kind = crucible_text(f"python-exception {type(error).__name__}")
            runtime.crucible_python_raised(
                kind, crucible_describe(error), crucible_stack(error)
            )

    stacks, into_stacks = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    faulthandler.register(signal.SIGUSR2, into_stacks, all_threads=False)
    # While fuzzing, descriptor 2 is a pipe that does not block, on which `print` would raise.
    sys.stderr = sys.stdout
    gc.freeze()
    runtime.crucible_python_serve(
        ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)(crucible_run),
        ctypes.PYFUNCTYPE(ctypes.c_int)(os.fork),
        takes_path,
        stacks,
    )


def crucible_main() -> None:
    """Takes `[python]` as JSON, and a folder if `seeds` is to be called instead."""
    settings, seeds = json.loads(sys.argv[1]), sys.argv[2:]
    sys.argv[:] = [settings["entry"]]
    sys.path[:] = settings["path"]
    # Programs that the runtime starts as helpers are not under test.
    os.environ.pop("LD_PRELOAD", None)
    module = crucible_import(Path(settings["entry"]))
    if seeds:
        crucible_function(module, "seeds")(*seeds)
    else:
        crucible_serve(module, settings)


if __name__ == "__main__":
    crucible_main()
