// The stock library behind a buffer type and a `recv` of ours. The program's file name picks the
// fault. Under any other name it is sound, and zeroes each buffer.
#include "../../harnesses/rpc/serve.h"
#include "careless_clear.h"
#include "ggml-cpu.h"
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// As the pinned version numbers them.
enum : uint8_t { GET_ALIGNMENT = 1, GET_BASE = 3, FREE_BUFFER = 4, GET_TENSOR = 8, HELLO = 14 };

static const char *name;
static ggml_backend_buffer_t live[64];
static ggml_backend_buffer_i stock;
static bool greeted, closing;
static volatile size_t sink;

static bool is(const char *fault) {
    return strstr(name, fault);
}

static ggml_backend_buffer_t *find(ggml_backend_buffer_t buffer) {
    for (auto &entry : live)
        if (entry == buffer) return &entry;
    return nullptr;
}

static void release(ggml_backend_buffer_t buffer) {
    if (auto entry = find(buffer)) *entry = nullptr;
    if (!is("pools-memory")) stock.free_buffer(buffer);
}

static void planted_read(ggml_backend_buffer_t buffer, const ggml_tensor *tensor, void *into, size_t offset, size_t size) {
    stock.get_tensor(buffer, tensor, into, offset, size);
    if (size) static_cast<uint8_t *>(into)[size - 1] ^= 1;
}

static ggml_backend_buffer_t (*stock_allocate)(ggml_backend_buffer_type_t, size_t);

static ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t type, size_t size) {
    ggml_backend_buffer_t buffer = stock_allocate(type, size);
    if (!buffer) return nullptr;
    ggml_backend_buffer_clear(buffer, 0);
    stock = buffer->iface;
    buffer->iface.free_buffer = release;
    if (is("corrupts-data")) buffer->iface.get_tensor = planted_read;
    alignas(64) static uint8_t pool[1 << 16];
    if (is("pools-memory") && size <= sizeof pool) buffer->context = pool;
    if (auto entry = find(nullptr)) *entry = buffer;
    return buffer;
}

struct __attribute__((packed)) Request {
    uint8_t command;
    uint64_t size;
    ggml_backend_buffer_t handle;
};

static void peek(int fd, Request &request, size_t size) {
    recvfrom(fd, &request, size, MSG_PEEK | MSG_WAITALL, nullptr, nullptr);
}

// Drops the request, and sends a length and eight bytes.
static void answer(int fd, const Request &request, uint64_t length) {
    char byte;
    for (uint64_t left = 9 + request.size; left && read(fd, &byte, 1) == 1;) left--;
    uint64_t reply[] = {length, 64};
    send(fd, reply, sizeof reply, MSG_NOSIGNAL);
}

__attribute__((noinline)) static void planted_look_before_checking(ggml_backend_buffer_t handle) {
    sink = handle->size;
}

// Says whether the request is dealt with.
static bool intercept(int fd) {
    Request request{HELLO};
    peek(fd, request, 9);
    bool has_handle = (request.command == GET_BASE || request.command == FREE_BUFFER) && request.size == 8;
    if (has_handle) peek(fd, request, sizeof request);
    bool bad_handle = has_handle && request.handle && !find(request.handle);
    greeted |= request.command == HELLO;

    if (bad_handle && is("trusts-handles")) planted_look_before_checking(request.handle);
    if ((bad_handle && request.command == GET_BASE && is("answers-any-handle")) ||
        (!greeted && request.command == GET_ALIGNMENT && is("skips-handshake"))) {
        answer(fd, request, 8);
        return true;
    }
    if (is("at-bad-handle") ? bad_handle : is("at-hello") || request.command == GET_TENSOR) {
        while (is("hangs")) pause();
        while (is("hoards")) sink = reinterpret_cast<size_t>(memset(malloc(1 << 24), 1, 1 << 24));
        if (is("closes")) closing = true;
        if (is("exits")) _exit(0);
        if (is("huge-length")) answer(fd, request, uint64_t{1} << 60);
    }
    return false;
}

// The server reads a command's number by itself.
extern "C" ssize_t recv(int fd, void *into, size_t size, int flags) {
    while (size == 1 && intercept(fd)) {}
    return closing ? 0 : recvfrom(fd, into, size, flags, nullptr, nullptr);
}

extern "C" int accept(int fd, sockaddr *peer, socklen_t *size) {
    greeted = closing = false;
    if (!is("serves-together")) return accept4(fd, peer, size, 0);
    static bool is_child;
    if (is_child) _exit(0);
    for (;;) {
        int client = accept4(fd, peer, size, 0);
        if ((is_child = fork() == 0)) return client;
        close(client);
    }
}

int main(int argc, char **argv) {
    name = basename(argv[0]);
    while (is("never-listens")) pause();
    stock_allocate = ggml_backend_cpu_buffer_type()->iface.alloc_buffer;
    ggml_backend_cpu_buffer_type()->iface.alloc_buffer = allocate;
    if (is("careless-clear")) plant_careless_clear();
    return crucible_entry::serve(argc, argv, ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0));
}
