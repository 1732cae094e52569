//! The sequences that ship with Crucible.

/// A sequence's name and text.
pub type Check = (&'static str, &'static str);

macro_rules! check {
    ($name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/sequences/", $name, ".seq")))
    };
}
pub(crate) use check;

pub const HANDSHAKE: Check = ("handshake", "a hello\n");
/// The base control.
pub const ROUND_TRIP: Check = check!("round_trip");
pub const ALLOCATION_REUSE: Check = check!("allocation_reuse");

/// The ways to misuse a buffer's life cycle.
pub const STRATEGIES: [Check; 6] = [
    check!("use_after_free"),
    check!("double_free"),
    check!("invented_handle"),
    check!("out_of_order"),
    check!("other_client"),
    check!("read_before_write"),
];
