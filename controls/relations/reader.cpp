// A control for fuzzers: a reader of GGUF v3 models whose container parsing is sound, and whose
// model loading has 18 planted faults. Each lies in a function named fault_..., and needs fields
// that are acceptable one by one and disagree with each other.
//
// Results are only comparable while this file stays as it is.
#include "crucible.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#define PLANTED __attribute__((noinline))
#define REQUIRE(condition, complaint)                         \
    do {                                                      \
        if (!(condition)) {                                   \
            crucible_message(std::string(complaint).c_str()); \
            return false;                                     \
        }                                                     \
    } while (0)
#define TRY(step)                  \
    do {                           \
        if (!(step)) return false; \
    } while (0)

// Keeps the optimizer from dropping work whose result a real loader would go on to use.
static void use(const void *result) { __asm__ volatile("" : : "r"(result) : "memory"); }

// ---- The container ----

enum Kind : uint32_t { U8, I8, U16, I16, U32, I32, F32, BOOL, STRING, ARRAY, U64, I64, F64, KINDS };
static const size_t KIND_BYTES[KINDS] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

struct Block {
    uint32_t elements, bytes;
};
enum : uint32_t { TYPE_F32 = 0, TYPE_F16 = 1 };
static const std::map<uint32_t, Block> BLOCKS = {
    {0, {1, 4}},      {1, {1, 2}},      {2, {32, 18}},    {3, {32, 20}},    {6, {32, 22}},
    {7, {32, 24}},    {8, {32, 34}},    {10, {256, 84}},  {11, {256, 110}}, {12, {256, 144}},
    {13, {256, 176}}, {14, {256, 210}}, {30, {1, 2}},
};

struct Value {
    uint32_t kind = 0;
    bool is_array = false;
    uint64_t count = 1;
    const uint8_t *numbers = nullptr;
    std::vector<std::string_view> strings;

    template <class T> std::vector<T> copy() const {
        std::vector<T> items(count);
        if (count) memcpy(items.data(), numbers, count * sizeof(T));
        return items;
    }
};

struct Tensor {
    uint64_t shape[4] = {1, 1, 1, 1};
    uint32_t type = 0;
    Block block = {};
    uint64_t offset = 0, bytes = 0;
    const uint8_t *data = nullptr;

    std::vector<uint8_t> load() const { return {data, data + bytes}; }
};

struct Cursor {
    const uint8_t *at;
    size_t left;

    bool take(uint64_t count, size_t each, const uint8_t *&start) {
        REQUIRE(count <= left / each, "the file ends early");
        start = at;
        at += count * each;
        left -= count * each;
        return true;
    }
    template <class T> bool read(T &number) {
        const uint8_t *start;
        TRY(take(1, sizeof number, start));
        memcpy(&number, start, sizeof number);
        return true;
    }
    bool read(std::string_view &text) {
        uint64_t length;
        const uint8_t *start;
        TRY(read(length) && take(length, 1, start));
        text = {reinterpret_cast<const char *>(start), length};
        return true;
    }
};

enum Presence { OPTIONAL, REQUIRED };

struct File {
    std::map<std::string_view, Value> values;
    std::map<std::string_view, Tensor> tensors;

    const Value *value(const std::string &key) const {
        auto found = values.find(key);
        return found == values.end() ? nullptr : &found->second;
    }
    const Tensor *tensor(const std::string &name) const {
        auto found = tensors.find(name);
        return found == tensors.end() ? nullptr : &found->second;
    }
    bool typed(const std::string &key, Kind kind, bool is_array, Presence presence, const Value *&out) const {
        out = value(key);
        REQUIRE(out || presence == OPTIONAL, "missing key " + key);
        REQUIRE(!out || (out->kind == kind && out->is_array == is_array), "wrong type for key " + key);
        return true;
    }
    bool number(const std::string &key, Presence presence, uint32_t &out) const {
        const Value *found;
        TRY(typed(key, U32, false, presence, found));
        if (found) memcpy(&out, found->numbers, sizeof out);
        return true;
    }
    bool text(const std::string &key, std::string &out) const {
        const Value *found;
        TRY(typed(key, STRING, false, REQUIRED, found));
        out = found->strings[0];
        return true;
    }
    bool shaped(const std::string &name, Presence presence, uint64_t columns, uint64_t rows = 1) const {
        const Tensor *found = tensor(name);
        REQUIRE(found || presence == OPTIONAL, "missing tensor " + name);
        const uint64_t wanted[4] = {columns, rows, 1, 1};
        REQUIRE(!found || std::equal(wanted, wanted + 4, found->shape),
                "tensor " + name + " should have the shape " + std::to_string(columns) + ", " + std::to_string(rows));
        return true;
    }
};

static bool parse_value(Cursor &in, Value &value) {
    TRY(in.read(value.kind));
    value.is_array = value.kind == ARRAY;
    if (value.is_array) TRY(in.read(value.kind) && in.read(value.count));
    REQUIRE(value.kind < KINDS && value.kind != ARRAY, "unknown value type");
    if (value.kind != STRING) return in.take(value.count, KIND_BYTES[value.kind], value.numbers);
    REQUIRE(value.count <= in.left / sizeof(uint64_t), "the file ends early");
    value.strings.resize(value.count);
    for (auto &text : value.strings) TRY(in.read(text));
    return true;
}

static bool parse_tensor(Cursor &in, Tensor &tensor) {
    uint32_t rank;
    TRY(in.read(rank));
    REQUIRE(rank >= 1 && rank <= 4, "a tensor has one to four dimensions");
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < rank; axis++) {
        TRY(in.read(tensor.shape[axis]));
        REQUIRE(tensor.shape[axis] != 0, "a tensor is empty");
        REQUIRE(!__builtin_mul_overflow(elements, tensor.shape[axis], &elements), "a tensor is too large");
    }
    TRY(in.read(tensor.type) && in.read(tensor.offset));
    auto block = BLOCKS.find(tensor.type);
    REQUIRE(block != BLOCKS.end(), "unknown tensor type");
    tensor.block = block->second;
    REQUIRE(tensor.shape[0] % tensor.block.elements == 0, "a row does not hold whole blocks");
    REQUIRE(!__builtin_mul_overflow(elements / tensor.block.elements, tensor.block.bytes, &tensor.bytes),
            "a tensor is too large");
    return true;
}

static bool parse(const uint8_t *data, size_t size, File &file) {
    Cursor in = {data, size};
    uint32_t magic, version;
    uint64_t tensor_count, value_count;
    TRY(in.read(magic) && in.read(version) && in.read(tensor_count) && in.read(value_count));
    REQUIRE(memcmp(&magic, "GGUF", 4) == 0, "not a GGUF file");
    REQUIRE(version == 3, "unsupported version");
    for (uint64_t i = 0; i < value_count; i++) {
        std::string_view key;
        Value value;
        TRY(in.read(key) && parse_value(in, value));
        REQUIRE(!key.empty(), "a key is empty");
        REQUIRE(file.values.emplace(key, std::move(value)).second, "a key occurs twice");
    }
    uint32_t alignment = 32;
    TRY(file.number("general.alignment", OPTIONAL, alignment));
    REQUIRE(alignment && !(alignment & (alignment - 1)), "the alignment is no power of two");
    auto aligned = [&](uint64_t offset) { return (offset + alignment - 1) / alignment * alignment; };

    uint64_t next = 0, end = 0;
    for (uint64_t i = 0; i < tensor_count; i++) {
        std::string_view name;
        Tensor tensor;
        TRY(in.read(name) && parse_tensor(in, tensor));
        REQUIRE(name.size() < 64, "a tensor's name is too long");
        REQUIRE(tensor.offset == next, "the tensors are not contiguous");
        REQUIRE(tensor.offset <= size && tensor.bytes <= size, "a tensor lies outside the file");
        REQUIRE(file.tensors.emplace(name, tensor).second, "a tensor occurs twice");
        end = tensor.offset + tensor.bytes;
        next = aligned(end);
    }
    const uint64_t start = aligned(size - in.left);
    REQUIRE(tensor_count == 0 || start + end <= size, "a tensor lies outside the file");
    for (auto &named : file.tensors) named.second.data = data + start + named.second.offset;
    return true;
}

// ---- Hyperparameters ----

enum : uint32_t { MAX_LAYERS = 512, MAX_WIDTH = 1 << 16, MAX_EXPERTS = 64, MAX_CACHE = 1 << 20 };

struct Sizes {
    uint32_t context = 0, embedding = 0, layers = 0, heads = 0, kv_heads = 0, head_size = 0;
    uint32_t rope = 0, window = 0, window_period = 0, experts = 0, experts_used = 0, vocabulary = 0;
    bool head_size_stated = false;
    std::vector<uint32_t> feed_forward;
};

// Takes for granted that a per-layer array has an item for each layer.
PLANTED void fault_per_layer_widths(Sizes &sizes, const std::vector<uint32_t> &stated) {
    for (uint32_t layer = 0; layer < sizes.layers; layer++) sizes.feed_forward.push_back(stated[layer]);
}

// One bit a layer, from the days when no model had more layers than a word has bits.
PLANTED void fault_window_layer_mask(const Sizes &sizes) {
    uint32_t windowed = 0;
    for (uint32_t layer = 0; layer < sizes.layers; layer++)
        if ((layer + 1) % sizes.window_period != 0) windowed |= 1u << layer;
    use(&windowed);
}

static bool load_sizes(const File &file, Sizes &sizes) {
    std::string architecture;
    TRY(file.text("general.architecture", architecture));
    REQUIRE(architecture == "llama", "unknown architecture");
    auto number = [&](const char *name, Presence presence, uint32_t &out) {
        return file.number(architecture + "." + name, presence, out);
    };
    TRY(number("context_length", REQUIRED, sizes.context) && number("embedding_length", REQUIRED, sizes.embedding));
    TRY(number("block_count", REQUIRED, sizes.layers) && number("attention.head_count", REQUIRED, sizes.heads));
    REQUIRE(sizes.context > 0, "the context is empty");
    REQUIRE(sizes.embedding > 0 && sizes.embedding <= MAX_WIDTH, "the embedding length is out of range");
    REQUIRE(sizes.layers > 0 && sizes.layers <= MAX_LAYERS, "the block count is out of range");
    REQUIRE(sizes.heads > 0 && sizes.heads <= sizes.embedding, "the head count is out of range");

    sizes.kv_heads = sizes.heads;
    sizes.head_size = sizes.embedding / sizes.heads;
    sizes.head_size_stated = file.value(architecture + ".attention.key_length");
    TRY(number("attention.head_count_kv", OPTIONAL, sizes.kv_heads));
    TRY(number("attention.key_length", OPTIONAL, sizes.head_size));
    REQUIRE(sizes.kv_heads > 0 && sizes.kv_heads <= sizes.embedding, "the key head count is out of range");
    REQUIRE(sizes.head_size > 0 && sizes.head_size <= MAX_WIDTH, "the key length is out of range");

    sizes.rope = std::min(sizes.head_size, sizes.embedding);
    TRY(number("rope.dimension_count", OPTIONAL, sizes.rope) && number("vocab_size", OPTIONAL, sizes.vocabulary));
    REQUIRE(sizes.rope <= sizes.embedding, "more rotary dimensions than channels");
    TRY(number("expert_count", OPTIONAL, sizes.experts) && number("expert_used_count", OPTIONAL, sizes.experts_used));
    REQUIRE(sizes.experts <= MAX_EXPERTS && sizes.experts_used <= MAX_EXPERTS, "too many experts");
    TRY(number("attention.sliding_window", OPTIONAL, sizes.window));
    TRY(number("attention.sliding_window_pattern", OPTIONAL, sizes.window_period));
    REQUIRE(sizes.window <= MAX_WIDTH, "the sliding window is too long");
    if (sizes.window && sizes.window_period) fault_window_layer_mask(sizes);

    const Value *widths = file.value(architecture + ".feed_forward_length");
    REQUIRE(widths, "missing key " + architecture + ".feed_forward_length");
    REQUIRE(widths->kind == U32 && widths->count > 0, "wrong type for key " + architecture + ".feed_forward_length");
    if (widths->is_array)
        fault_per_layer_widths(sizes, widths->copy<uint32_t>());
    else
        sizes.feed_forward.assign(sizes.layers, widths->copy<uint32_t>()[0]);
    return true;
}

// ---- The vocabulary ----

enum : int32_t { NORMAL_TOKEN = 1, UNUSED_TOKEN = 5, BYTE_TOKEN = 6 };

struct Token {
    std::string_view text;
    float score = 0;
    int32_t type = NORMAL_TOKEN;
    bool ends_text = false;
};

struct Vocabulary {
    std::vector<Token> tokens;
    std::map<std::string_view, uint32_t> ids;
    uint32_t first = 0;

    Token *find(std::string_view text) {
        auto found = ids.find(text);
        return found == ids.end() ? nullptr : &tokens[found->second];
    }
};

// Counts by the tokens, and reads the scores.
PLANTED void fault_token_scores(Vocabulary &vocabulary, const std::vector<float> &scores) {
    for (size_t id = 0; id < vocabulary.tokens.size(); id++) vocabulary.tokens[id].score = scores[id];
}

// Counts by the types, and writes the tokens.
PLANTED void fault_token_types(Vocabulary &vocabulary, const std::vector<int32_t> &types) {
    std::vector<int32_t> by_id(vocabulary.tokens.size(), NORMAL_TOKEN);
    for (size_t id = 0; id < types.size(); id++) by_id[id] = std::clamp(types[id], 0, +BYTE_TOKEN);
    for (size_t id = 0; id < by_id.size(); id++) vocabulary.tokens[id].type = by_id[id];
}

// The range check lets the id just past the last token through.
PLANTED bool fault_end_token(Vocabulary &vocabulary, uint32_t id) {
    REQUIRE(id <= vocabulary.tokens.size(), "the end token is out of range");
    std::vector<uint8_t> stops(vocabulary.tokens.size());
    stops[id] = 1;
    for (size_t at = 0; at < stops.size(); at++) vocabulary.tokens[at].ends_text = stops[at];
    return true;
}

// Believes that a token of the byte type is spelt <0xNN>.
PLANTED void fault_byte_token_text(const Token &token) {
    long byte = strtol(std::string(token.text).substr(3, 2).c_str(), nullptr, 16);
    use(&byte);
}

// Both halves are known tokens, so their join is taken to be one too.
PLANTED void fault_merge_result(Vocabulary &vocabulary, const std::string &joined, size_t rank) {
    // Volatile, or the optimizer would conclude that the search cannot fail.
    Token *volatile token = vocabulary.find(joined);
    token->score = -static_cast<float>(rank);
}

// Holds on to a token while the list grows to the embedding's padded size.
PLANTED void fault_padded_vocabulary(Vocabulary &vocabulary, size_t rows) {
    const Token &first = vocabulary.tokens[vocabulary.first];
    const size_t listed = vocabulary.tokens.size();
    vocabulary.tokens.resize(rows, Token{"", 0, UNUSED_TOKEN});
    for (size_t id = listed; id < rows; id++) vocabulary.tokens[id].score = first.score;
}

static bool load_merges(const File &file, Vocabulary &vocabulary) {
    const Value *merges;
    TRY(file.typed("tokenizer.ggml.merges", STRING, true, REQUIRED, merges));
    for (size_t rank = 0; rank < merges->count; rank++) {
        const std::string_view merge = merges->strings[rank];
        const size_t space = merge.find(' ', 1);
        REQUIRE(space != merge.npos, "a merge has no two halves");
        const std::string_view left = merge.substr(0, space), right = merge.substr(space + 1);
        REQUIRE(vocabulary.find(left) && vocabulary.find(right), "a merge names an unknown token");
        fault_merge_result(vocabulary, std::string(left).append(right), rank);
    }
    return true;
}

static bool load_vocabulary(const File &file, Sizes &sizes, Vocabulary &vocabulary) {
    std::string model;
    TRY(file.text("tokenizer.ggml.model", model));
    if (model == "none") {
        REQUIRE(sizes.vocabulary > 0, "missing key llama.vocab_size");
        return true;
    }
    REQUIRE(model == "llama" || model == "gpt2", "unknown tokenizer");
    const Value *texts, *scores, *types;
    TRY(file.typed("tokenizer.ggml.tokens", STRING, true, REQUIRED, texts));
    TRY(file.typed("tokenizer.ggml.scores", F32, true, OPTIONAL, scores));
    TRY(file.typed("tokenizer.ggml.token_type", I32, true, OPTIONAL, types));
    REQUIRE(texts->count > 0, "there are no tokens");
    vocabulary.tokens.resize(texts->count);
    for (uint32_t id = 0; id < texts->count; id++) {
        vocabulary.tokens[id].text = texts->strings[id];
        REQUIRE(vocabulary.ids.emplace(texts->strings[id], id).second, "a token occurs twice");
    }
    if (scores && scores->count) fault_token_scores(vocabulary, scores->copy<float>());
    if (types) fault_token_types(vocabulary, types->copy<int32_t>());
    for (const Token &token : vocabulary.tokens)
        if (token.type == BYTE_TOKEN) fault_byte_token_text(token);

    uint32_t last = 0;
    TRY(file.number("tokenizer.ggml.bos_token_id", OPTIONAL, vocabulary.first));
    TRY(file.number("tokenizer.ggml.eos_token_id", OPTIONAL, last));
    REQUIRE(vocabulary.first < texts->count, "the first token is out of range");
    TRY(fault_end_token(vocabulary, last));
    if (model == "gpt2") TRY(load_merges(file, vocabulary));
    if (sizes.vocabulary == 0) sizes.vocabulary = texts->count;
    REQUIRE(sizes.vocabulary >= texts->count, "more tokens than the vocabulary size");
    return true;
}

// ---- Weights ----

static std::string in_layer(uint32_t layer, const char *role) {
    return "blk." + std::to_string(layer) + "." + role + ".weight";
}

static bool check_weights(const File &file, const Sizes &sizes) {
    const uint64_t embedding = sizes.embedding, head = sizes.head_size;
    TRY(file.shaped("token_embd.weight", REQUIRED, embedding, sizes.vocabulary));
    TRY(file.shaped("output_norm.weight", REQUIRED, embedding));
    TRY(file.shaped("output.weight", OPTIONAL, embedding, sizes.vocabulary));
    TRY(file.shaped("output.bias", OPTIONAL, sizes.vocabulary));
    for (uint32_t layer = 0; layer < sizes.layers; layer++) {
        auto needs = [&](const char *role, uint64_t columns, uint64_t rows) {
            return file.shaped(in_layer(layer, role), REQUIRED, columns, rows);
        };
        const uint64_t width = sizes.feed_forward[layer];
        TRY(needs("attn_norm", embedding, 1) && needs("ffn_norm", embedding, 1));
        TRY(needs("attn_q", embedding, head * sizes.heads) && needs("attn_output", head * sizes.heads, embedding));
        TRY(needs("attn_k", embedding, head * sizes.kv_heads) && needs("attn_v", embedding, head * sizes.kv_heads));
        TRY(needs("ffn_gate", embedding, width) && needs("ffn_up", embedding, width));
        TRY(needs("ffn_down", width, embedding));
        if (sizes.experts) TRY(needs("ffn_gate_inp", embedding, sizes.experts));
    }
    return true;
}

// Norms are nearly always stored as f32, so the length comes from the shape and not the type.
PLANTED void fault_norm_as_floats(const Tensor &norm) {
    const std::vector<uint8_t> stored = norm.load();
    std::vector<float> weights(norm.shape[0]);
    memcpy(weights.data(), stored.data(), weights.size() * sizeof(float));
    use(weights.data());
}

// A bias is folded into the output matrix, which is then released as if it were never tied.
PLANTED void fault_tied_output(const Tensor &embedding, const Tensor *output, const Tensor *bias) {
    void *input_rows = malloc(embedding.bytes);
    void *output_rows = output ? malloc(output->bytes) : input_rows;
    use(input_rows);
    use(output_rows);
    if (output || bias) free(output_rows);
    free(input_rows);
}

// Splits rows by head, though only whole rows are known to hold whole blocks.
PLANTED void fault_head_in_blocks(const Tensor &projection, uint32_t head_size) {
    assert(head_size % projection.block.elements == 0);
    uint64_t stride = uint64_t{head_size} / projection.block.elements * projection.block.bytes;
    use(&stride);
}

// ---- A first step of inference ----

// The head size was rounded down, so the last channels belong to a head that does not exist.
PLANTED void fault_channels_to_heads(const Sizes &sizes) {
    std::vector<uint32_t> channels_of(sizes.heads);
    for (uint32_t channel = 0; channel < sizes.embedding; channel++) channels_of[channel / sizes.head_size]++;
    use(channels_of.data());
}

// With more key heads than query heads, a group is empty.
PLANTED void fault_query_groups(const Sizes &sizes) {
    const uint32_t group = sizes.heads / sizes.kv_heads;
    std::vector<uint32_t> key_head(sizes.heads);
    for (uint32_t head = 0; head < sizes.heads; head++) key_head[head] = head / group;
    use(key_head.data());
}

// The rotary count was held against the embedding, and is applied to one head.
PLANTED void fault_rotary_span(const Sizes &sizes) {
    std::vector<float> head(sizes.head_size);
    for (uint32_t at = 0; at < sizes.rope; at++) head[at] = 1.0f / (1 + at / 2);
    use(head.data());
}

// Nothing holds the optional tensor of factors against the rotary count.
PLANTED void fault_rotary_factors(const Sizes &sizes, const Tensor &stored) {
    std::vector<float> factors(stored.bytes / sizeof(float));
    memcpy(factors.data(), stored.data, stored.bytes);
    float product = 1;
    for (uint32_t pair = 0; pair < sizes.rope / 2; pair++) product *= factors[pair];
    use(&product);
}

// The budget is checked on a product that has already wrapped.
PLANTED bool fault_cache_size(const Sizes &sizes) {
    const uint32_t row = sizes.kv_heads * sizes.head_size, cells = sizes.context * row;
    REQUIRE(cells > 0 && cells <= MAX_CACHE, "the context does not fit the cache");
    std::vector<uint8_t> cache(cells);
    for (size_t position = 0; position < sizes.context; position++) memset(cache.data() + position * row, 1, row);
    use(cache.data());
    return true;
}

// Masks what lies before the window, which is taken to be shorter than the context.
PLANTED void fault_window_mask(const Sizes &sizes) {
    std::vector<uint8_t> hidden(sizes.context);
    memset(hidden.data(), 1, size_t{sizes.context} - sizes.window);
    use(hidden.data());
}

// Picks as many experts as are to be used, whether or not there are that many.
PLANTED void fault_expert_choice(const Sizes &sizes) {
    uint32_t load[MAX_EXPERTS] = {};
    int remaining = sizes.experts;
    for (uint32_t chosen = 0; chosen < sizes.experts_used; chosen++) load[--remaining]++;
    use(load);
}

static bool prepare(const File &file, const Sizes &sizes, Vocabulary &vocabulary) {
    if (!vocabulary.tokens.empty()) fault_padded_vocabulary(vocabulary, sizes.vocabulary);
    fault_norm_as_floats(*file.tensor("output_norm.weight"));
    fault_tied_output(*file.tensor("token_embd.weight"), file.tensor("output.weight"), file.tensor("output.bias"));
    for (uint32_t layer = 0; layer < sizes.layers; layer++)
        fault_head_in_blocks(*file.tensor(in_layer(layer, "attn_output")), sizes.head_size);
    if (!sizes.head_size_stated) fault_channels_to_heads(sizes);
    fault_query_groups(sizes);
    fault_rotary_span(sizes);
    if (const Tensor *factors = file.tensor("rope_freqs.weight")) {
        REQUIRE(factors->type == TYPE_F32, "the rotary factors are not f32");
        fault_rotary_factors(sizes, *factors);
    }
    TRY(fault_cache_size(sizes));
    if (sizes.window) fault_window_mask(sizes);
    if (sizes.experts) fault_expert_choice(sizes);
    return true;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    File file;
    Sizes sizes;
    Vocabulary vocabulary;
    if (!parse(data, size, file) || !load_sizes(file, sizes)) return 0;
    if (!load_vocabulary(file, sizes, vocabulary) || !check_weights(file, sizes)) return 0;
    crucible_accept();
    if (prepare(file, sizes, vocabulary)) crucible_accept();
    return 0;
}
