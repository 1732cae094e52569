"""Files that NumPy and safetensors write, for the tests that damage or rename them."""

import io
import zipfile

import ml_dtypes
import numpy as np
import safetensors.numpy

a, b = np.arange(6, dtype="f4").reshape(2, 3), np.arange(3)
np.save("plain.npy", a)
np.savez("stored.npz", a=a, b=b)
np.savez_compressed("deflated.npz", b=b, a=a)
np.savez("empty.npz")
safetensors.numpy.save_file({"a": a, "b": b}, "same.safetensors")
safetensors.numpy.save_file({"<i>\x1b[2J": a + 1, "b": b}, "renamed.safetensors")
safetensors.numpy.save_file({"a": a.astype("c8")}, "complex.safetensors")

for name, dtype in {
    "complex": "c8",
    "bytes": "S3",
    "text": "U3",
    "time": "m8[s]",
    "long": "g",
    "object": "O",
    "record": [("x", "f4")],
    "bfloat16": ml_dtypes.bfloat16,
}.items():
    np.save(f"unsupported/{name}.npy", np.zeros(2, dtype))


class Pipe(io.BytesIO):
    """Without seeking, each member gets a data descriptor."""

    def seek(self, *_):
        raise OSError


with open("streamed.npz", "wb") as file:
    np.savez_compressed(pipe := Pipe(), a=a, b=b)
    file.write(pipe.getvalue())

with zipfile.ZipFile("twice.npz", "w") as archive:
    archive.write("plain.npy", "a.npy")
    archive.write("plain.npy", "a")

np.savez_compressed("zeros.npz", a=np.zeros(1 << 17))
