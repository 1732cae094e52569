// The library's own server, behind the arguments of upstream's rpc-server.
#pragma once
#include "ggml-rpc.h"
#include <stdio.h>
#include <string.h>

namespace crucible_entry {

inline int serve(int argc, char **argv, ggml_backend_dev_t device) {
    if (argc != 5 || strcmp(argv[1], "--host") || strcmp(argv[2], "127.0.0.1") || strcmp(argv[3], "--port")) {
        fprintf(stderr, "usage: %s --host 127.0.0.1 --port PORT\n", argv[0]);
        return 2;
    }
    char endpoint[32];
    snprintf(endpoint, sizeof endpoint, "127.0.0.1:%s", argv[4]);
    ggml_backend_rpc_start_server(endpoint, nullptr, 1, 1, &device);
    return 1;
}

} // namespace crucible_entry
