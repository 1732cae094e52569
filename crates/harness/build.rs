//! The harnesses and the runtime are embedded, so a change to them must rebuild this crate. Both
//! are links to the workspace's folders, which `cargo package` follows.

fn main() {
    println!("cargo::rerun-if-changed=harnesses");
    println!("cargo::rerun-if-changed=runtime");
}
