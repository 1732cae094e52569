// A sequence in the binary form that crates/rpc/src/script.rs writes. It names no command or field.
#pragma once
#include <stdint.h>
#include <string.h>

// No edge of the entry points is counted, so that the harnesses compare on the library's alone.
#define UNCOUNTED __attribute__((no_sanitize("coverage")))

namespace crucible_entry {

enum { CLIENTS = 4, MAX_STEPS = 4096 };

struct __attribute__((packed)) Header {
    uint8_t client, closes, command, keep, keep_at;
    uint16_t links;
    uint32_t size;
};

// The handle is added to the eight bytes at `offset`.
struct __attribute__((packed)) Link {
    uint32_t offset;
    uint8_t handle;
};

struct Step : Header {
    const Link *link;
    const uint8_t *body;
    int index, connection;
};

// Reads up to the first damaged step, and gives the count.
UNCOUNTED inline int read_steps(const uint8_t *data, size_t size, Step *steps) {
    if (size < 8 || memcmp(data, "RPCSEQ1\n", 8)) return 0;
    int count = 0, connections = 0, open[CLIENTS] = {};
    for (size_t at = 8; count < MAX_STEPS && size - at >= sizeof(Header); count++) {
        Step &step = steps[count];
        memcpy(static_cast<Header *>(&step), data + at, sizeof(Header));
        at += sizeof(Header);
        size_t links = step.links * sizeof(Link);
        if (step.client >= CLIENTS || step.closes > 1 || (step.closes && step.command)) break;
        if (size - at < links + step.size) break;
        step.link = reinterpret_cast<const Link *>(data + at);
        for (int i = 0; i < step.links; i++)
            if (step.link[i].offset + uint64_t{8} > step.size) return count;
        step.body = data + at + links;
        at += links + step.size;
        step.index = count;
        step.connection = open[step.client] ? open[step.client] : ++connections;
        open[step.client] = step.closes ? 0 : step.connection;
    }
    return count;
}

} // namespace crucible_entry
