//! Small valid files, and the names that checkpoints use.

use super::dtype::{ALL, BF16, Dtype, F16, F32, I64};
use super::file::{File, METADATA};
use super::tensors::Tensor;
use crate::Seed;
use crate::json::node::Value;

type Row = (&'static str, Dtype, &'static [u64]);

const LANGUAGE_MODEL: &[Row] = &[
    ("model.embed_tokens.weight", F16, &[4, 4]),
    ("model.layers.0.self_attn.q_proj.weight", BF16, &[4, 4]),
    ("model.norm.weight", F32, &[4]),
];

const DIFFUSION: &[Row] = &[
    ("model.diffusion_model.input_blocks.0.0.weight", F16, &[2, 4, 3, 3]),
    ("model.diffusion_model.middle_block.1.norm.bias", F32, &[2]),
    ("cond_stage_model.transformer.text_model.embeddings.token_embedding.weight", F16, &[2, 4]),
    ("cond_stage_model.transformer.text_model.embeddings.position_ids", I64, &[1, 2]),
    ("first_stage_model.decoder.conv_in.weight", F32, &[2, 2, 1, 1]),
];

const LORA: &[Row] = &[
    ("lora_unet_mid_block_attentions_0_proj_in.lora_down.weight", F16, &[2, 4]),
    ("lora_unet_mid_block_attentions_0_proj_in.lora_up.weight", F16, &[4, 2]),
    ("lora_unet_mid_block_attentions_0_proj_in.alpha", F32, &[]),
];

const SHAPES: &[Row] =
    &[("scalar", F32, &[]), ("empty", F32, &[2, 0]), ("video", F16, &[2, 1, 2, 1, 2])];

/// Names by which loaders tell one family of diffusion models from another.
pub const TELLING_NAMES: &[&str] = &[
    "model.diffusion_model.input_blocks.0.0.weight",
    "model.diffusion_model.input_blocks.8.0.time_mixer.mix_factor",
    "model.diffusion_model.output_blocks.7.1.transformer_blocks.0.attn1.to_k.weight",
    "model.diffusion_model.double_blocks.0.img_attn.qkv.weight",
    "model.diffusion_model.joint_blocks.0.x_block.attn.qkv.weight",
    "model.diffusion_model.transformer_blocks.0.img_mod.1.weight",
    "model.diffusion_model.blocks.0.cross_attn.norm_k.weight",
    "model.diffusion_model.patch_embedding.weight",
    "model.diffusion_model.img_in.weight",
    "model.diffusion_model.cap_embedder.0.weight",
    "conditioner.embedders.1.model.token_embedding.weight",
    "cond_stage_model.model.transformer.resblocks.0.attn.in_proj_weight",
    "text_encoders.t5xxl.transformer.shared.weight",
    "te.text_model.embeddings.token_embedding.weight",
    "unet.conv_in.weight",
    "unet.down_blocks.0.resnets.0.conv1.weight",
    "unet.mid_block.resnets.1.norm1.weight",
    "unet.up_blocks.1.attentions.0.transformer_blocks.1.attn2.to_q.weight",
    "vae.decoder.mid_block.attentions.0.to_q.weight",
    "lora_te_text_model_encoder_layers_0_mlp_fc1.lora_down.weight",
    "lm_head.weight",
];

fn seed(name: &'static str, has_metadata: bool, rows: &[Row]) -> Seed {
    let (mut file, mut bytes) = (File::empty(), Vec::new());
    if has_metadata {
        file.header.value.set(METADATA, Value::object([("format", Value::string("pt"))]));
    }
    file.change(|table| {
        rows.iter()
            .try_for_each(|&(name, dtype, shape)| table.add(Tensor::new(name, dtype, shape)?))
    })
    .expect("the rows have distinct names and small shapes");
    file.write(&mut bytes);
    Seed { name, bytes }
}

pub fn starter_seeds() -> Vec<Seed> {
    vec![
        seed("tiny-llama", true, LANGUAGE_MODEL),
        seed("stable-diffusion", false, DIFFUSION),
        seed("lora", true, LORA),
    ]
}

pub fn other_seeds() -> Vec<Seed> {
    let rows: Vec<Row> = ALL.iter().map(|&dtype| (dtype.name, dtype, &[2, 4][..])).collect();
    vec![seed("shapes", false, SHAPES), seed("dtypes", false, &rows)]
}
