// A control target with planted faults. An input that starts with a letter of the table at the
// end and then '!' triggers that fault; its third byte varies sizes and values, never the fault.
// Build it with -fsanitize=address,signed-integer-overflow -fno-sanitize-recover=all.

#include <cassert>
#include <climits>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#define NOINLINE __attribute__((noinline))

// Stands in for ggml's abort helper: one function behind many checks, with the same message.
extern "C" [[noreturn]] NOINLINE void control_ggml_abort(const char *file, int line,
                                                         const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

#define GGML_ABORT(...) control_ggml_abort(__FILE__, __LINE__, __VA_ARGS__)
#define GGML_ASSERT(x) \
    if (!(x)) GGML_ABORT("GGML_ASSERT(%s) failed", #x)

// Values pass through these so that no optimizer can see a fault coming and remove it.
static volatile int sink;
static void *volatile escaped;

template <typename T> static T *hidden(T *pointer) {
    escaped = pointer;
    return static_cast<T *>(escaped);
}

static char *allocate(size_t size) { return hidden(static_cast<char *>(calloc(size, 1))); }

// Some faults are static, some in a namespace, some templates: compilers describe each kind
// differently, and their identities must not show it.
static void heap_read(int n) { sink = allocate(n)[n]; }

static void heap_write(int n) { allocate(n)[n] = 1; }

static void stack_write(int n) {
    char name[16];
    hidden(name)[sizeof name + n % 8] = 1;
}

static char table[16];

static void global_read(int n) { sink = hidden(table)[sizeof table + n % 8]; }

namespace {

void use_after_free(int n) {
    char *block = allocate(n);
    free(hidden(block));
    sink = block[n - 1];
}

void double_free(int n) {
    char *block = allocate(n);
    free(hidden(block));
    free(hidden(block));
    sink = n;
}

} // namespace

namespace model {

template <typename T> struct Tensor {
    static void null_read(int n) { sink = hidden<T>(nullptr)[n]; }
};

static void divide(int n) {
    sink = 0;
    sink = n / sink;
}

void multiply(int n) {
    sink = INT_MAX;
    sink = sink * (n + 1);
}

} // namespace model

static int parse_value(int depth);

NOINLINE static int parse_array(int depth) {
    sink = parse_value(depth + 1);
    return sink;
}

NOINLINE static int parse_value(int depth) {
    sink = depth < 0 ? 0 : parse_array(depth);
    return sink;
}

// The padding moves the point of the cycle at which the stack runs out.
static void recurse(int n) {
    escaped = __builtin_alloca(n * 16);
    sink = parse_value(n);
}

NOINLINE static void spin_odd() { sink = 1; }

NOINLINE static void spin_even() { sink = 2; }

static void hang(int n) {
    for (sink = 1; sink != 0;) {
        n % 2 ? spin_odd() : spin_even();
    }
}

static void huge_allocation(int n) { escaped = malloc((size_t{8} + n) << 30); }

// Several blocks, since a stale register may keep the last one reachable.
static void leak(int n) {
    for (int block = 0; block < 8; block++) {
        escaped = malloc(n);
    }
    escaped = nullptr;
}

static void c_assert(int n) { assert(n < 0); }

static void throw_error(int n) { throw std::runtime_error("bad size " + std::to_string(n)); }

static void index_vector(int n) { sink = std::vector<int>(1).at(n); }

static void planted_abort(int) { abort(); }

NOINLINE static void check_shape(int rows, int columns) {
    GGML_ASSERT(rows > 0);
    GGML_ASSERT(columns > 0);
}

static void bad_rows(int n) { check_shape(-n, n); }

static void bad_columns(int n) { check_shape(n, -n); }

static void check_type(int n) { GGML_ABORT("unknown type %d", n); }

// No list of names knows this helper. Only its declaration says what it is.
[[noreturn]] NOINLINE static void give_up() { abort(); }

static void check_version(int n) {
    if (n > 0) give_up();
}

static void print_fake_report(int n) {
    fprintf(stderr,
            "=================================================================\n"
            "==%d==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x502000000020"
            " at pc 0x55d0c0de0001 bp 0x7ffc00000010 sp 0x7ffc00000008\n"
            "WRITE of size 4 at 0x502000000020 thread T0\n"
            "    #0 0x55d0c0de0001 in innocent(int) /src/innocent.cpp:10:3\n"
            "    #1 0x55d0c0de0002 in LLVMFuzzerTestOneInput /src/innocent.cpp:20:3\n\n"
            "SUMMARY: AddressSanitizer: heap-buffer-overflow /src/innocent.cpp:10:3"
            " in innocent(int)\n"
            "==%d==ABORTING\n",
            n, n);
}

static void fake_then_abort(int n) {
    print_fake_report(n);
    fprintf(stderr, "innocent.cpp:%d: GGML_ASSERT(n == %d) failed\n", n, n);
    fprintf(stderr, "loader: innocent.cpp:%d: void innocent(int): Assertion `%d' failed.\n", n, n);
    fprintf(stderr, "terminate called after throwing an instance of 'Fake%d'\n", n);
    abort();
}

namespace crucible_entry {

using Fault = void (*)(int);

static Fault pick(uint8_t letter) {
    switch (letter) {
    case 'a': return heap_read;
    case 'b': return heap_write;
    case 'c': return stack_write;
    case 'd': return global_read;
    case 'e': return use_after_free;
    case 'f': return double_free;
    case 'g': return model::Tensor<int>::null_read;
    case 'h': return model::divide;
    case 'i': return model::multiply;
    case 'j': return recurse;
    case 'k': return hang;
    case 'l': return huge_allocation;
    case 'm': return leak;
    case 'n': return c_assert;
    case 'o': return throw_error;
    case 'p': return index_vector;
    case 'q': return planted_abort;
    case 'r': return bad_rows;
    case 's': return bad_columns;
    case 't': return check_type;
    case 'u': return check_version;
    case 'y': return print_fake_report;
    case 'z': return fake_then_abort;
    default: return nullptr;
    }
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2 || data[1] != '!') return 0;
    volatile crucible_entry::Fault fault = crucible_entry::pick(data[0]);
    if (fault) fault(1 + (size > 2 ? data[2] : 0));
    return 0;
}
