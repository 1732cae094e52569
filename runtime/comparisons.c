// The operands that a traced execution compares. Repeats are left out, and strings are kept
// whole: a loader sends every one of its long keys through the same call of strcmp.
#include "protocol.h"
#include <string.h>

enum kind { VARIABLES, CONSTANT, BYTES };
enum { SEEN_SLOTS = 1 << 17, SITE_SLOTS = 1 << 16, PAIRS_PER_SITE = 8, MAX_OPERAND = 128, LONGEST_WORD = 12, PAGE = 4096 };

static bool tracing;
static uint32_t seen[SEEN_SLOTS];
static uint8_t pairs_at_site[SITE_SLOTS];

void crucible_comparisons_start(void) {
    memset(seen, 0, sizeof seen);
    memset(pairs_at_site, 0, sizeof pairs_at_site);
    tracing = true;
}

void crucible_comparisons_stop(void) {
    tracing = false;
}

static uint64_t crucible_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static bool crucible_first_time(uint64_t hash) {
    uint32_t *slot = &seen[hash % SEEN_SLOTS], mark = hash >> 32 | 1;
    if (*slot == mark) return false;
    *slot = mark;
    return true;
}

static inline void crucible_write(uint8_t *record, enum kind kind, uint8_t width, uint32_t site, const void *left,
                                  size_t left_length, const void *right, size_t right_length) {
    memcpy(record, (uint8_t[]){kind, width, left_length, right_length}, 4);
    memcpy(record + 4, &site, 4);
    memcpy(record + 8, left, left_length);
    memcpy(record + 8 + left_length, right, right_length);
}

static inline void crucible_log(enum kind kind, uint8_t width, uint32_t site, const void *left, size_t left_length,
                                const void *right, size_t right_length) {
    struct shared *shared = crucible_shared;
    size_t used = shared->comparison_bytes, length = 8 + left_length + right_length;
    if (used + length > sizeof shared->comparisons) return;
    crucible_write(shared->comparisons + used, kind, width, site, left, left_length, right, right_length);
    shared->comparison_bytes = used + length;
}

__attribute__((noinline)) static void crucible_integers(enum kind kind, uint8_t width, void *caller, uint64_t left,
                                                        uint64_t right) {
    struct shared *shared = crucible_shared;
    uint64_t site = crucible_mix(0, (uintptr_t)caller);
    crucible_write(shared->recent[shared->recent_count++ % RECENT], kind, width, site, &left, 8, &right, 8);
    // A site that has used up its pairs still says, once, that its operands were equal.
    uint8_t *pairs = &pairs_at_site[site % SITE_SLOTS];
    if (left != right && *pairs >= PAIRS_PER_SITE) return;
    if (!crucible_first_time(left == right ? site : crucible_mix(crucible_mix(site, left), right))) return;
    *pairs += left != right;
    crucible_log(kind, width, site, &left, 8, &right, 8);
}

#define HOOK(name, type, kind)                                                                          \
    void __sanitizer_cov_trace_##name(type left, type right) {                                          \
        if (__builtin_expect(tracing, 0))                                                               \
            crucible_integers(kind, sizeof(type), __builtin_return_address(0), left, right);            \
    }
HOOK(cmp1, uint8_t, VARIABLES)
HOOK(cmp2, uint16_t, VARIABLES)
HOOK(cmp4, uint32_t, VARIABLES)
HOOK(cmp8, uint64_t, VARIABLES)
HOOK(const_cmp1, uint8_t, CONSTANT)
HOOK(const_cmp2, uint16_t, CONSTANT)
HOOK(const_cmp4, uint32_t, CONSTANT)
HOOK(const_cmp8, uint64_t, CONSTANT)

// `cases` holds their number, their width in bits, and then the values.
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    if (__builtin_expect(!tracing, 1)) return;
    char *caller = __builtin_return_address(0);
    if (!crucible_first_time(crucible_mix((uintptr_t)caller, value))) return;
    for (uint64_t i = 0; i < cases[0]; i++)
        crucible_integers(CONSTANT, cases[1] / 8, caller + (i << 32), cases[2 + i], value);
}

static uint64_t crucible_hash(uint64_t hash, const uint8_t *bytes, size_t length) {
    uint64_t word = length;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        hash = crucible_mix(hash, word);
        memcpy(&word, bytes, sizeof word);
    }
    hash = crucible_mix(hash, word);
    for (word = 1; length; length--) word = word << 8 | bytes[length - 1];
    return crucible_mix(hash, word);
}

// An operand may reach past what was compared, and ASan's memcpy would lay that to the target.
static const uint8_t *crucible_unchecked_copy(uint8_t *copy, const volatile uint8_t *operand, size_t length) {
    for (size_t at = 0; at < length; at++) copy[at] = operand[at];
    return copy;
}

// Each site meets a name once for every name that the input has. A few of those pairs tell as much
// as all of them, so an unequal pair is logged only if one of its operands is new.
static void crucible_bytes(void *caller, const uint8_t *left, size_t left_length, const uint8_t *right,
                           size_t right_length) {
    uint64_t site = crucible_mix(0, (uintptr_t)caller);
    uint64_t first = crucible_hash(0, left, left_length), second = crucible_hash(0, right, right_length);
    bool is_name = left_length > LONGEST_WORD && right_length > LONGEST_WORD && first != second;
    bool is_new = is_name ? crucible_first_time(first ^ site) | crucible_first_time(~second ^ site)
                          : crucible_first_time(crucible_mix(crucible_mix(1, first), second));
    if (!is_new) return;
    uint8_t copies[2][MAX_OPERAND];
    crucible_log(BYTES, 0, site, crucible_unchecked_copy(copies[0], left, left_length), left_length,
                 crucible_unchecked_copy(copies[1], right, right_length), right_length);
}

static size_t crucible_text_length(const void *text, size_t most) {
    size_t length = 0;
    while (length < most && length < MAX_OPERAND && ((const volatile char *)text)[length]) length++;
    return length;
}

// C++ strings are compared over the length of the shorter one. This finds the end of the longer one
// if it is text, without leaving the last page that the comparison itself read.
static size_t crucible_whole_length(const uint8_t *operand, size_t compared) {
    if (compared >= MAX_OPERAND) return MAX_OPERAND;
    uintptr_t page_end = ((uintptr_t)operand + compared - 1) / PAGE * PAGE + PAGE;
    for (size_t at = 0; at < MAX_OPERAND && (uintptr_t)operand + at < page_end; at++) {
        if (operand[at] == 0 && at >= compared) return at;
        if (operand[at] < ' ') break;
    }
    return compared;
}

void __sanitizer_weak_hook_memcmp(void *caller, const void *left, const void *right, size_t length, int result) {
    (void)result;
    if (tracing && length)
        crucible_bytes(caller, left, crucible_whole_length(left, length), right, crucible_whole_length(right, length));
}

void __sanitizer_weak_hook_strncmp(void *caller, const char *left, const char *right, size_t length, int result) {
    (void)result;
    if (tracing)
        crucible_bytes(caller, (const void *)left, crucible_text_length(left, length), (const void *)right,
                       crucible_text_length(right, length));
}

void __sanitizer_weak_hook_strcmp(void *caller, const char *left, const char *right, int result) {
    __sanitizer_weak_hook_strncmp(caller, left, right, MAX_OPERAND, result);
}

__attribute__((alias("__sanitizer_weak_hook_strncmp"))) void
__sanitizer_weak_hook_strncasecmp(void *, const char *, const char *, size_t, int);
__attribute__((alias("__sanitizer_weak_hook_strcmp"))) void
__sanitizer_weak_hook_strcasecmp(void *, const char *, const char *, int);

void __sanitizer_weak_hook_strstr(void *caller, const char *text, const char *wanted, char *result) {
    __sanitizer_weak_hook_strcmp(caller, text, wanted, !result);
}
