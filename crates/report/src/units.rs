//! Numbers as people read them.

pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

pub fn bytes(value: u64) -> String {
    scaled(value as f64, &[(1.0, "B"), (1024.0, "KiB"), (1048576.0, "MiB"), (1073741824.0, "GiB")])
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        0.0 => "0 s".into(),
        _ => scaled(seconds, &[(0.001, "ms"), (1.0, "s"), (60.0, "min"), (3600.0, "h")]),
    }
}

/// `units` ascend.
fn scaled(value: f64, units: &[(f64, &str)]) -> String {
    let (size, unit) = units.iter().rfind(|(size, _)| value >= *size).unwrap_or(&units[0]);
    format!("{} {unit}", (value / size * 10.0).round() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_the_largest_unit_that_fits() {
        assert_eq!([bytes(0), bytes(1536), bytes(2 << 30)], ["0 B", "1.5 KiB", "2 GiB"]);
        assert_eq!([duration(0.25), duration(90.0)], ["250 ms", "1.5 min"]);
        assert_eq!([count(1, "run"), count(1234567, "run")], ["1 run", "1,234,567 runs"]);
    }
}
