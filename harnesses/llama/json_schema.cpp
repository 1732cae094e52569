#include "json-schema-to-grammar.h"
#include "llama.h"
#include "quiet.h"
#include <vector>

// The converter takes these three from common.cpp, which would bring in all of that library.
std::string string_repeat(const std::string &text, size_t times) {
    std::string repeated;
    while (times--) repeated += text;
    return repeated;
}

std::string string_join(const std::vector<std::string> &parts, const std::string &separator) {
    std::string joined;
    for (const std::string &part : parts) joined += &part == parts.data() ? part : separator + part;
    return joined;
}

std::vector<std::string> string_split(const std::string &text, const std::string &separator) {
    std::vector<std::string> parts;
    for (size_t from = 0, to = 0; to != std::string::npos; from = to + separator.size()) {
        to = text.find(separator, from);
        parts.push_back(text.substr(from, to - from));
    }
    return parts;
}

namespace crucible_entry {

void convert_and_parse(const std::string &text) {
    std::string grammar;
    try {
        grammar = json_schema_to_grammar(common_json::parse(text), /*force_gbnf=*/true);
    } catch (const std::exception &error) {
        return crucible_message(error.what());
    }
    crucible_accept();
    llama_sampler *sampler = llama_sampler_init_grammar(/*vocab=*/nullptr, grammar.c_str(), "root");
    if (!sampler) return;
    crucible_accept();
    llama_sampler_free(sampler);
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    using namespace crucible_entry;
    llama_log_set(forward_errors, nullptr);
    ggml_set_abort_callback(Quiet::forward_assertion);
    return 0;
}

// The converter and the grammar's parser print their complaints straight to stderr.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    Quiet quiet;
    convert_and_parse(std::string(data, data + size));
    return 0;
}
