// Gives each client an accept loop and a thread of its own, which the stock server does not. The
// loops share the process, its heap and ggml's global state.
#include "wire.h"

extern "C" UNCOUNTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    static Step steps[MAX_STEPS];
    static const Step *order[CLIENTS][MAX_STEPS];
    turn.now = 0;
    turn.steps = read_steps(data, size, steps);
    memset(handles, 0, sizeof handles);
    Lane lanes[CLIENTS] = {};
    pthread_t threads[CLIENTS];
    for (int client = 0; client < CLIENTS; client++) lanes[client].next = lanes[client].end = order[client];
    for (int i = 0; i < turn.steps; i++) *lanes[steps[i].client].end++ = &steps[i];
    int started = 0;
    for (Lane &each : lanes)
        if (each.next != each.end && pthread_create(&threads[started++], nullptr, serve_lane, &each)) abort();
    while (started) pthread_join(threads[--started], nullptr);
    Lane all{};
    for (Lane &each : lanes) all.answered |= each.answered, all.read_all |= each.read_all;
    accept_stages(all);
    return 0;
}
