#include "load.h"
#include <algorithm>
#include <cstring>
#include <vector>

namespace crucible_entry {

// The format has no room for audio. The encoder does not use this tensor, so the bytes that follow
// its name serve as 16-bit samples. A file without it is played from its start.
constexpr char AUDIO_TENSOR[] = "decoder.positional_embedding";
constexpr size_t MOST_SAMPLES = 4 * WHISPER_N_FFT;

std::vector<float> samples_of(const uint8_t *data, size_t size) {
    auto *name = static_cast<const uint8_t *>(memmem(data, size, AUDIO_TENSOR, strlen(AUDIO_TENSOR)));
    size_t start = name ? name - data + strlen(AUDIO_TENSOR) : 0;
    size_t count = std::min((size - start) / sizeof(int16_t), MOST_SAMPLES);
    // At least one frame.
    std::vector<float> samples(std::max<size_t>(count, WHISPER_N_FFT));
    for (size_t i = 0; i < count; i++) {
        int16_t sample;
        memcpy(&sample, data + start + i * sizeof sample, sizeof sample);
        samples[i] = sample / 32768.0f;
    }
    return samples;
}

void listen(whisper_context *model, whisper_state *state, const std::vector<float> &samples) {
    constexpr int THREADS = 1;
    if (whisper_pcm_to_mel_with_state(model, state, samples.data(), samples.size(), THREADS) != 0) return;
    if (whisper_encode_with_state(model, state, /*offset=*/0, THREADS) != 0) return;
    crucible_accept();
    // An application keeps within the vocabulary and the context that the model reports.
    const whisper_token tokens[] = {0, whisper_n_vocab(model) / 2};
    int count = std::min(2, whisper_n_text_ctx(model));
    if (whisper_n_vocab(model) < 1 || count < 1) return;
    if (whisper_decode_with_state(model, state, tokens, count, /*n_past=*/0, THREADS) == 0) crucible_accept();
}

void run(const uint8_t *data, size_t size, bool flash_attention) {
    Model model = load(data, size, flash_attention);
    if (!model) return;
    crucible_accept();
    whisper_state *state = whisper_init_state(model.get());
    if (!state) return;
    listen(model.get(), state, samples_of(data, size));
    whisper_free_state(state);
}

} // namespace crucible_entry

// While fuzzing, the input's length chooses one kind of attention. A replay then takes the other too.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    bool flash_attention = size % 2 == 0;
    run(data, size, flash_attention);
    if (crucible_replaying()) run(data, size, !flash_attention);
    return 0;
}
