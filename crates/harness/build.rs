//! The harnesses and the runtime are embedded, so a change to them must rebuild this crate.

fn main() {
    println!("cargo::rerun-if-changed=../../harnesses");
    println!("cargo::rerun-if-changed=../../runtime");
}
