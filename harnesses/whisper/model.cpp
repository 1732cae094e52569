#include "load.h"
#include <algorithm>
#include <cstring>
#include <iterator>

namespace crucible_entry {

constexpr int TOKENS_READ = 256;
volatile size_t sink;

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    Model model = load(data, size, /*flash_attention=*/true);
    if (!model) return 0;
    crucible_accept();
    sink = strlen(whisper_model_type_readable(model.get())) + whisper_is_multilingual(model.get());
    for (whisper_token id = 0; id < std::min(whisper_n_vocab(model.get()), TOKENS_READ); id++)
        sink = strlen(whisper_token_to_str(model.get(), id));
    whisper_token tokens[16];
    sink = whisper_tokenize(model.get(), "hi hi!", tokens, std::size(tokens));
    return 0;
}
