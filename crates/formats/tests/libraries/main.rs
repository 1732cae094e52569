//! Each format against its own library, which the Python script of its name drives.
//! `scripts/libraries` installs those libraries.

mod onnx;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crucible_formats::{Chooser, Format, Mutation, Rng, by_name, detect_file};

const MUTANTS: usize = 1000;

fn here() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/libraries")
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    files
}

fn run(script: &Path, job: &str, folder: &Path) -> String {
    let python = std::env::var_os("LIBRARIES_PYTHON").map_or_else(
        || here().join("../../../../target/format-libraries/bin/python"),
        PathBuf::from,
    );
    let output = Command::new(python).arg("-B").arg(script).arg(job).arg(folder).output();
    let output = output.expect("run scripts/libraries first");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// The library's files, once they have been found valid and rewritten exactly.
fn written_by_the_library(format: &dyn Format, script: &Path) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    run(script, "write", folder.path());
    let check = |path: PathBuf| {
        let (bytes, name) = (fs::read(&path).unwrap(), path.to_string_lossy());
        assert_eq!(detect_file(&name, &bytes).map(Format::name), Some(format.name()), "{name}");
        let (document, mut rewritten) = (format.parse(&bytes).unwrap(), Vec::new());
        assert_eq!(document.problems(), [""; 0], "{name}");
        document.write_to(&mut rewritten).unwrap();
        assert!(rewritten == bytes, "{name}");
        drop(document);
        bytes
    };
    files(folder.path()).into_iter().map(check).collect()
}

fn agrees_with_its_library(script: &Path) {
    // The prefix keeps a script from hiding the package that it imports.
    let stem = script.file_stem().unwrap().to_str().unwrap();
    let format = by_name(&stem.strip_prefix("with_").unwrap().replace('_', "-")).unwrap();
    let mut parents = written_by_the_library(format, script);
    assert!(!parents.is_empty());
    let folder = tempfile::tempdir().unwrap();
    let save = |name: String, bytes: &[u8]| {
        fs::write(folder.path().join(name).with_added_extension(format.extension()), bytes).unwrap()
    };
    for seed in format.starter_seeds() {
        save(format!("seed-{}", seed.name), &seed.bytes);
        parents.push(seed.bytes);
    }
    save("broken".into(), &[0xff; 64]);

    let (chooser, mut rng, mut mutant) =
        (Chooser::new(format, true), Rng::with_seed(1), Vec::new());
    let (mut distinct, mut with_other_fields) = (HashSet::new(), 0);
    for (number, parent) in parents.iter().cycle().take(MUTANTS).enumerate() {
        let (document, donor) = (format.parse(parent).unwrap(), rng.choice(&parents));
        let mut mutation =
            Mutation { donor: donor.map(Vec::as_slice), ..Mutation::new(&mut rng, 1 << 20) };
        let stack = chooser.mutate(&*document, &mut mutation, &mut mutant).unwrap();
        let names: Vec<_> = stack.iter().map(|&index| format.strategies()[index].name).collect();
        save(format!("{number}-{}", names.join("+")), &mutant);
        with_other_fields +=
            usize::from(format.parse(&mutant).unwrap().fields() != document.fields());
        distinct.insert(mutant.clone());
    }
    let refusals = run(script, "read", folder.path());
    let refused = |prefix| refusals.lines().filter(|line| line.starts_with(prefix)).count();
    assert_eq!((refused("broken"), refused("seed-")), (1, 0), "{refusals}");
    let read = MUTANTS + 1 - refused("");
    println!(
        "{}: of {MUTANTS} mutants, {read} read, {} distinct, {with_other_fields} with other fields",
        format.name(),
        distinct.len()
    );
    assert!(read * 100 >= MUTANTS * 99, "{refusals}");
    assert!(distinct.len() * 10 >= MUTANTS * 9 && with_other_fields * 2 > MUTANTS);
}

fn check_scripts_in(folder: &Path) {
    let wanted =
        std::env::var("FORMAT").ok().map(|name| format!("with_{}.py", name.replace('-', "_")));
    let is_wanted = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        wanted.as_ref().map_or(name.starts_with("with_"), |wanted| name == wanted)
    };
    let scripts: Vec<_> = files(folder).into_iter().filter(is_wanted).collect();
    assert!(!scripts.is_empty());
    scripts.iter().for_each(|script| agrees_with_its_library(script));
}

#[test]
fn files_rewrite_exactly_and_valid_mutants_are_read() {
    check_scripts_in(&here());
}

#[test]
#[ignore = "needs LIBRARIES_PYTHON to name a Python that has PyTorch"]
fn pytorch_agrees() {
    check_scripts_in(&here().join("heavy"));
}
