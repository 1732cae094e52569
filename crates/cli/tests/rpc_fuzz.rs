//! The RPC harnesses and `crucible rpc fuzz`. Nothing here depends on a fault in ggml.

use crate::common::{Project, control_source};
use crucible_formats::{Mutation, Rng};
use crucible_harness::{
    Replayer, Selection, Target,
    build::{Driver, library_arguments},
};
use crucible_rpc::{HARNESS, Profile, Script, fuzz::seed_script};
use serde_json::Value;

#[test]
fn the_backend_computes_most_generated_graphs() {
    let selection = Selection { harness: "rpc/graph".into(), ..Selection::default() };
    let target = Target::open(&selection, &|_| {}).unwrap();
    let format = crucible_workflow::formats::of_target(&target).unwrap().unwrap();
    let fresh = format.strategies().iter().position(|it| it.name == "rpc.graph.fresh").unwrap();
    let (seeds, mut replayer) = (format.generate(), Replayer::new(&target));
    let (seed, mut rng, mut graph) =
        (format.parse(&seeds[0].bytes).unwrap(), Rng::with_seed(1), Vec::new());
    let mut computes = |input: &[u8]| {
        let run = replayer.screen(input, None).unwrap().unwrap();
        run.survived && run.stages == Some(2)
    };
    let profile = Profile::derive(&target.binary).unwrap();
    assert!(!computes(
        &seed_script(&profile, "a hello\na graph_compute nodes=9").unwrap().encode()
    ));
    let computed = (0..300).filter(|_| {
        let made = seed.mutate(&[fresh], &mut Mutation::new(&mut rng, 1 << 16), &mut graph);
        made.is_ok() && computes(&graph)
    });
    let computed = computed.count();
    assert!(computed > 240, "{computed} of 300");
}

#[test]
fn a_finding_is_shrunk_and_is_reproduced_only_on_a_server_that_has_the_fault() {
    let project = Project::new();
    let mut build = project.command("harness build --out harness --entry");
    build.arg(control_source("rpc/planted_harness.cpp")).arg("--");
    project.expect(build.args(library_arguments(HARNESS, Driver::Crucible, &|_| {}).unwrap()), 0);
    let noise = "a get_alignment\n".repeat(9);
    project.write(
        "seeds/clear.seq",
        format!(
            "a hello\n{noise}a alloc_buffer size=8 -> $it\n{noise}a buffer_clear remote_ptr=$it"
        ),
    );

    for (name, time, verdict) in
        [("careless-clear", "4s", "reproduced"), ("sound", "1s", "not_reproduced")]
    {
        let server = project.planted_server(name);
        let done = project.succeeds(&format!("rpc fuzz harness {server} --seeds seeds --max-len 500 --time {time} --jobs 1 --seed 1 --out out"));
        let find = |list: &str, pointer: &str, value: &Value| {
            done[list]
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it.pointer(pointer) == Some(value))
                .unwrap()
                .clone()
        };
        let finding = find("findings", "/site/function", &"planted_clear".into());
        let replay = find("replays", "/stable", &finding["stable"]);
        assert_eq!(replay["verdict"], verdict);
        let reproducer = finding["variants"][0]["reproducer"]["path"].as_str().unwrap();
        project.succeeds(&format!("minimize harness {reproducer} --out small"));
    }
    let profile = Profile::load(&project.path("profile.json"), None).unwrap();
    let text = Script::decode(&project.read("small")).unwrap().0.to_text(&profile);
    let commands: Vec<_> = text.lines().filter_map(|line| line.split(' ').nth(1)).collect();
    assert_eq!(commands, ["hello", "alloc_buffer", "buffer_clear"]);
}
