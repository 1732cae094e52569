// Edge coverage from the same inline counters that libFuzzer reads.
#include "protocol.h"
#include <string.h>

enum { MAX_MODULES = 256, BLOCK = 64 };

static struct module {
    uint8_t *counters;
    size_t count, first_edge;
} modules[MAX_MODULES];
static size_t module_count, edge_total;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *stop) {
    size_t count = stop - start;
    bool repeated = module_count && modules[module_count - 1].counters == start;
    if (repeated || module_count == MAX_MODULES || edge_total + count > MAX_EDGES) return;
    modules[module_count++] = (struct module){start, count, edge_total};
    edge_total += count;
}

uint32_t crucible_coverage_reset(void) {
    for (size_t m = 0; m < module_count; m++) memset(modules[m].counters, 0, modules[m].count);
    return edge_total;
}

typedef uint64_t block __attribute__((vector_size(BLOCK), aligned(1), may_alias));
typedef uint8_t block_bytes __attribute__((vector_size(BLOCK), aligned(1), may_alias));

#if defined(__x86_64__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

// Clears the counters in one pass, and lists the blocks in use with their content.
static struct used {
    block counts;
    uint32_t first_edge;
} used[MAX_EDGES / BLOCK + MAX_MODULES];

VECTORIZED size_t crucible_take_blocks(struct module module, size_t taken) {
    size_t at = 0;
    for (; at + BLOCK <= module.count; at += BLOCK) {
        block *counts = (block *)(module.counters + at);
        if (!__builtin_reduce_or(*counts)) continue;
        used[taken++] = (struct used){*counts, module.first_edge + at};
        *counts = (block){0};
    }
    used[taken] = (struct used){{0}, module.first_edge + at};
    memcpy(&used[taken].counts, module.counters + at, module.count - at);
    memset(module.counters + at, 0, module.count - at);
    return taken + 1;
}

VECTORIZED bool crucible_passes_a_ceiling(size_t taken) {
    block_bytes excess = {0};
    for (size_t i = 0; i < taken; i++) {
        block_bytes ceilings = *(block_bytes *)(crucible_shared->ceilings + used[i].first_edge);
        excess |= __builtin_elementwise_sub_sat((block_bytes)used[i].counts, ceilings);
    }
    return __builtin_reduce_or((block)excess);
}

void crucible_coverage_collect(void) {
    struct shared *shared = crucible_shared;
    size_t taken = 0, count = 0;
    for (size_t m = 0; m < module_count; m++) taken = crucible_take_blocks(modules[m], taken);
    // Nearly every input shows nothing new, and then Crucible needs no list.
    if (!shared->trace && !crucible_passes_a_ceiling(taken)) return;
    for (size_t i = 0; i < taken; i++) {
        const uint8_t *hits = (const uint8_t *)&used[i].counts;
        for (uint32_t at = 0; at < BLOCK; at++)
            if (hits[at]) shared->edges[count++] = (used[i].first_edge + at) << 8 | hits[at];
    }
    shared->edge_count = count;
}
