//! A Rust target with one planted fault: an input's first byte is an unchecked index.

#[unsafe(no_mangle)]
extern "C" fn look_up(index: u8) -> u8 {
    [1, 2, 3][usize::from(index)]
}
