//! Fails an assertion.

fn read_header(length: usize) {
    assert!(length >= 24);
}

fn main() {
    read_header(std::env::args().count());
}
