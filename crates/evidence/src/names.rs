//! One spelling for a function, whichever compiler or demangler wrote it.

use regex::Regex;
use std::sync::LazyLock;

pub const LAMBDA: &str = "{lambda}";

static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let clone = r"\.(?:part|isra|cold|constprop|lto_priv|llvm|localalias|__uniq|specialized)\b(?:\.[0-9]+)*";
    let scope = r"\(anonymous namespace\)::|\{anonymous\}::";
    Regex::new(&format!(r"(?-u){clone}|{scope}|::h[0-9a-f]{{16}}\b|@[@A-Za-z0-9_.]*$")).unwrap()
});
static CLOSURE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$_[0-9]+|'lambda[0-9]*'|\{\{closure\}\}").unwrap());

/// Demangles a symbol, or returns it as it is.
pub fn demangle(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let cpp = || {
        let (parsed, _clone_suffix) = cpp_demangle::Symbol::with_tail(symbol.as_bytes()).ok()?;
        parsed.demangle_with_options(&options).ok()
    };
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) if !symbol.starts_with("_ZN") || symbol.contains("17h") => format!("{rust:#}"),
        _ => symbol.starts_with("_Z").then(cpp).flatten().unwrap_or_else(|| symbol.into()),
    }
}

/// Keeps a function's scopes and name. Types, parameters, tags and numbering go.
pub fn normalize(name: &str) -> String {
    let name = NOISE.replace_all(name, "");
    let name = CLOSURE.replace_all(&name, "{}");
    let mut plain = String::new();
    let mut rest = name.trim();
    if rest.starts_with('<') {
        // Rust's `<Type as Trait>::method` is named after its type.
        let (group, after) = split_group(rest);
        let own_type = group.trim_start_matches(['<', '&']).trim_start_matches("mut ");
        plain.push_str(own_type.split(['<', '>', ' ']).next().unwrap_or_default());
        rest = after;
    }
    while let Some(next) = rest.chars().next() {
        let starts_word = !plain.ends_with(is_word);
        if let Some((operator, after)) = starts_word.then(|| split_operator(rest)).flatten() {
            plain.push_str(operator);
            rest = after;
        } else if matches!(next, '<' | '(' | '[' | '{') {
            if next == '{' {
                plain.push_str(LAMBDA);
            } else if plain.ends_with("::") {
                plain.truncate(plain.len() - 2);
            }
            rest = split_group(rest).1;
        } else if let Some(after) = after_qualifier(rest) {
            rest = after;
        } else {
            rest = &rest[next.len_utf8()..];
            if next != ' ' {
                plain.push(next);
            } else if !rest.starts_with(['<', '[']) {
                // What came before was the return type.
                plain.clear();
            }
        }
    }
    plain
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn after_qualifier(text: &str) -> Option<&str> {
    let after =
        [" const", " volatile", " &&", " &"].iter().find_map(|word| text.strip_prefix(word));
    after.filter(|after| !after.starts_with(is_word))
}

/// Splits off a leading `operator…`, whose brackets and spaces are part of the name.
fn split_operator(text: &str) -> Option<(&str, &str)> {
    let symbol = text.strip_prefix("operator")?;
    let length = if symbol.starts_with("()") || symbol.starts_with("[]") {
        2
    } else if symbol.starts_with(' ') {
        symbol.find(['(', '<']).unwrap_or(symbol.len())
    } else {
        symbol.find(|c| !"+-*/%^&|~!=<>,".contains(c)).unwrap_or(symbol.len())
    };
    (length > 0).then(|| text.split_at("operator".len() + length))
}

/// Splits after the bracket that closes the one at the start of `text`.
fn split_group(text: &str) -> (&str, &str) {
    let mut closers = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => closers.push(b')'),
            b'[' => closers.push(b']'),
            b'{' => closers.push(b'}'),
            // Inside other brackets, `<` may be a comparison that nothing closes.
            b'<' if matches!(closers.last(), None | Some(b'>')) => closers.push(b'>'),
            b'>' if text[..at].ends_with('-') => {}
            _ if closers.last() == Some(&byte) => drop(closers.pop()),
            _ => {}
        }
        if closers.is_empty() {
            return text.split_at(at + 1);
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_function_agree() {
        let lambda = "Loader::load::{lambda}::operator()";
        for (written, plain) in [
            ("read_key.part.0.isra.3", "read_key"),
            ("read_key(int) [clone .cold]", "read_key"),
            ("(anonymous namespace)::load[abi:cxx11](char const*)", "load"),
            (
                "std::pair<int, char> const& m::Reader<(1<2)>::get<int>(long) const &",
                "m::Reader::get",
            ),
            ("Loader::load(int) const::$_12::operator()(int) const", lambda),
            ("auto Loader::load()::'lambda0'(auto)::operator()<int>(auto) const", lambda),
            ("Loader::load()::{lambda(std::vector<int>&)#2}::operator()(int)", lambda),
            ("Shape& operator<< <int>(Shape&, int)", "operator<<"),
            ("Shape::operator->() const", "Shape::operator->"),
            ("operator new[](unsigned long)", "operator new[]"),
            ("graph::operator_count(int)", "graph::operator_count"),
            ("<m::Tensor<T> as core::ops::Drop>::drop::h0123456789abcdef", "m::Tensor::drop"),
            ("m::load::<u8>::{closure#1}", "m::load::{lambda}"),
            ("m::load::{{closure}}", "m::load::{lambda}"),
            ("_ZN5modelL6divideEi.constprop.0", "model::divide"),
            ("_ZN5model6TensorIiE9null_readEi", "model::Tensor::null_read"),
            ("_ZN1m4load17h0123456789abcdefE", "m::load"),
            ("Reader::check const", "Reader::check"),
            ("int const& construct<int>()", "construct"),
            ("f", "f"),
        ] {
            assert_eq!(normalize(&demangle(written)), plain, "{written}");
            assert_eq!(normalize(plain), plain);
        }
    }
}
