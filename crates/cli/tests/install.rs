//! The two ways to install, each used without a checkout by a user who is not root.

use crate::common::{Project, column, control_source, text};
use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::Path,
    process::Command,
};

const NOBODY: u32 = 65534;

fn shell(project: &Project, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.current_dir(project.path("")).env("CHECKOUT", control_source(".."));
    text(&project.expect(shell.args(["-euc", script]), 0).stdout)
}

#[test]
fn man_pages_and_completions_cover_nested_commands() {
    let project = Project::new();
    project.succeeds("man --out man1");
    assert!(text(&project.read("man1/crucible-cluster-submit.1")).contains("shards"));
    project.write("crucible.bash", project.run("completions bash", 0));
    let complete = "source crucible.bash; COMP_WORDS=(crucible cluster col); COMP_CWORD=2; \
                    _crucible crucible col cluster; echo $COMPREPLY";
    assert_eq!(shell(&project, &format!("bash -c '{complete}'")), "collect\n");
}

#[test]
#[ignore = "builds every crate from its package; `make test-heavy` runs it"]
fn the_crates_pass_cargo_package() {
    let script = "cd \"$CHECKOUT\"; cargo package --workspace --locked --allow-dirty \
                  --exclude xtask --exclude fuzz-parsers";
    shell(&Project::new(), script);
}

#[test]
#[ignore = "builds the last commit, and llama.cpp from an empty cache; `make test-heavy` runs it"]
fn both_installations_fuzz_llama_without_a_checkout() {
    let project = Project::new();
    let builds = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed");
    // The clone and cargo's copy of it are gone before either program runs.
    shell(
        &project,
        &format!(
            r#"mkdir home archive; clone=$(mktemp -d); git clone -q "$CHECKOUT" "$clone/installed-crucible"
            cargo install -q --locked --git "file://$clone/installed-crucible" crucible-fuzz --root cargo --target-dir '{}'
            rm -rf "$clone" "${{CARGO_HOME:-$HOME/.cargo}}"/git/*/installed-crucible-*
            tar -xzf "$("$CHECKOUT/scripts/dist")" -C archive --strip-components=1
            mkdir rust rust/bin rust/lib; sysroot=$(rustc --print sysroot)
            cp "$sysroot"/bin/cargo "$sysroot"/bin/rustc rust/bin; cp -r "$sysroot"/lib/lib* rust/lib"#,
            builds.display()
        ),
    );
    for file in [
        "include/crucible_mutator.h",
        "share/man/man1/crucible-fuzz.1",
        "share/zsh/site-functions/_crucible",
    ] {
        assert!(project.path("archive").join(file).is_file(), "{file}");
    }
    fs::set_permissions(project.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    fs::set_permissions(project.path("home"), fs::Permissions::from_mode(0o777)).unwrap();
    let run = |installation: &str, line: &str, code| {
        let mut command = Command::new(project.path(installation).join("bin/crucible"));
        command.args(line.split(' ')).current_dir(project.path("home")).env_clear();
        command.envs(std::env::vars().filter(|(name, _)| name.starts_with("SSL_CERT_")));
        command.env("PATH", format!("{}:/usr/bin:/bin", project.path("rust/bin").display()));
        command.env("HOME", project.path("home")).env("XDG_CACHE_HOME", project.path("home/xdg"));
        // SAFETY: a plain system call.
        if unsafe { libc::geteuid() } == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        project.expect(&mut command, code)
    };
    for installation in ["cargo", "archive"] {
        let line = format!("--json fuzz llama/model --time 3s --out {installation}");
        let fuzzed: serde_json::Value =
            serde_json::from_slice(&run(installation, &line, 0).stdout).unwrap();
        assert_eq!(column(&fuzzed["controls"], "/result"), ["passed"; 11]);
    }
    let with_mutator = "harness build llama/gguf --engine libfuzzer";
    assert!(text(&run("cargo", with_mutator, 2).stderr).contains("release archive"));
    run("archive", with_mutator, 0);
    run("archive", "verify-mutators", 0);
    run("archive", "cache clean", 0);
    assert!(project.path("home/xdg/crucible").is_dir() && project.files("home/xdg").is_empty());
}
