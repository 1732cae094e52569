//! PyTorch's zip archives: the checkpoint of `torch.save` and the TorchScript of `torch.jit.save`.

mod code;
mod damage;
mod entries;
mod generate;
mod records;
mod sheet;
mod strategies;
mod tensor;

pub use self::checkpoint::TORCH;
pub use self::generate::legacy_checkpoint;
pub use self::script::TORCHSCRIPT;

use self::records::find_record;
use crate::zip::Zip;

fn has_constants(zip: &Zip<'_>) -> bool {
    find_record(zip, "constants.pkl").is_some()
}

fn recognizes(bytes: &[u8], is_script: bool) -> bool {
    crate::archive::open(bytes).is_some_and(|zip| {
        find_record(&zip, "data.pkl").is_some() && has_constants(&zip) == is_script
    })
}

mod checkpoint {
    use super::{generate, has_constants, records};
    use crate::archive::{self, Layout};
    use crate::tree::Builtin;
    use crate::zip::Zip;

    pub static TORCH: Builtin = Builtin {
        name: "torch",
        extension: "pt",
        recognizes: |bytes| super::recognizes(bytes, false),
        strategies: STRATEGIES,
        starter_seeds: generate::starter_checkpoints,
        other_seeds: generate::other_checkpoints,
        parse: |bytes| archive::parse(&TORCH, &LAYOUT, bytes),
    };

    static LAYOUT: Layout =
        Layout { problems, apply, repair: entries::repair, tidy: records::tidy, cap: records::cap };

    fn problems(zip: &Zip<'_>) -> Vec<String> {
        let is_script = has_constants(zip).then(|| "constants.pkl makes it TorchScript".into());
        records::problems(zip).into_iter().chain(is_script).collect()
    }

    super::strategies::torch_strategies! { "torch"; }
}

mod script {
    use super::{code, generate, has_constants, records};
    use crate::archive::{self, Layout};
    use crate::tree::Builtin;
    use crate::zip::Zip;

    pub static TORCHSCRIPT: Builtin = Builtin {
        name: "torchscript",
        extension: "ptc",
        recognizes: |bytes| super::recognizes(bytes, true),
        strategies: STRATEGIES,
        starter_seeds: generate::starter_modules,
        other_seeds: generate::other_modules,
        parse: |bytes| archive::parse(&TORCHSCRIPT, &LAYOUT, bytes),
    };

    static LAYOUT: Layout =
        Layout { problems, apply, repair: entries::repair, tidy: records::tidy, cap: records::cap };

    fn problems(zip: &Zip<'_>) -> Vec<String> {
        let missing = (!has_constants(zip)).then(|| "the archive has no constants.pkl".into());
        records::problems(zip).into_iter().chain(missing).chain(code::problems(zip)).collect()
    }

    super::strategies::torch_strategies! {
        "torchscript";
        "code.statement", code::statement, KEEPS, 40,
            "Add an assignment, a branch, a loop or a container before a function returns";
        "code.operator", code::operator, KEEPS, 10,
            "Call another arithmetic operator";
        "code.number", code::number, KEEPS, 8,
            "Change a number, or the index of a constant";
        "code.nest", code::nest, KEEPS, 2,
            "Nest a returned expression up to 256 deep";
        "code.attribute", code::attribute, KEEPS, 6,
            "Declare a tensor in a class, and add it to the pickled state";
        "code.unbalance", code::unbalance, BREAKS, 3,
            "Drop, repeat or change a bracket";
    }
}
