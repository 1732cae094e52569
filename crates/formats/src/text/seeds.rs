//! Short texts.

use crate::Seed;
use crate::shared::syntax::seeds;

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[
        ("english", "We've sold 1234 cups,  haven't we?\n"),
        ("scripts", "Café Привет 你好 ١٢٣ 😀\n"),
    ])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[
        ("code", "if (x_1 >= 0.5) {\r\n\treturn \"ok\";\r\n}\r\n"),
        ("marks", "\u{feff}e\u{301}\u{323} 👩\u{200d}🔬\u{a0}\u{3000}\u{10ffff}"),
    ])
}
