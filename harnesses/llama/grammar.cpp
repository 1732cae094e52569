#include "gguf.h"
#include "llama.h"
#include "quiet.h"
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace crucible_entry {

using Sampler = std::unique_ptr<llama_sampler, decltype(&llama_sampler_free)>;

const llama_vocab *vocabulary;

// Every byte, so that any text can be spelt, and some tokens of several characters.
llama_model *load_vocabulary() {
    std::vector<std::string> tokens = {"<unk>", "<s>", "</s>"};
    std::vector<int32_t> types = {LLAMA_TOKEN_TYPE_UNKNOWN, LLAMA_TOKEN_TYPE_CONTROL, LLAMA_TOKEN_TYPE_CONTROL};
    for (int byte = 0; byte < 256; byte++) {
        char name[8];
        snprintf(name, sizeof name, "<0x%02X>", byte);
        tokens.push_back(name);
        types.push_back(LLAMA_TOKEN_TYPE_BYTE);
    }
    tokens.insert(tokens.end(), {"yes", "no", "ab", "aaa", "12", "[]", "\",", "▁a", "é", "中", "😀", "a\xe4\xb8"});
    types.resize(tokens.size(), LLAMA_TOKEN_TYPE_NORMAL);
    std::vector<const char *> texts;
    for (const std::string &token : tokens) texts.push_back(token.c_str());

    gguf_context *file = gguf_init_empty();
    gguf_set_val_str(file, "general.architecture", "llama");
    gguf_set_val_str(file, "tokenizer.ggml.model", "llama");
    gguf_set_val_bool(file, "tokenizer.ggml.add_space_prefix", false);
    gguf_set_arr_str(file, "tokenizer.ggml.tokens", texts.data(), texts.size());
    gguf_set_arr_data(file, "tokenizer.ggml.token_type", GGUF_TYPE_INT32, types.data(), types.size());
    std::vector<char> bytes(gguf_get_meta_size(file));
    gguf_get_meta_data(file, bytes.data());
    gguf_free(file);

    llama_model_params params = llama_model_default_params();
    params.vocab_only = true;
    params.load_mode = LLAMA_LOAD_MODE_NONE;
    FILE *stream = fmemopen(bytes.data(), bytes.size(), "rb");
    llama_model *model = llama_model_load_from_file_ptr(stream, params);
    fclose(stream);
    return model;
}

// Which of every `stride`th token the grammar allows next.
std::vector<llama_token> allowed(llama_sampler *grammar, int first, int stride) {
    std::vector<llama_token_data> candidates;
    for (llama_token token = first % stride, count = llama_vocab_n_tokens(vocabulary); token < count; token += stride)
        candidates.push_back({token, /*logit=*/0, /*p=*/0});
    llama_token_data_array array = {candidates.data(), candidates.size(), /*selected=*/-1, /*sorted=*/false};
    llama_sampler_apply(grammar, &array);
    std::vector<llama_token> tokens;
    for (const llama_token_data &candidate : candidates)
        if (!std::isinf(candidate.logit)) tokens.push_back(candidate.id);
    return tokens;
}

// Samples as a model with no preferences would. A part of the vocabulary usually holds a token that fits.
void walk(llama_sampler *grammar, size_t variety) {
    constexpr int STEPS = 8, STRIDE = 7;
    for (int step = 0; step < STEPS; step++) {
        std::vector<llama_token> tokens = allowed(grammar, step, STRIDE);
        if (tokens.empty()) tokens = allowed(grammar, 0, 1);
        if (tokens.empty()) return;
        llama_token token = tokens[(variety + step * 31) % tokens.size()];
        llama_sampler_accept(grammar, token);
        if (step == 0) crucible_accept();
        if (llama_vocab_is_eog(vocabulary, token)) return;
    }
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    using namespace crucible_entry;
    llama_log_set(forward_errors, nullptr);
    ggml_set_abort_callback(Quiet::forward_assertion);
    llama_backend_init();
    static llama_model *model = load_vocabulary();
    GGML_ASSERT(model);
    vocabulary = llama_model_get_vocab(model);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    // An empty grammar means none. The copy has no slack, so that a read past its NUL is seen.
    if (size == 0 || data[0] == 0) return 0;
    std::vector<char> text(size + 1);
    std::copy(data, data + size, text.begin());
    try {
        Quiet quiet;
        Sampler grammar(llama_sampler_init_grammar(vocabulary, text.data(), "root"), llama_sampler_free);
        if (!grammar) return 0;
        crucible_accept();
        walk(grammar.get(), size);
        Sampler copy(llama_sampler_clone(grammar.get()), llama_sampler_free);
    } catch (const std::runtime_error &error) {
        crucible_message(error.what());
    }
    return 0;
}
