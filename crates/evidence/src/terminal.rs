//! Untrusted text, made safe to print.

/// Escapes whatever could move the cursor or reorder text, and keeps line breaks and tabs.
pub fn terminal_text(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// Like [`terminal_text`], for a value that must not start a line of its own.
pub fn terminal_line(text: &str) -> String {
    escape(text, &[])
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let changes_layout = matches!(
            c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if (c.is_control() || changes_layout) && !kept.contains(&c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_shown_and_not_obeyed() {
        let hostile = "é\x1b[2J\u{9b}\r\u{202e}\n\tb";
        assert_eq!(terminal_text(hostile), "é\\u{1b}[2J\\u{9b}\\r\\u{202e}\n\tb");
        assert_eq!(terminal_line("a\nb"), "a\\nb");
    }
}
