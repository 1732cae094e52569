#include "../src/unicode.h"
#include "crucible.h"
#include <stdexcept>

namespace crucible_entry {

const std::string CONTRACTIONS = R"((?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])|[^\r\n\p{L}\p{N}]?)";
const std::string BLANKS = R"([\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

// llama.cpp knows these patterns by their exact text, and has a splitter of its own for each.
const std::string BUILT_IN[] = {
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S))",
    CONTRACTIONS + R"(\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+)" + BLANKS,
    CONTRACTIONS + R"(\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+)" + BLANKS,
    CONTRACTIONS + R"([\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+)" + BLANKS,
    R"(\p{Han}+)",
    R"(\p{AFMoE_digits})",
    R"([^\n]+|[\n]+)",
};

// Pre-tokenizers' patterns that go to std::regex or std::wregex, which compile them on each call.
const std::string GENERAL[] = {R"(\s?\p{L}+)", R"(\s?\p{P}+)", R"(\p{N}{1,3})", R"(\s+$)", R"((?=(\d{3})+(?!\d)))"};

volatile size_t sink;

bool decodes(const std::string &text) try {
    for (size_t offset = 0; offset < text.size();) sink = unicode_cpt_from_utf8(text, offset);
    return true;
} catch (const std::invalid_argument &) {
    return false;
}

void classify(const std::string &text) {
    for (uint32_t point : unicode_cpts_normalize_nfd(unicode_cpts_from_utf8(text))) {
        std::string lower = unicode_cpt_to_utf8(unicode_tolower(point));
        sink = unicode_cpt_flags_from_utf8(lower).as_uint() + unicode_cpt_is_han(point) + unicode_len_utf8(lower[0]);
        sink = unicode_utf8_to_byte(unicode_byte_to_utf8(lower.back()));
    }
}

// While fuzzing, the text's length chooses one of the slow patterns. A replay takes them all.
void split(const std::string &text) {
    for (const std::string &pattern : BUILT_IN) sink = unicode_regex_split(text, {pattern}, /*byte_encode=*/false).size();
    for (size_t i = 0; i < std::size(GENERAL); i++)
        if (crucible_replaying() || i == text.size() % std::size(GENERAL))
            sink = unicode_regex_split(text, {GENERAL[i], BUILT_IN[0]}).size();
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    // Fills the tables once, before any process is forked.
    crucible_entry::classify("a");
    return 0;
}

// A tokenizer goes on with text that does not decode, and so does this.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    // A tokenizer never splits an empty text.
    if (size == 0) return 0;
    std::string text(data, data + size);
    if (decodes(text)) crucible_accept();
    try {
        classify(text);
        split(text);
    } catch (const std::invalid_argument &error) {
        crucible_message(error.what());
    }
    return 0;
}
