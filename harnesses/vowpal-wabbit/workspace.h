// A workspace, and one example for it in the form that its learner takes.
#pragma once
#include "vw/config/options_cli.h"
#include "vw/core/learner.h"
#include "vw/core/vw.h"

namespace crucible_entry {

inline std::unique_ptr<VW::workspace> workspace(std::vector<std::string> options,
                                                std::unique_ptr<VW::io::reader> model = nullptr) {
    options.push_back("--quiet");
    options.push_back("--no_stdin");
    VW::io::logger silent = VW::io::create_null_logger();
    return VW::initialize(std::make_unique<VW::config::options_cli>(options), std::move(model), nullptr, nullptr,
                          &silent);
}

inline std::unique_ptr<VW::workspace> load(const uint8_t *data, size_t size) {
    return workspace({"--testonly"}, VW::io::create_buffer_view(reinterpret_cast<const char *>(data), size));
}

// Calls `use` with a labelled example, or with two lines of which the first is labelled.
template <typename Use> void with_example(VW::workspace &all, const std::string &label, Use use) {
    const std::string features = " |a x y:0.5 |b z";
    VW::multi_ex lines{VW::read_example(all, label + features)};
    if (all.l->is_multiline()) {
        lines.push_back(VW::read_example(all, features));
        use(lines);
        all.finish_example(lines);
    } else {
        use(*lines[0]);
        all.finish_example(*lines[0]);
    }
}

} // namespace crucible_entry
