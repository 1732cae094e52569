// The stock server.
#include "ggml-cpu.h"
#include "serve.h"

int main(int argc, char **argv) {
    return crucible_entry::serve(argc, argv, ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0));
}
