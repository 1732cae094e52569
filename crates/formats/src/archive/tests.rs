//! The zip container, and the arrays, pickles and tensors that go into it.

use super::open;
use crate::zip::{Field, MAX_INFLATED, MAX_MEMBERS, Member, Style, Zip};
use crate::{Action, Comparison, Format, Mutation, Repair, Rng, by_name, detect_file};

const FORMATS: [&str; 5] = ["npy", "npz", "pickle", "torch", "torchscript"];

fn first_seed(name: &str) -> (&'static dyn Format, Vec<u8>) {
    let format = by_name(name).unwrap();
    (format, format.starter_seeds().remove(0).bytes)
}

fn problems(format: &dyn Format, bytes: &[u8]) -> String {
    format.parse(bytes).unwrap().problems().join("; ")
}

fn shown(format: &dyn Format, bytes: &[u8]) -> String {
    let fields = format.parse(bytes).unwrap().fields();
    fields.iter().map(|field| format!("{} = {}\n", field.path, field.value)).collect()
}

/// Mutants by one strategy of each seed, with the last seed as the donor.
fn mutants(format: &dyn Format, strategy: &str) -> Vec<Vec<u8>> {
    let name = format!("{}.{strategy}", format.name());
    let index = format.strategies().iter().position(|it| it.name == name).unwrap();
    let (seeds, mut rng) = (format.starter_seeds(), Rng::with_seed(2));
    let donor = format.generate().pop().unwrap().bytes;
    let mutant = |seed: &crate::Seed| {
        let (donor, mut out) = (Some(&donor[..]), Vec::new());
        let mut mutation = Mutation { donor, ..Mutation::new(&mut rng, 20_000) };
        format.parse(&seed.bytes).unwrap().mutate(&[index], &mut mutation, &mut out).ok()?;
        Some(out)
    };
    seeds.iter().cycle().take(40).filter_map(mutant).collect()
}

#[test]
fn each_breaking_strategy_mostly_breaks_and_each_other_changes_a_field() {
    for format in FORMATS.map(|name| by_name(name).unwrap()) {
        let seeds: Vec<_> =
            format.starter_seeds().iter().map(|it| shown(format, &it.bytes)).collect();
        for strategy in format.strategies() {
            let mutants = mutants(format, strategy.name.split_once('.').unwrap().1);
            let has_effect = |mutant: &&Vec<u8>| match strategy.keeps_valid {
                true => !seeds.contains(&shown(format, mutant)),
                false => !problems(format, mutant).is_empty(),
            };
            let effective = mutants.iter().filter(has_effect).count();
            assert!(effective * 2 > mutants.len(), "{}: {effective}", strategy.name);
        }
    }
}

#[test]
fn damage_is_named() {
    for (name, strategy, problem) in [
        ("npz", "zip.bad_checksum", "checksum is wrong"),
        ("npz", "zip.bad_size", "packed size is wrong"),
        ("npz", "zip.bad_offset", "offset is misstated"),
        ("npz", "zip.bad_total", "misstated: entries"),
        ("npz", "zip.unsupported", "encrypted"),
        ("npz", "zip.bad_stream", "does not inflate"),
        ("npz", "zip.duplicate", "name is taken"),
        ("npz", "array.bad_shape", "overflows"),
        ("npy", "header.bad_syntax", "nests over"),
        ("npy", "array.bad_type", "no fixed size"),
        ("torch", "tensor.bad_view", "do not fit storage"),
        ("torch", "storage.bad_member", "is missing"),
        ("torch", "storage.bad_count", "fewer elements"),
        ("torchscript", "code.unbalance", "no partner"),
    ] {
        let format = by_name(name).unwrap();
        let says = |mutant: &Vec<u8>| problems(format, mutant).contains(problem);
        assert!(mutants(format, strategy).iter().any(says), "{strategy}");
    }
}

#[test]
fn a_wrong_offset_stays_wrong_while_other_members_change() {
    for mutant in mutants(by_name("npz").unwrap(), "zip.bad_offset") {
        let mut zip = open(&mutant).unwrap();
        let before = zip.problems();
        zip.members[0].set_content(vec![1; 999]);
        assert_eq!(open(&zip.to_bytes()).unwrap().problems(), before);
    }
}

#[test]
fn pytorchs_members_stay_aligned_when_the_pickle_grows() {
    for mutant in mutants(by_name("torch").unwrap(), "tensor.add") {
        let zip = open(&mutant).unwrap();
        let is_saved_so = zip.end.as_ref().unwrap().zip64;
        assert!(zip.members.iter().all(|member| member.aligned == is_saved_so));
    }
}

#[test]
fn bombs_stop_at_the_limits() {
    let zeros = |name: &[u8], stated: u64| {
        let mut member = Member::new(name, vec![0; 4096], Style::DEFLATED).unwrap();
        member.state(Field::Size, stated);
        member
    };
    let members = [zeros(b"understated", 10), zeros(b"a", MAX_INFLATED - 10), zeros(b"b", 4096)];
    let bytes = Zip::new(members, false).to_bytes();
    let zip = open(&bytes).unwrap();
    let inflates: Vec<_> = zip.members.iter().map(|member| member.content().is_some()).collect();
    assert_eq!(inflates, [false, true, false]);
    assert!(zip.problems()[2].contains("limit"));

    let empty = Member::new(b"", Vec::new(), Style::PLAIN).unwrap();
    let crowd = Zip::new(vec![empty; MAX_MEMBERS + 1], true).to_bytes();
    let zip = open(&crowd).unwrap();
    assert!(zip.members.len() == MAX_MEMBERS && zip.to_bytes() == crowd);
}

#[test]
fn torchscript_is_known_under_a_checkpoints_name() {
    let (_, module) = first_seed("torchscript");
    assert_eq!(detect_file("model.pt", &module).unwrap().name(), "torchscript");
}

#[test]
fn an_array_of_objects_is_never_made() {
    let (format, seed) = first_seed("npz");
    let (mut rng, mut out, document) =
        (Rng::with_seed(1), Vec::new(), format.parse(&seed).unwrap());
    for (wanted, is_made) in [(&b"<u2"[..], true), (b"|O", false), (b"|O8", false)] {
        let comparison = Comparison::Bytes { observed: b"<f4", wanted };
        let made = document.substitute(comparison, &mut Mutation::new(&mut rng, 9999), &mut out);
        assert_eq!(made.is_ok(), is_made);
    }
}

#[test]
fn repairs_add_reshape_and_remove_a_named_tensor() {
    for (name, shape) in [("npz", "shape = (5, 7)"), ("torch", "(5, 7), (7, 1)")] {
        let (format, seed) = first_seed(name);
        let repaired = |bytes: &[u8], action| {
            let repair = Repair { action, name: "extra".into(), value: "5, 7".into() };
            let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
            let mut mutation = Mutation::new(&mut rng, 9999);
            format.parse(bytes).unwrap().repair(&[repair], &mut mutation, &mut out).unwrap();
            assert_eq!(problems(format, &out), "");
            out
        };
        let reshaped = repaired(&repaired(&seed, Action::AddTensor), Action::ReshapeTensor);
        let fields = shown(format, &reshaped);
        assert!(fields.lines().any(|it| it.contains("extra") && it.contains(shape)), "{fields}");
        let removed = repaired(&reshaped, Action::RemoveTensor);
        assert_eq!(open(&removed).unwrap().members.len(), open(&seed).unwrap().members.len());
    }
}

#[test]
fn a_large_file_is_cut_down_with_all_of_its_tensors() {
    for (name, tensor, other) in [("npz", "matrix", "version-2"), ("torch", "fc.weight", "fc.bias")]
    {
        let (format, seed) = first_seed(name);
        let grow =
            Repair { action: Action::ReshapeTensor, name: tensor.into(), value: "200 200".into() };
        let (mut rng, mut large) = (Rng::with_seed(1), Vec::new());
        let mut mutation = Mutation::new(&mut rng, 1 << 20);
        format.parse(&seed).unwrap().repair(&[grow], &mut mutation, &mut large).unwrap();
        let small = format.parse(&large).unwrap().cut_down(2000).unwrap();
        let fields = shown(format, &small);
        assert!(large.len() > 160_000 && fields.contains(tensor) && fields.contains(other));
    }
}

#[test]
fn headers_and_pickles_past_their_limits_are_problems() {
    let npy = by_name("npy").unwrap();
    let with_header = |text: String| {
        let len = (text.len() as u32 + 1).to_le_bytes();
        problems(npy, &[b"\x93NUMPY\x02\x00", &len[..], text.as_bytes(), b"\n"].concat())
    };
    assert!(with_header("[".repeat(100_000)).contains("nests over"));
    assert!(with_header(" ".repeat(1 << 20)).contains("limit"));
    let shape = "1,".repeat(65);
    let header = format!("{{'descr':'|S0','fortran_order':False,'shape':({shape})}}");
    assert!(with_header(header).contains("more than 64 dimensions"));

    let (torch, seed) = first_seed("torch");
    let mut zip = open(&seed).unwrap();
    (0..16).for_each(|number| zip.put(format!("m/{number}.pkl").as_bytes(), b"N.".into()).unwrap());
    assert_eq!(problems(torch, &zip.to_bytes()), "more pickles than the limit of 16");
}
