//! Real builds of the control target: no faults merged, none split, Stable the same in all.

mod common;

use common::{ASAN, compile, control, run};
use crucible_evidence::{Class::*, *};
use std::{collections::BTreeSet, fs, path::PathBuf, process::Command, thread};
use tempfile::TempDir;

const PLANTED: &[(char, Class, &str)] = &[
    ('a', HeapBufferOverflow, "heap_read"),
    ('b', HeapBufferOverflow, "heap_write"),
    ('c', StackBufferOverflow, "stack_write"),
    ('d', GlobalBufferOverflow, "global_read"),
    ('e', HeapUseAfterFree, "use_after_free"),
    ('f', DoubleFree, "double_free"),
    ('g', NullDereference, "model::Tensor::null_read"),
    ('h', ArithmeticException, "model::divide"),
    ('i', IntegerOverflow, "model::multiply"),
    ('j', StackOverflow, "parse_array"),
    ('k', Timeout, "hang"),
    ('l', AllocationTooLarge, "huge_allocation"),
    ('m', MemoryLeak, "leak"),
    ('n', Assertion, "c_assert"),
    ('o', UncaughtException, "throw_error"),
    ('p', UncaughtException, "index_vector"),
    ('q', Abort, "planted_abort"),
    ('r', Assertion, "check_shape"),
    ('s', Assertion, "check_shape"),
    ('t', Assertion, "check_type"),
    ('u', Abort, "check_version"),
    ('z', Abort, "fake_then_abort"),
];

/// The control target, built from a copy in a folder of its own.
struct Build {
    folder: TempDir,
    symbolizer: Symbolizer,
}

impl Build {
    fn new(compiler: &str, flags: &[&[&str]], shift: usize) -> Self {
        let folder = tempfile::Builder::new().prefix("checkout (2) ").tempdir().unwrap();
        let build = Self { folder, symbolizer: Symbolizer::new() };
        let source = fs::read_to_string(control("faults.cpp")).unwrap();
        let mut sources = vec![build.folder.path().join("faults.cpp")];
        fs::write(&sources[0], "\n".repeat(shift) + &source).unwrap();
        let flags = flags.concat();
        if !flags.contains(&"-fsanitize=fuzzer") {
            sources.push(control("driver.cpp"));
        }
        compile(compiler, &flags, &sources, &build.binary());
        build
    }

    fn binary(&self) -> PathBuf {
        self.folder.path().join("target")
    }

    fn drive(&self, input: &str) -> Observed {
        let mut command = Command::new(self.binary());
        command.arg(input);
        run(command, "", input, &self.symbolizer)
    }

    fn libfuzzer(&self, input: &str, overrides: &str) -> (Observation, Class, String) {
        fs::write(self.folder.path().join("input"), input).unwrap();
        let mut command = Command::new(self.binary());
        command.current_dir(&self.folder).args(["-timeout=2", "input"]);
        let observed = run(command, overrides, input, &self.symbolizer);
        let fault = observed.fault.unwrap_or_else(|| panic!("{input}: {}", observed.reason));
        (observed.observation, fault.class, fault.site.function)
    }

    /// Checks each planted fault with two inputs, and returns the faults in the table's order.
    fn planted_faults(&self, name: &str) -> Vec<Fault> {
        assert_eq!(self.drive("a?").observation, Observation::Clean, "{name}");
        assert_eq!(self.drive("y!").observation, Observation::Diagnostic, "{name}");
        let fault = |&(letter, class, function): &(char, Class, &str)| {
            let [first, second] = ["", "e"].map(|rest| self.drive(&format!("{letter}!{rest}")));
            let expected = if class == Timeout { Observation::Suspect } else { Observation::Crash };
            assert_eq!(first.observation, expected, "{name} {letter}: {first:#?}");
            let (first, second) = (first.fault.unwrap(), second.fault.unwrap());
            assert_eq!(
                (first.class, &*first.site.function),
                (class, function),
                "{name} {first:#?}"
            );
            assert_eq!(first.exact, second.exact, "{name} split {first:#?} from {second:#?}");
            first
        };
        PLANTED.iter().map(fault).collect()
    }
}

#[test]
fn identities_hold_across_compilers_options_paths_and_lines() {
    // As shared libraries, gcc's two sanitizers do not share their report channel.
    let gcc: &[&str] = &["-static-libasan", "-static-libubsan"];
    let builds: [(&str, &[&str], &[&str], usize); 5] = [
        ("clang++-19", &["-O1"], &[], 0),
        ("clang++-19", &["-O1"], &[], 0),
        ("clang++-19", &["-O2", "-no-pie"], &[], 17),
        ("g++", &["-O1"], gcc, 5),
        ("g++", &["-O2"], gcc, 0),
    ];
    let results = thread::scope(|scope| {
        let examine = |(compiler, flags, runtime, shift)| {
            scope.spawn(move || {
                let build = Build::new(compiler, &[&["-g"], ASAN, flags, runtime], shift);
                build.planted_faults(&format!("{compiler} {flags:?}"))
            })
        };
        builds.map(examine).map(|thread| thread.join().unwrap())
    });

    let stable = |faults: &[Fault]| faults.iter().map(|f| f.stable.clone()).collect::<Vec<_>>();
    let exact = |faults: &[Fault]| faults.iter().map(|f| f.exact.clone()).collect::<Vec<_>>();
    assert_eq!(BTreeSet::from_iter(stable(&results[0])).len(), PLANTED.len(), "faults merged");
    for faults in &results[1..] {
        assert_eq!(stable(faults), stable(&results[0]));
    }
    assert_eq!(exact(&results[0]), exact(&results[1]), "Exact depends on the checkout's path");
    assert_ne!(exact(&results[0]), exact(&results[2]), "Exact ignores lines");

    let source = fs::read_to_string(control("faults.cpp")).unwrap();
    for (faults, (.., shift)) in results.iter().zip(builds) {
        for fault in faults {
            let Some(condition) = &fault.condition else { continue };
            let line = source.lines().nth(fault.site.line.unwrap() as usize - shift - 1).unwrap();
            assert!(line.contains(condition), "{condition} is not on {line}");
        }
    }
}

#[test]
fn a_libfuzzer_binary_without_asan_is_understood() {
    use Observation::{Crash, Suspect};
    let build = Build::new("clang++-19", &[&["-g", "-O1", "-fsanitize=fuzzer"]], 0);
    for (input, overrides, observation, class, function) in [
        ("r!", "", Crash, Assertion, "check_shape"),
        ("r!", "handle_abort=0", Crash, Assertion, "check_shape"),
        ("z!", "handle_abort=0", Crash, Abort, "fake_then_abort"),
        ("g!", "", Crash, NullDereference, "model::Tensor::null_read"),
        ("h!", "handle_sigfpe=0", Suspect, DeadlySignal, "model::divide"),
        ("k!", "", Suspect, Timeout, "hang"),
    ] {
        let expected = (observation, class, function.into());
        assert_eq!(build.libfuzzer(input, overrides), expected, "{input} {overrides}");
    }
}

#[test]
fn libfuzzers_allocation_limit_has_an_ordinary_site() {
    let build = Build::new("clang++-19", &[&["-g", "-O1", "-fsanitize=fuzzer"], ASAN], 0);
    let expected = (Observation::Suspect, AllocationTooLarge, "huge_allocation".into());
    assert_eq!(build.libfuzzer("l!", "max_allocation_size_mb=0"), expected);
}

#[test]
fn a_stripped_binary_keeps_faults_apart() {
    let build = Build::new("clang++-19", &[ASAN, &["-O1", "-s"]], 0);
    let fault = |input| build.drive(input).fault.unwrap();
    let faults = ["a!", "b!", "n!", "q!", "r!", "s!", "t!"].map(fault);
    assert!(faults.iter().all(|fault| fault.site.function == UNATTRIBUTED));
    assert_eq!(BTreeSet::from_iter(faults.iter().map(|f| &f.stable)).len(), faults.len());
    assert_eq!(fault("a!e").exact, faults[0].exact);
}

#[test]
fn a_shared_library_is_symbolized() {
    let folder = tempfile::tempdir().unwrap();
    let (library, binary) = (folder.path().join("libfaults.so"), folder.path().join("target"));
    let flags = ["-g", "-O1", "-fsanitize=address", "-shared", "-fPIC"];
    compile("g++", &flags, &[control("faults.cpp")], &library);
    compile("g++", &flags[..3], &[control("driver.cpp"), library], &binary);
    let mut command = Command::new(binary);
    command.arg("f!");
    let fault = run(command, "", "f!", &Symbolizer::new()).fault.unwrap();
    assert_eq!((fault.class, &*fault.site.function), (DoubleFree, "double_free"));
    let source = findings::SourceExcerpt::of_site(&fault.site).unwrap();
    assert_eq!(source.line_text, "free(hidden(block));");
}
