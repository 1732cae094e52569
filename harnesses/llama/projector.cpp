#include "clip-model.h"
#include "messages.h"
#include "scratch_file.h"

namespace crucible_entry {

constexpr int LARGEST_IMAGE = 64, AUDIO_FRAMES = 16, MOST_MEL_BINS = 1024;
constexpr int64_t LARGEST_OUTPUT = 1 << 20;

// The size of a blank input, or zero if the model's own image size is not one that preprocessing would give it.
clip_image_size input_size(const clip_hparams &sizes, bool is_audio) {
    // The harness allocates the input, so a huge one would be reported against it and not the target.
    if (is_audio && sizes.n_mel_bins > MOST_MEL_BINS) return {};
    if (is_audio) return {AUDIO_FRAMES, sizes.n_mel_bins};
    bool suits = sizes.image_size <= LARGEST_IMAGE && sizes.image_size % (int64_t{sizes.patch_size} * sizes.n_merge) == 0;
    return suits ? clip_image_size{sizes.image_size, sizes.image_size} : clip_image_size{};
}

void encode(clip_ctx *encoder, bool is_audio) try {
    clip_image_size size = input_size(*clip_get_hparams(encoder), is_audio);
    if (size.width == 0) return;
    clip_image_f32_batch batch;
    batch.is_audio = is_audio;
    clip_image_f32 &input = batch.entries.emplace_back();
    input.set_size(size, /*is_placeholder=*/false, is_audio);
    int64_t count = int64_t{clip_n_output_tokens(encoder, &input)} * clip_n_mmproj_embd(encoder);
    if (count < 1 || count > LARGEST_OUTPUT) return;
    std::vector<float> embeddings(count);
    if (clip_image_batch_encode(encoder, /*n_threads=*/1, &batch, embeddings)) crucible_accept();
} catch (const std::exception &error) {
    // mtmd, the only caller, turns these into error codes.
    crucible_message(error.what());
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    g_logger_state.log_callback = crucible_entry::forward_errors;
    ggml_log_set(crucible_entry::forward_errors, nullptr);
    ggml_set_abort_callback(crucible_entry::forward_assertion);
    // Registers the CPU backend and fills its tables before the first input.
    ggml_backend_dev_count();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    ScratchFile file("projector", data, size);
    clip_context_params params{};
    params.flash_attn_type = CLIP_FLASH_ATTN_TYPE_AUTO;
    auto [vision, audio, generator] = clip_init(file.path.c_str(), params);
    if (vision || audio || generator) crucible_accept();
    if (vision) encode(vision, /*is_audio=*/false);
    if (audio) encode(audio, /*is_audio=*/true);
    for (clip_ctx *encoder : {vision, audio, generator}) clip_free(encoder);
    return 0;
}
