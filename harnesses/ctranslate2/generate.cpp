#include "decoder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ctranslate2::GenerationOptions options;
    // The prompt counts, but for its first token.
    options.min_length = options.max_length = 3;
    try {
        crucible_entry::load_decoder(data, size)->generate({{"<s>", "a"}}, options);
        crucible_accept();
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
