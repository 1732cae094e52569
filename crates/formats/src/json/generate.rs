//! Small files of the kinds that come with a model.

use crate::Seed;

const CONFIG: &str = r#"{
  "architectures": ["LlamaForCausalLM"],
  "model_type": "llama",
  "hidden_size": 8,
  "intermediate_size": 16,
  "num_attention_heads": 2,
  "num_hidden_layers": 1,
  "rms_norm_eps": 1e-05,
  "rope_scaling": {"rope_type": "linear", "factor": 2.0},
  "pad_token_id": null,
  "tie_word_embeddings": false,
  "vocab_size": 4
}
"#;

const TOKENIZER: &str = r#"{
  "version": "1.0",
  "added_tokens": [{"id": 0, "content": "<s>", "special": true}],
  "pre_tokenizer": {"type": "Whitespace"},
  "model": {"type": "BPE", "vocab": {"<s>": 0, "a": 1, "b": 2, "ab": 3}, "merges": [["a", "b"]]}
}
"#;

const VALUES: &str = r#"[null, true, false, 0, -1, 18446744073709551615, 0.5, -2.5E+3,
 "", "\"\\\/\b\f\n\r\t", "\u00e9\ud83d\ude00", "é中😀", [], { }, [[1], {"": {"a": []}}]]"#;

pub fn seeds(texts: &[(&'static str, &str)]) -> Vec<Seed> {
    texts.iter().map(|&(name, text)| Seed { name, bytes: text.into() }).collect()
}

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[("config", CONFIG), ("tokenizer", TOKENIZER), ("values", VALUES)])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[("windows", &format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")))])
}
