//! `generate`, `inspect` and `mutate`.

use crate::common::{Project, column};

#[test]
fn generated_files_are_valid_and_rewrite_byte_for_byte() {
    let project = Project::new();
    for format in crucible_formats::all().iter().map(|format| format.name()) {
        let line = format!("generate {} --out {format}", format.to_uppercase());
        let files = column(&project.json(&line, 0)["files"], "");
        for file in &files {
            let record = project.json(&format!("inspect {file} --rewrite copy"), 0);
            assert!(record["format"] == format && record["valid"] == true, "{file}");
            assert_eq!(project.read("copy"), project.read(file));
        }
        project.run(&format!("mutate {} --count 20 --out {format}/mutants", files[0]), 0);
        assert_eq!(project.files(&format!("{format}/mutants")).len(), 20);
    }
}

#[test]
fn a_damaged_file_is_explained_and_another_format_is_refused() {
    let project = Project::new();
    project.model_with_blocks("model", 1);
    project.write("cut", &project.read("model")[..100]);
    let record = project.json("inspect cut", 1);
    assert!(record["valid"] == false && !column(&record["problems"], "").is_empty());
    project.refuses("mutate cut --keep-valid --out mutants", "malformed");

    project.write("notes", "hello");
    project.write("empty", "");
    project.refuses("inspect notes", "no format that Crucible knows");
    assert_eq!(project.json("inspect notes --format text", 0)["format"], "text");
    project.refuses("mutate empty --out mutants", "it is empty");
    project.refuses("inspect absent", "No such file");
    project.refuses("generate gif --out seeds", "not a format");
    assert!(project.json("inspect notes", 2)["error"].is_string());
}

#[test]
fn a_seed_decides_the_mutants_and_none_passes_the_limit() {
    let project = Project::new();
    project.model_with_blocks("model", 1);
    let mutants = |seed: u32, out: &str| {
        project
            .run(&format!("mutate model --count 200 --seed {seed} --max-len 4KiB --out {out}"), 0);
        project.files(out).iter().map(|file| std::fs::read(file).unwrap()).collect::<Vec<_>>()
    };
    let first = mutants(1, "a");
    assert!(first.len() == 200 && first.iter().all(|mutant| mutant.len() <= 4096));
    assert_eq!(first, mutants(1, "b"));
    assert_ne!(first, mutants(2, "c"));
}

#[test]
fn a_model_cannot_write_to_the_terminal() {
    let project = Project::new();
    project.model_with_blocks("model", 1);
    let mut model = project.read("model");
    let at = model.windows(11).position(|window| window == b"block_count").unwrap();
    model[at..at + 4].copy_from_slice(b"\x1b[2J");
    project.write("model", model);
    let shown = project.run("inspect model", 0);
    assert!(shown.contains("[2J") && !shown.contains('\x1b'));
}

#[test]
fn a_four_gibibyte_model_is_inspected_and_cut_down_in_little_memory() {
    let project = Project::new();
    let name = b"token_embd.weight";
    let numbers = |numbers: &[u64]| {
        numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>()
    };
    let table = [
        b"GGUF\x03\0\0\0",
        &numbers(&[1, 0, name.len() as u64])[..],
        name,
        &[2, 0, 0, 0],
        &numbers(&[1 << 15, 1 << 15]),
        &[0; 12],
    ]
    .concat();
    project.write("huge", &table);
    let file = std::fs::File::options().write(true).open(project.path("huge")).unwrap();
    file.set_len((table.len() as u64).next_multiple_of(32) + (4 << 30)).unwrap();
    assert!(project.peak_memory("inspect huge", 0) < 100);
    assert!(project.peak_memory("mutate huge --count 5 --out mutants", 0) < 100);
}

#[test]
fn an_output_link_is_written_through_and_not_replaced() {
    let project = Project::new();
    project.model_with_blocks("model", 1);
    project.write("real", "");
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    project.run("inspect model --rewrite link", 0);
    assert!(project.path("link").is_symlink() && project.read("real") == project.read("model"));
}
