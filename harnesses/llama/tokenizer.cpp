#include "load.h"
#include <algorithm>
#include <stdexcept>
#include <vector>

namespace crucible_entry {

// Contractions, numbers, runs of white space, accents, Chinese, an emoji and a control token.
constexpr const char *TEXTS[] = {
    "hi hi!",
    " The cat's 1234 ,\tthere\r\n\n  Caf\u00e9 e\u0301 \u4e2d\u6587 \U0001f600 </s>",
};
constexpr int32_t PIECES_READ = 24;
constexpr size_t LONGEST_TEXT = 256;
volatile size_t sink;

// Calls `fill` as applications do: once more, with the size that it asks for, if the buffer is short.
template <class Item, class Fill> std::vector<Item> filled(Fill fill) {
    std::vector<Item> items(64);
    int32_t count = fill(items.data(), items.size());
    if (count < 0) {
        items = std::vector<Item>(-int64_t{count});
        count = fill(items.data(), items.size());
    }
    items.resize(std::max(count, 0));
    return items;
}

// The texts of the first and the last tokens, joined, so that the input has a say in what is tokenized.
std::string own_pieces(const llama_vocab *vocabulary) {
    std::string text;
    int32_t count = llama_vocab_n_tokens(vocabulary);
    for (llama_token id = 0; id < count; id++) {
        if (id == PIECES_READ) id = std::max(id, count - PIECES_READ);
        sink = strlen(llama_vocab_get_text(vocabulary, id)) + llama_vocab_get_attr(vocabulary, id) +
               llama_vocab_is_eog(vocabulary, id);
        auto piece = filled<char>([&](char *out, int32_t room) {
            return llama_token_to_piece(vocabulary, id, out, room, /*lstrip=*/id % 2, /*special=*/true);
        });
        text.append(piece.begin(), piece.end());
    }
    return text.substr(text.size() - std::min(text.size(), LONGEST_TEXT));
}

void round_trip(const llama_vocab *vocabulary, const std::string &text, bool special) try {
    auto tokens = filled<llama_token>([&](llama_token *out, int32_t room) {
        return llama_tokenize(vocabulary, text.data(), text.size(), out, room, special, special);
    });
    filled<char>([&](char *out, int32_t room) {
        return llama_detokenize(vocabulary, tokens.data(), tokens.size(), out, room, special, special);
    });
    crucible_accept();
} catch (const std::exception &error) {
    // This is how a vocabulary says that it cannot spell the text.
    crucible_message(error.what());
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    FILE *stream = fmemopen(const_cast<uint8_t *>(data), size, "rb");
    if (!stream) return 0;
    llama_model_params params = parameters(/*mapped=*/false);
    params.vocab_only = true;
    llama_model *model = llama_model_load_from_file_ptr(stream, params);
    fclose(stream);
    if (!model) return 0;
    crucible_accept();
    const llama_vocab *vocabulary = llama_model_get_vocab(model);
    if (llama_vocab_type(vocabulary) != LLAMA_VOCAB_TYPE_NONE) {
        round_trip(vocabulary, TEXTS[0], /*special=*/false);
        round_trip(vocabulary, TEXTS[1], /*special=*/true);
        round_trip(vocabulary, own_pieces(vocabulary), /*special=*/true);
    }
    llama_model_free(model);
    return 0;
}
