use super::opcodes as op;
use super::*;
use crate::{Chooser, Dictionary, Format, Mutation, Rng, archive, by_name};

/// A harmless stand-in for a global that must never be brought in, in each way to name one.
const FOREIGN: &[u8] = b"\x80\x04(cplanted\nname\n)R\x8c\x07planted\x8c\x04name\x93\
                         (iplanted\nname\n\x82\x01K\x01l.";

fn pickles_in(file: &[u8]) -> Vec<Vec<u8>> {
    let Some(zip) = archive::open(file) else { return vec![file.into()] };
    let pickles = zip.members.iter().filter(|member| archive::is_pickle(member));
    pickles.filter_map(|member| Some(member.content()?.into())).collect()
}

fn foreign_names(file: &[u8]) -> Vec<String> {
    let names = |pickle: Vec<u8>| {
        let show = |(module, name): (&[u8], &[u8])| {
            format!("{}.{}", module.escape_ascii(), name.escape_ascii())
        };
        Graph::new(&pickle).foreign_globals().into_iter().map(show).collect::<Vec<_>>()
    };
    // A module's own class is defined by its archive.
    pickles_in(file).into_iter().flat_map(names).filter(|name| name != "__torch__.Tiny").collect()
}

fn foreign_donor(format: &dyn Format) -> Vec<u8> {
    let seed = format.starter_seeds().remove(0).bytes;
    let Some(mut zip) = archive::open(&seed) else { return FOREIGN.into() };
    zip.put(b"m/data.pkl", FOREIGN.into()).unwrap();
    zip.to_bytes()
}

#[test]
fn each_way_to_name_a_global_is_seen() {
    let names = |pickle: &[u8]| foreign_names(pickle).join(" ");
    assert_eq!(names(b"ca\nb\n."), "a.b");
    assert_eq!(names(b"(ia\nb\n."), "a.b");
    assert_eq!(names(b"Va\nq\x000h\x00Vb\n\x93."), "a.b");
    assert_eq!(names(b"\x82\x07."), "<extension>.\\x07");
    assert_eq!(names(b"NN\x93."), "<computed>.");
    assert_eq!(names(b"0ca\nb\n."), "a.b", "after a fault");
    assert_eq!(names(b"N.\x80\x02ca\nb\n."), "a.b", "in a later pickle");
    assert_eq!(names(b"N.Va\nVb\n\x93."), "a.b", "in a later pickle without a protocol");
    assert_eq!(names(b"NN.\x80\x02Va\nVb\n\x93."), "a.b", "after a pickle that left a value");
    assert_eq!(names(b"ctorch\n_utils._rebuild_tensor\n."), "torch._utils._rebuild_tensor");
    assert_eq!(names(b"ctorch._utils\n_rebuild_tensor\n."), "");
}

#[test]
fn no_seed_mutant_or_cut_names_a_global_from_the_dictionary_or_a_donor() {
    let dictionary = Dictionary::from_iter(["planted", "planted.name", "cplanted\nname\n"]);
    for format in ["pickle", "torch", "torchscript"].map(|name| by_name(name).unwrap()) {
        let (donor, chooser) = (foreign_donor(format), Chooser::new(format, false));
        assert!(!foreign_names(&donor).is_empty());
        let mut rng = Rng::with_seed(11);
        for seed in format.generate().iter().cycle().take(60) {
            let (mut parent, mut mutant) = (seed.bytes.clone(), Vec::new());
            for _ in 0..10 {
                assert_eq!(foreign_names(&parent), [""; 0], "{}", seed.name);
                let (donor, dictionary) = (Some(&donor[..]), &dictionary);
                let mut mutation = Mutation { rng: &mut rng, max_len: 20_000, donor, dictionary };
                if chooser
                    .mutate(&*format.parse(&parent).unwrap(), &mut mutation, &mut mutant)
                    .is_ok()
                {
                    parent.clone_from(&mutant);
                }
            }
            let smallest = format.parse(&parent).unwrap().smaller().next();
            assert_eq!(foreign_names(&smallest.unwrap_or_default()), [""; 0]);
        }
    }
}

fn substituted(pickle: &[u8], observed: &str, wanted: &str) -> Option<Vec<u8>> {
    let comparison = Comparison::Bytes { observed: observed.as_bytes(), wanted: wanted.as_bytes() };
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    let document = PICKLE.parse(pickle).unwrap();
    document.substitute(comparison, &mut Mutation::new(&mut rng, 999), &mut out).ok().map(|()| out)
}

#[test]
fn comparison_feedback_changes_a_global_only_to_an_inert_one() {
    let spelt = b"ctorch\nFloatStorage\n.";
    let half = substituted(spelt, "torch.FloatStorage", "torch.HalfStorage");
    assert_eq!(half.unwrap(), b"ctorch\nHalfStorage\n.");
    assert_eq!(substituted(spelt, "torch.FloatStorage", "planted.name"), None);
    let from_the_memo = b"Vtorch\nq\x000h\x00VSize\n\x93.";
    assert!(substituted(from_the_memo, "Size", "device").is_some());
    assert_eq!(substituted(from_the_memo, "Size", "planted"), None);
    assert_eq!(substituted(from_the_memo, "torch", "planted"), None);
}

#[test]
fn damage_that_would_turn_a_string_into_a_global_is_declined() {
    let graph = Graph::new(b"C\x05ca\nb\n.");
    assert_eq!(graph.admit(b"C\x00ca\nb\n.".into(), false), None);
    assert!(graph.admit(b"C\x09ca\nb\n.".into(), false).is_some());
}

#[test]
fn a_removed_value_is_spelt_out_where_it_was_repeated_and_the_memo_is_renumbered() {
    let graph = Graph::new(b"(\x8c\x01a\x94\x8c\x01b\x94h\x00h\x01l.");
    assert_eq!(graph.without(graph.roots[0], 0..1).unwrap(), b"(\x8c\x01b\x94\x8c\x01ah\x00l.");
}

#[test]
fn a_frame_follows_the_length_of_what_it_holds() {
    let graph = Graph::new(b"\x80\x04\x95\x03\0\0\0\0\0\0\0K\x01.");
    assert_eq!(graph.with_integer(0, 256).unwrap(), b"\x80\x04\x95\x04\0\0\0\0\0\0\0M\x00\x01.");
}

#[test]
fn integers_read_back_from_every_opcode_that_takes_them() {
    for value in [0, 1, -1, 127, 128, -128, -129, 255, 256, 65_536, 1 << 31, i64::MIN, i64::MAX] {
        let forms = emit::INTEGERS.iter().filter_map(|&code| emit::number_as(code, value));
        assert!(forms.count() >= 4, "{value}");
    }
    assert_eq!(emit::number_as(op::LONG1, 128).unwrap(), b"\x8a\x02\x80\x00");
    assert_eq!(emit::number_as(op::BININT1, -1), None);
}

#[test]
fn faults_are_named() {
    for (pickle, fault) in [
        (&b"N"[..], "without STOP"),
        (b"\xffN.", "unknown or cut short"),
        (b"NR.", "too few values"),
        (b"Nt.", "no mark"),
        (b"NN.", "leaves values"),
        (b"h\x00.", "not set"),
        (b"(Nd.", "without a value"),
        (b"Ix\n.", "malformed argument"),
        (b"\x95\x01\0\0\0\0\0\0\0K\x01.", "straddles"),
        (b"\x95\x09\0\0\0\0\0\0\0N.", "before its frame"),
    ] {
        assert!(Graph::new(pickle).fault.unwrap().contains(fault), "{fault}");
    }
}

#[test]
fn cycles_doubling_and_deep_nesting_stop_at_their_limits() {
    let cycle = b"]q\x00h\x00a.".to_vec();
    let doubling = [&b"N"[..], &b"2\x86".repeat(60), b"."].concat();
    let deep = [&b"N"[..], &[op::TUPLE1; 50_000], b"."].concat();
    for (pickle, can_be_copied) in [(cycle, false), (doubling, false), (deep, true)] {
        let graph = Graph::new(&pickle);
        assert_eq!((&graph.fault, graph.copy(graph.roots[0]).is_some()), (&None, can_be_copied));
        let fields = PICKLE.parse(&pickle).unwrap().fields();
        assert!(fields.len() < 20 && fields.iter().all(|field| field.value.len() < 2000));
    }
    let long = vec![op::MARK; graph::MAX_OPS + 1];
    assert!(Graph::new(&long).fault.unwrap().contains("operations"));
}

#[test]
fn only_the_first_values_of_a_long_pickle_become_fields() {
    let list = [&b"("[..], &[op::NONE; 2 * describe::MAX_VALUES], b"l."].concat();
    assert_eq!(PICKLE.parse(&list).unwrap().fields().len(), describe::MAX_VALUES);
}

#[test]
fn a_name_past_the_limit_is_not_read_yet_counts_as_foreign() {
    let long = "a".repeat(op::MAX_NAME_LEN + 1);
    let from_the_stack = [format!("V{long}\nVb\n").as_bytes(), b"\x93."].concat();
    assert_eq!(foreign_names(&from_the_stack), ["<computed>."]);
    assert_eq!(foreign_names(format!("c{long}\nb\n.").as_bytes()).len(), 1);
}
