// A model with a session on the CPU.
#pragma once
#include "log.h"
#include <MNN/Interpreter.hpp>
#include <memory>

namespace crucible_entry {

struct Loaded {
    std::unique_ptr<MNN::Interpreter> net;
    // Null unless the model is ready to run. The interpreter owns it.
    MNN::Session *session = nullptr;
};

inline Loaded load(const uint8_t *data, size_t size) {
    Loaded loaded{std::unique_ptr<MNN::Interpreter>(MNN::Interpreter::createFromBuffer(data, size))};
    if (!loaded.net) return loaded;

    MNN::ScheduleConfig config;
    config.numThread = 1;
    MNN::Session *session = loaded.net->createSession(config);
    int unfinished = 1;
    if (session) loaded.net->getSessionInfo(session, MNN::Interpreter::RESIZE_STATUS, &unfinished);
    if (unfinished) return loaded;
    crucible_accept();
    loaded.session = session;
    return loaded;
}

} // namespace crucible_entry
