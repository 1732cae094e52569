// Loads the model's folder, as `ctranslate2::Generator` does, but on the calling thread.
#pragma once
#include "crucible.h"
#include <ctranslate2/models/language_model.h>
#include <ctranslate2/utils.h>

namespace crucible_entry {

inline auto load_decoder(const uint8_t *data, size_t size) {
    ctranslate2::set_num_threads(1);
    const std::string file = crucible_model_file(data, size);
    const auto model = ctranslate2::models::Model::load(file.substr(0, file.rfind('/')));
    crucible_accept();
    auto decoder = model->as_sequence_generator();
    crucible_accept();
    return decoder;
}

} // namespace crucible_entry
