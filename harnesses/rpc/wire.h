// Runs the library's own accept loop and transport, with steps in the place of the kernel's sockets.
#pragma once
#include "crucible.h"
#include "ggml-backend-impl.h"
#include "ggml-cpu.h"
#include "ggml-rpc.h"
#include "script.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

namespace crucible_entry {

// No file has this number, so the server's `close` does nothing.
enum { SOCKET = 1 << 30, LENGTH = 8 };
constexpr size_t LARGEST_BUFFER = 16 << 20;

// The steps that one accept loop gets.
struct Lane {
    const Step **next, **end, *step;
    int connection;
    uint8_t *request, reply[LENGTH + 255 + 8];
    size_t request_size, request_read, reply_size;
    bool holds_turn, answered, read_all;
    ggml_backend_t backend;
};

static thread_local Lane *lane;
static uint64_t handles[256];

// With several lanes, requests arrive in the order of the sequence. `steps` is 0 with only one.
static struct {
    int now, steps;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t passed = PTHREAD_COND_INITIALIZER;
} turn;

UNCOUNTED static void await_turn(int index) {
    if (!turn.steps) return;
    pthread_mutex_lock(&turn.mutex);
    while (turn.now < index) pthread_cond_wait(&turn.passed, &turn.mutex);
    pthread_mutex_unlock(&turn.mutex);
    lane->holds_turn = true;
}

UNCOUNTED static void pass_turn() {
    if (!lane->holds_turn) return;
    lane->holds_turn = false;
    pthread_mutex_lock(&turn.mutex);
    turn.now++;
    pthread_cond_broadcast(&turn.passed);
    pthread_mutex_unlock(&turn.mutex);
}

UNCOUNTED static bool take_step() {
    pass_turn();
    if (lane->next == lane->end || (*lane->next)->connection != lane->connection) return false;
    lane->step = *lane->next++;
    await_turn(lane->step->index);
    return true;
}

UNCOUNTED static void load_request(const Step &step) {
    uint64_t size = step.size;
    size_t head = step.closes ? 0 : 1 + LENGTH;
    free(lane->request);
    uint8_t *request = lane->request = static_cast<uint8_t *>(malloc(1 + LENGTH + size));
    request[0] = step.command;
    memcpy(request + 1, &size, LENGTH);
    memcpy(request + head, step.body, size);
    for (int i = 0; i < step.links; i++) {
        uint64_t value;
        memcpy(&value, request + head + step.link[i].offset, 8);
        value += handles[step.link[i].handle];
        memcpy(request + head + step.link[i].offset, &value, 8);
    }
    lane->request_size = head + size;
    lane->request_read = lane->reply_size = 0;
    // The next client waits only for an answer that it may need.
    if (!step.keep) pass_turn();
}

UNCOUNTED static int next_connection(int, sockaddr *, socklen_t *) {
    while (take_step()) {}
    if (lane->next == lane->end) return -1;
    lane->connection = (*lane->next)->connection;
    lane->request_read = lane->request_size;
    return SOCKET;
}

UNCOUNTED static ssize_t give_bytes(int, void *into, size_t size, int) {
    while (lane->request_read == lane->request_size) {
        if (!take_step()) {
            lane->read_all = lane->next == lane->end;
            if (!lane->step->closes) await_turn(turn.steps);
            return 0;
        }
        load_request(*lane->step);
    }
    size_t left = lane->request_size - lane->request_read;
    if (size > left) size = left;
    memcpy(into, lane->request + lane->request_read, size);
    lane->request_read += size;
    return size;
}

UNCOUNTED static ssize_t take_bytes(int, const void *from, size_t size, int) {
    // Every byte is read, so that ASan judges the whole range as it does for a socket.
    static thread_local uint8_t chunk[4096];
    if (size > sizeof chunk) size = sizeof chunk;
    memcpy(chunk, from, size);
    size_t room = sizeof lane->reply - lane->reply_size, kept = size < room ? size : room;
    memcpy(lane->reply + lane->reply_size, chunk, kept);
    lane->reply_size += kept;
    const Step &step = *lane->step;
    if (step.keep && !step.closes && lane->reply_size >= size_t{LENGTH} + step.keep_at + 8)
        memcpy(&handles[step.keep], lane->reply + LENGTH + step.keep_at, 8);
    lane->answered = true;
    return size;
}

static ggml_backend_device device;

// The server never frees its backend, so the lane notes it.
UNCOUNTED static ggml_backend_t start_backend(ggml_backend_dev_t, const char *) {
    return lane->backend = ggml_backend_cpu_init();
}

static ggml_backend_buffer_t (*stock_allocate)(ggml_backend_buffer_type_t, size_t);

// A client may ask for a buffer of any size, so this device is a small one that runs out.
UNCOUNTED static ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t type, size_t size) {
    return size <= LARGEST_BUFFER ? stock_allocate(type, size) : nullptr;
}

UNCOUNTED static void *serve_lane(void *own) {
    lane = static_cast<Lane *>(own);
    ggml_backend_dev_t devices[] = {&device};
    ggml_backend_rpc_start_server("127.0.0.1:1", nullptr, 1, 1, devices);
    ggml_backend_free(lane->backend);
    free(lane->request);
    return nullptr;
}

// The first stage is any answer. The second is a server that never hung up on the last client.
UNCOUNTED static void accept_stages(const Lane &served) {
    if (served.answered) crucible_accept();
    if (served.answered && served.read_all) crucible_accept();
}

UNCOUNTED static void log_in_replays(ggml_log_level, const char *text, void *) {
    if (crucible_replaying()) fputs(text, stderr);
}

} // namespace crucible_entry

// Tail calls leave no frame that could pass for the target's.
extern "C" {
UNCOUNTED int socket(int, int, int) noexcept { return crucible_entry::SOCKET; }
UNCOUNTED int setsockopt(int, int, int, const void *, socklen_t) noexcept { return 0; }
UNCOUNTED int bind(int, const sockaddr *, socklen_t) noexcept { return 0; }
UNCOUNTED int listen(int, int) noexcept { return 0; }
UNCOUNTED int accept(int fd, sockaddr *peer, socklen_t *size) {
    [[clang::musttail]] return crucible_entry::next_connection(fd, peer, size);
}
UNCOUNTED ssize_t recv(int fd, void *into, size_t size, int flags) {
    [[clang::musttail]] return crucible_entry::give_bytes(fd, into, size, flags);
}
UNCOUNTED ssize_t send(int fd, const void *from, size_t size, int flags) {
    [[clang::musttail]] return crucible_entry::take_bytes(fd, from, size, flags);
}

UNCOUNTED int LLVMFuzzerInitialize(int *, char ***) {
    using namespace crucible_entry;
    device = *ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0);
    device.iface.init_backend = start_backend;
    stock_allocate = ggml_backend_cpu_buffer_type()->iface.alloc_buffer;
    ggml_backend_cpu_buffer_type()->iface.alloc_buffer = allocate;
    ggml_log_set(log_in_replays, nullptr);
    // The server prints a banner for each input.
    return !freopen("/dev/null", "w", stdout);
}
}
