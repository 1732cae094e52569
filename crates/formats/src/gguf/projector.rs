//! Multimodal projectors: `clip` files, whose keys and tensors are named after what they encode.

use super::tree::Tree;

pub const PROJECTOR_TYPE: &[u8] = b"clip.projector_type";
pub const IMAGE_SIZE: &[u8] = b"clip.vision.image_size";
pub const PATCH_SIZE: &[u8] = b"clip.vision.patch_size";
pub const SCALE_FACTOR: &[u8] = b"clip.vision.projector.scale_factor";
pub const MERGE_SIZE: &[u8] = b"clip.vision.spatial_merge_size";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projector {
    Vision,
    Audio,
}

impl Projector {
    /// The first encoder that the file declares.
    pub fn of(tree: &Tree<'_>) -> Option<Self> {
        tree.architecture().filter(|&name| name == b"clip")?;
        [Self::Vision, Self::Audio].into_iter().find(|it| tree.get(it.flag()).is_some())
    }

    /// The key that declares this encoder.
    pub fn flag(self) -> &'static [u8] {
        match self {
            Self::Vision => b"clip.has_vision_encoder",
            Self::Audio => b"clip.has_audio_encoder",
        }
    }

    pub fn key(self, name: &[u8]) -> Vec<u8> {
        let prefix = if self == Self::Vision { "clip.vision." } else { "clip.audio." };
        [prefix.as_bytes(), name].concat()
    }

    pub fn tensor_prefix(self) -> &'static str {
        if self == Self::Vision { "v" } else { "a" }
    }

    /// A size of the encoder, unless it is missing or beyond any real one.
    pub fn size(self, tree: &Tree<'_>, name: &[u8]) -> Option<u64> {
        tree.get(&self.key(name))?.integer().filter(|size| (1..=1 << 16).contains(size))
    }
}
