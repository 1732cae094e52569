// The least that makes a server of any version's RPC library: host buffers, and nothing to compute.
#include "../../harnesses/rpc/serve.h"
#include "ggml-backend-impl.h"

int main(int argc, char **argv) {
    static ggml_backend_device device;
    static ggml_backend backend;
    backend.device = &device;
    device.iface.get_name = device.iface.get_description = [](ggml_backend_dev_t) { return "bare"; };
    device.iface.get_memory = [](ggml_backend_dev_t, size_t *free, size_t *total) { *free = *total = 1 << 30; };
    device.iface.init_backend = [](ggml_backend_dev_t, const char *) { return &backend; };
    device.iface.get_buffer_type = [](ggml_backend_dev_t) { return ggml_backend_cpu_buffer_type(); };
    return crucible_entry::serve(argc, argv, &device);
}
