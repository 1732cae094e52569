#include "../src/unicode.h"
#include "quiet.h"
#include <stdexcept>

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    // Fills the table of categories once, before any process is forked.
    unicode_cpt_flags_from_cpt('a');
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // Short, since std::regex backtracks: a longer text would make most nested repetitions hang.
    static const std::string TEXT = "It's 120 é\u0301\n中\u3000+😀";
    try {
        crucible_entry::Quiet quiet;
        if (size > 0 && !unicode_regex_split(TEXT, {std::string(data, data + size)}).empty()) crucible_accept();
    } catch (const std::runtime_error &error) {
        crucible_message(error.what());
    }
    return 0;
}
