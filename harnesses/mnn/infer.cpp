#include "session.h"
#include <cstring>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    constexpr float MAX_MEBIBYTES = 4;
    const auto [net, session] = crucible_entry::load(data, size);
    if (!session) return 0;
    float mebibytes = 0;
    net->getSessionInfo(session, MNN::Interpreter::MEMORY, &mebibytes);
    if (mebibytes > MAX_MEBIBYTES) return 0;

    // Zero is a valid number and a valid index in every type.
    for (const auto &[name, input] : net->getSessionInputAll(session))
        if (input->host<void>() && input->size() > 0) memset(input->host<void>(), 0, input->size());
    if (net->runSession(session) == MNN::NO_ERROR) crucible_accept();
    return 0;
}
