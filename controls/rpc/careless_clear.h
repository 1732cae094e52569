// A fault that a server and a harness can share: a clear with a high value writes one byte too many.
#pragma once
#include "ggml-backend-impl.h"
#include <string.h>

static void planted_clear(ggml_backend_buffer_t buffer, uint8_t value) {
    memset(buffer->context, value, buffer->size + (value >= 0x80));
}

static void plant_careless_clear() {
    static auto allocate = ggml_backend_cpu_buffer_type()->iface.alloc_buffer;
    ggml_backend_cpu_buffer_type()->iface.alloc_buffer = [](ggml_backend_buffer_type_t type, size_t size) {
        ggml_backend_buffer_t buffer = allocate(type, size);
        if (buffer) buffer->iface.clear = planted_clear;
        return buffer;
    };
}
