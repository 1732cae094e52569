// What both of MLX's instrumented entry points do with a loaded array.
#pragma once
#include "crucible.h"
#include "mlx/io.h"
#include "mlx/memory.h"

namespace crucible_entry {

constexpr size_t MAX_BYTES = 1 << 20;

// Loading is lazy: the file's data is read when the array is evaluated.
inline void read_data(mlx::core::array loaded) {
    // Otherwise MLX would keep freed buffers, and ASan would not know of it.
    static const size_t previous_limit = mlx::core::set_cache_limit(0);
    // An array in Fortran order is the transpose of the stored one, and this build has no kernels.
    mlx::core::array stored = loaded.inputs().empty() ? loaded : loaded.inputs()[0];
    if (stored.nbytes() <= MAX_BYTES) stored.eval();
}

} // namespace crucible_entry
