// The control of the allocation-reuse check: the stock server, with buffers zeroed on allocation.
#include "ggml-backend-impl.h"
#include "ggml-cpu.h"
#include "serve.h"

int main(int argc, char **argv) {
    static auto allocate = ggml_backend_cpu_buffer_type()->iface.alloc_buffer;
    ggml_backend_cpu_buffer_type()->iface.alloc_buffer = [](ggml_backend_buffer_type_t type, size_t size) {
        ggml_backend_buffer_t buffer = allocate(type, size);
        if (buffer) ggml_backend_buffer_clear(buffer, 0);
        return buffer;
    };
    return crucible_entry::serve(argc, argv, ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0));
}
