// A workspace, and one example for it in the form that its learner takes.
#pragma once
#include "vw/config/options_cli.h"
#include "vw/core/learner.h"
#include "vw/core/parser.h"
#include "vw/core/vw.h"
#include "vw/text_parser/parse_example_text.h"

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

// Gives the examples back to their pool when the learner throws.
struct Lines : VW::multi_ex {
    VW::workspace &all;
    explicit Lines(VW::workspace &all) : all(all) {}
    ~Lines() {
        for (VW::example *line : *this) VW::finish_example(all, *line);
    }
    void read(const std::string &text) {
        push_back(&VW::get_unused_example(&all));
        VW::parsers::text::read_line(all, back(), text);
        VW::setup_example(all, back());
    }
};

// Calls `use` with a labelled example, or with two lines of which the first is labelled.
template <typename Use> void with_example(VW::workspace &all, const std::string &label, Use use) {
    const std::string features = " |a x y:0.5 |b z";
    Lines lines(all);
    lines.read(label + features);
    VW::multi_ex used;
    if (all.l->is_multiline()) {
        lines.read(features);
        use(static_cast<VW::multi_ex &>(lines));
        used.swap(lines);
        all.finish_example(used);
    } else {
        use(*lines[0]);
        used.swap(lines);
        all.finish_example(*used[0]);
    }
}

} // namespace crucible_entry
