//! `crucible.toml`: a project's settings, which become the defaults of the flags that they name.

use anyhow::{anyhow, bail};
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};
use crucible_evidence::store;
use std::path::Path;
use toml::{Table, Value};

const FILE: &str = "crucible.toml";
const SIZE_LIMIT: u64 = 1 << 20;
/// Each of these has a table of its own.
const COMMANDS: [&str; 2] = ["fuzz", "ci"];
/// These mean the same to every command, so they may stand outside the tables.
const SHARED: [&str; 9] =
    ["harness", "source", "format", "schema", "root", "seeds", "max-len", "timeout", "jobs"];

/// These describe the file's own harness, and no other that the command line names.
const OF_THE_HARNESS: [&str; 5] = ["source", "format", "schema", "root", "seeds"];

/// Parses the command line. Bad usage ends the process, and a bad file is an error.
pub fn parse<T: Parser>() -> anyhow::Result<T> {
    let mut words = std::env::args_os().skip(1);
    let chosen = words.find(|word| !word.as_encoded_bytes().starts_with(b"-"));
    let has_settings = chosen.is_some_and(|word| COMMANDS.iter().any(|name| word == *name));
    if !has_settings || Path::new(FILE).symlink_metadata().is_err() {
        return Ok(T::parse());
    }
    let Some(bytes) = store::read_at_most(Path::new(FILE), SIZE_LIMIT)? else {
        bail!("{FILE} is larger than 1 MiB");
    };
    let settled = |left_out| {
        with_settings(T::command(), &bytes, left_out).map_err(|cause| anyhow!("{FILE}: {cause}"))
    };
    let program = settled(&[])?;
    let mut matches = program.clone().get_matches();
    if names_another_harness(&program, &matches) == Some(true) {
        matches = settled(&OF_THE_HARNESS)?.get_matches();
    }
    Ok(T::from_arg_matches(&matches)?)
}

/// `None` if the file names no harness.
fn names_another_harness(program: &Command, matches: &ArgMatches) -> Option<bool> {
    let (name, given) = matches.subcommand()?;
    let flag =
        program.find_subcommand(name)?.get_arguments().find(|it| it.get_id() == "harness")?;
    Some(given.get_raw("harness")?.next()? != flag.get_default_values().first()?.as_os_str())
}

fn with_settings(mut program: Command, bytes: &[u8], left_out: &[&str]) -> anyhow::Result<Command> {
    let mut shared: Table = toml::from_slice(bytes)?;
    let tables = COMMANDS.map(|name| (name, shared.remove(name)));
    if let Some(key) = shared.keys().find(|key| !SHARED.contains(&key.replace('_', "-").as_str())) {
        bail!("unknown key `{key}`; the keys outside [fuzz] and [ci] are {}", SHARED.join(", "));
    }
    for (name, table) in tables {
        let Value::Table(own) = table.unwrap_or(Table::new().into()) else {
            bail!("`{name}` must be a table, written [{name}]");
        };
        let shared = shared.iter().map(|setting| (String::new(), setting));
        let own = own.iter().map(|setting| (format!("{name}."), setting));
        for (prefix, (key, value)) in
            shared.chain(own).filter(|(_, (key, _))| !left_out.contains(&key.as_str()))
        {
            let flags = program.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
            let flag = with_default(&flags.collect::<Vec<_>>(), key, value)
                .map_err(|cause| anyhow!("`{prefix}{key}`: {cause}"))?;
            program = program
                .mut_subcommand(name, |command| command.mut_arg(flag.get_id().clone(), |_| flag));
        }
    }
    Ok(program)
}

fn with_default(flags: &[&Arg], key: &str, value: &Value) -> anyhow::Result<Arg> {
    let key_of = |flag: &Arg| flag.get_long().unwrap_or(flag.get_id().as_str()).to_owned();
    let Some(&flag) = flags.iter().find(|flag| key_of(flag) == key.replace('_', "-")) else {
        let settings = flags.iter().filter(|flag| flag.get_action().takes_values());
        let keys: Vec<_> = settings.map(|flag| key_of(flag)).collect();
        bail!("unknown key; the keys here are {}", keys.join(", "));
    };
    let values = match (flag.get_action(), value) {
        (ArgAction::Append, Value::Array(values)) => values.as_slice(),
        (ArgAction::Append | ArgAction::Set, one) => std::slice::from_ref(one),
        // A file in someone's checkout must not be able to lift the sandbox or publish a stack.
        _ => bail!("only the flag --{} can switch this on", key_of(flag)),
    };
    let texts: anyhow::Result<Vec<_>> = values.iter().map(|value| checked(flag, value)).collect();
    Ok(flag.clone().required(false).default_values(texts?))
}

/// The value as the flag would take it. clap wants its defaults to live for ever.
fn checked(flag: &Arg, value: &Value) -> anyhow::Result<&'static str> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        other => bail!("it takes a string or a whole number, not this {}", other.type_str()),
    };
    let alone = Arg::new("value").required(true).value_parser(flag.get_value_parser().clone());
    if let Err(error) = Command::new(FILE).arg(alone).try_get_matches_from([FILE, "--", &text]) {
        let message = error.to_string().replace(" for '<value>'", "");
        bail!("{}", message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default());
    }
    Ok(text.leak())
}
