// A one-layer model for adapters to be loaded onto. The generated `lora` seeds have these sizes.
#pragma once
#include "ggml-cpp.h"
#include "llama.h"
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace crucible_entry {

// With `experts` of zero the feed-forward part is dense.
inline llama_model *build_base_model(int64_t experts) {
    constexpr int64_t EMBEDDING = 32, FEED_FORWARD = 6, VOCABULARY = 10;
    gguf_context_ptr file(gguf_init_empty());
    gguf_set_val_str(file.get(), "general.architecture", "llama");
    gguf_set_val_str(file.get(), "tokenizer.ggml.model", "none");
    gguf_set_val_f32(file.get(), "llama.attention.layer_norm_rms_epsilon", 1e-5f);
    auto set = [&](std::string key, uint32_t value) { gguf_set_val_u32(file.get(), ("llama." + key).c_str(), value); };
    set("vocab_size", VOCABULARY);
    set("context_length", 48);
    set("embedding_length", EMBEDDING);
    set("feed_forward_length", FEED_FORWARD);
    set("block_count", 1);
    set("attention.head_count", 2);
    set("expert_count", experts);
    set("expert_used_count", experts / 2);

    ggml_context_ptr memory(ggml_init({/*mem_size=*/1 << 20, nullptr, /*no_alloc=*/false}));
    auto add = [&](std::string name, std::vector<int64_t> shape) {
        ggml_tensor *tensor = ggml_new_tensor(memory.get(), GGML_TYPE_F32, shape.size(), shape.data());
        std::fill_n(static_cast<float *>(tensor->data), ggml_nelements(tensor), 0.125f);
        gguf_add_tensor(file.get(), ggml_set_name(tensor, (name + ".weight").c_str()));
    };
    for (const char *name : {"token_embd", "output"}) add(name, {EMBEDDING, VOCABULARY});
    for (const char *name : {"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"}) add(name, {EMBEDDING});
    for (std::string part : {"q", "k", "v", "output"}) add("blk.0.attn_" + part, {EMBEDDING, EMBEDDING});
    std::string suffix = experts ? "_exps" : "";
    int64_t copies = std::max<int64_t>(experts, 1);
    add("blk.0.ffn_gate" + suffix, {EMBEDDING, FEED_FORWARD, copies});
    add("blk.0.ffn_up" + suffix, {EMBEDDING, FEED_FORWARD, copies});
    add("blk.0.ffn_down" + suffix, {FEED_FORWARD, EMBEDDING, copies});
    if (experts) add("blk.0.ffn_gate_inp", {EMBEDDING, experts});

    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    gguf_write_to_file_ptr(file.get(), stream, /*only_meta=*/false);
    fclose(stream);
    llama_model_params params = llama_model_default_params();
    params.load_mode = LLAMA_LOAD_MODE_NONE;
    stream = fmemopen(bytes, size, "rb");
    llama_model *model = llama_model_load_from_file_ptr(stream, params);
    fclose(stream);
    free(bytes);
    return model;
}

} // namespace crucible_entry
