//! The edits that a loader's complaint can ask for, in words that every tensor container shares.

use std::str::FromStr;

use serde::Deserialize;
use serde::de::{IntoDeserializer, value::Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Adds the key with a value that suits its name, or gives it another such value.
    AddKey,
    /// Sets the key to `value`: a number, `true`, `false` or text.
    SetKey,
    RemoveKey,
    /// Stores the key as the type in `value`, such as `f32`, `str`, `arr` or `arr:bool`.
    RetypeKey,
    /// Makes the key an array of `value` elements.
    ResizeKey,
    /// Adds the tensor as the donor has it, or else with a shape that suits its name.
    AddTensor,
    /// Gives the tensor the dimensions that `value` lists.
    ReshapeTensor,
    RemoveTensor,
    /// Removes every tensor that the donor has too, so that the loader asks for those it uses.
    ClearTensors,
    /// Applies the strategy that `name` names.
    Mutate,
}

impl FromStr for Action {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::deserialize(name.into_deserializer())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub action: Action,
    /// A leading `*.` stands for the model's own prefix.
    pub name: String,
    pub value: String,
}

impl Repair {
    /// The whole numbers in `value`, however they are set apart.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        self.value.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
    }
}
