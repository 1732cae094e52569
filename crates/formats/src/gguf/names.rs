//! Names that GGUF files have in common. None of them belongs to one architecture: those are
//! learnt from the target and arrive in the dictionary.

pub const ALIGNMENT: &[u8] = b"general.alignment";
pub const ARCHITECTURE: &[u8] = b"general.architecture";

pub const TOKENIZER: &[u8] = b"tokenizer.ggml.model";
pub const PRE_TOKENIZER: &[u8] = b"tokenizer.ggml.pre";
pub const TOKENS: &[u8] = b"tokenizer.ggml.tokens";
pub const SCORES: &[u8] = b"tokenizer.ggml.scores";
pub const TOKEN_TYPES: &[u8] = b"tokenizer.ggml.token_type";
pub const MERGES: &[u8] = b"tokenizer.ggml.merges";
pub const CHARSMAP: &[u8] = b"tokenizer.ggml.precompiled_charsmap";

pub const SPLIT_INDEX: &[u8] = b"split.no";
pub const SPLIT_COUNT: &[u8] = b"split.count";
pub const SPLIT_TENSORS: &[u8] = b"split.tensors.count";

// These follow the architecture's name and a dot.
pub const BLOCK_COUNT: &[u8] = b"block_count";
pub const EMBEDDING_LENGTH: &[u8] = b"embedding_length";
pub const FEED_FORWARD_LENGTH: &[u8] = b"feed_forward_length";
pub const EXPERT_LENGTH: &[u8] = b"expert_feed_forward_length";
pub const EXPERT_COUNT: &[u8] = b"expert_count";
pub const EXPERTS_USED: &[u8] = b"expert_used_count";
pub const HEAD_COUNT: &[u8] = b"attention.head_count";
pub const KV_HEAD_COUNT: &[u8] = b"attention.head_count_kv";
pub const KEY_LENGTH: &[u8] = b"attention.key_length";
pub const VALUE_LENGTH: &[u8] = b"attention.value_length";
pub const ROPE_DIMENSIONS: &[u8] = b"rope.dimension_count";
pub const VOCAB_SIZE: &[u8] = b"vocab_size";

pub const TOKEN_EMBEDDING: &[u8] = b"token_embd.weight";

/// First parts of keys that do not belong to an architecture.
pub const NAMESPACES: &[&str] = &["general", "tokenizer", "split", "adapter", "clip"];

pub const COMMON_KEYS: &[&str] = &[
    "general.name",
    "general.type",
    "general.file_type",
    "general.quantization_version",
    "general.description",
    "general.license",
    "general.sampling.temp",
    "general.sampling.top_k",
    "tokenizer.chat_template",
    "tokenizer.ggml.token_type_count",
    "tokenizer.ggml.add_bos_token",
    "tokenizer.ggml.add_eos_token",
    "tokenizer.ggml.add_sep_token",
    "tokenizer.ggml.add_space_prefix",
    "tokenizer.ggml.remove_extra_whitespaces",
    "tokenizer.ggml.suppress_tokens",
    "adapter.type",
    "adapter.lora.alpha",
];

/// Keys that follow the architecture's name and a dot.
pub const MODEL_KEYS: &[&str] = &[
    "vocab_size",
    "context_length",
    "embedding_length",
    "embedding_length_out",
    "block_count",
    "leading_dense_block_count",
    "feed_forward_length",
    "expert_feed_forward_length",
    "expert_shared_feed_forward_length",
    "expert_count",
    "expert_used_count",
    "expert_shared_count",
    "expert_group_count",
    "expert_group_used_count",
    "expert_weights_scale",
    "expert_weights_norm",
    "expert_gating_func",
    "use_parallel_residual",
    "tensor_data_layout",
    "pooling_type",
    "logit_scale",
    "residual_scale",
    "embedding_scale",
    "attn_logit_softcapping",
    "final_logit_softcapping",
    "decoder_start_token_id",
    "classifier.output_labels",
    "attention.head_count",
    "attention.head_count_kv",
    "attention.key_length",
    "attention.value_length",
    "attention.max_alibi_bias",
    "attention.clamp_kqv",
    "attention.layer_norm_epsilon",
    "attention.layer_norm_rms_epsilon",
    "attention.causal",
    "attention.scale",
    "attention.sliding_window",
    "attention.sliding_window_pattern",
    "attention.q_lora_rank",
    "attention.kv_lora_rank",
    "rope.dimension_count",
    "rope.dimension_sections",
    "rope.freq_base",
    "rope.scale_linear",
    "rope.scaling.type",
    "rope.scaling.factor",
    "rope.scaling.attn_factor",
    "rope.scaling.original_context_length",
    "rope.scaling.finetuned",
    "ssm.conv_kernel",
    "ssm.inner_size",
    "ssm.state_size",
    "ssm.time_step_rank",
    "ssm.group_count",
];

/// The roles in `tokenizer.ggml.ROLE_token_id`. The misspelling is the format's own.
pub const SPECIAL_ROLES: &[&str] = &[
    "bos",
    "eos",
    "eot",
    "eom",
    "unknown",
    "seperator",
    "padding",
    "mask",
    "fim_pre",
    "fim_suf",
    "fim_mid",
    "fim_pad",
    "fim_rep",
    "fim_sep",
    "prefix",
    "suffix",
    "middle",
];

/// Token texts by which loaders recognize a special token.
pub const SPECIAL_TOKENS: &[&str] = &[
    "<|endoftext|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|end|>",
    "<|end_of_text|>",
    "<end_of_turn>",
    "<eos>",
    "<pad>",
    "<mask>",
    "<|fim_prefix|>",
    "<|fim_suffix|>",
    "<|fim_middle|>",
    "<|fim_pad|>",
    "<|repo_name|>",
    "<|file_sep|>",
    "<|return|>",
    "<|call|>",
    "<PRE>",
    "<SUF>",
    "<MID>",
    "<EOT>",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "[UNK]",
    "[PAD]",
    "\n",
    "\u{2581}",
    "\u{120}",
];

pub const TOKENIZERS: &[&str] = &["llama", "gpt2", "bert", "t5", "rwkv", "none", "no_vocab"];

pub const PRE_TOKENIZERS: &[&str] = &[
    "default",
    "gpt-2",
    "llama3",
    "deepseek-llm",
    "deepseek-coder",
    "deepseek-v3",
    "falcon",
    "mpt",
    "starcoder",
    "refact",
    "command-r",
    "qwen2",
    "olmo",
    "dbrx",
    "tekken",
    "bloom",
    "viking",
    "gpt-4o",
    "chameleon",
];

/// The architectures that the specification lists.
pub const ARCHITECTURES: &[&str] =
    &["llama", "mpt", "gptneox", "gptj", "gpt2", "bloom", "falcon", "mamba", "rwkv"];

/// Values of the keys that choose among a few alternatives.
pub const CHOICES: &[&str] = &["none", "linear", "yarn", "longrope", "model", "adapter", "lora"];

/// Tensors outside the layers, without their suffix.
pub const MODEL_TENSORS: &[&str] = &[
    "token_embd",
    "token_embd_norm",
    "token_types",
    "position_embd",
    "output",
    "output_norm",
    "rope_freqs",
    "cls",
];

/// Tensors of a layer, without `blk.N.` and their suffix.
pub const LAYER_TENSORS: &[&str] = &[
    "attn_norm",
    "attn_norm_2",
    "attn_qkv",
    "attn_q",
    "attn_k",
    "attn_v",
    "attn_output",
    "attn_q_norm",
    "attn_k_norm",
    "post_attention_norm",
    "post_ffw_norm",
    "ffn_norm",
    "ffn_gate",
    "ffn_up",
    "ffn_down",
    "ffn_gate_inp",
];

/// Last parts of tensor names.
pub const TENSOR_SUFFIXES: &[&str] =
    &["weight", "bias", "scale", "input_scale", "lora_a", "lora_b"];

pub fn is_token_id(key: &[u8]) -> bool {
    key.ends_with(b"_token_id")
}

/// Whether a word ends as tensor names do.
pub fn has_tensor_suffix(word: &[u8]) -> bool {
    let last = word.rsplit(|&byte| byte == b'.').next().unwrap_or(word);
    is_among(last, TENSOR_SUFFIXES)
}

pub fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|name| name.as_bytes() == word)
}
