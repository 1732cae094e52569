//! From text to a sequence.

use super::values::{self, MAX_BYTES, Names};
use crate::{
    Marker, Profile, RpcError, Script, Sequence,
    graph::Graph,
    message::{Message, Slot},
    profile::{Command, Layout, Tail},
    script::{CLIENTS, MAX_STEPS, Step},
    sequence::{Demand, Expectation},
};

const KEEP: &str = "->";
/// The `@` words of one step.
const MAX_LINKS: usize = 1 << 14;

/// A word, and the line that it is on.
type Word<'t> = (usize, &'t str);

struct Reader<'a> {
    profile: &'a Profile,
    marker: &'a Marker,
    names: Names<'a>,
}

/// A step whose words are still coming.
#[derive(Default)]
struct Draft<'a> {
    step: Step,
    demand: Demand,
    command: Option<&'a Command>,
    /// Of every request. Outside a graph, each tensor has a place in the head.
    parts: Graph,
    tensor: Option<usize>,
    data: Vec<u8>,
    /// Takes the place of all fields.
    raw: Option<Message>,
    has_body: bool,
    has_fields: bool,
    has_expectation: bool,
}

/// A word that came again would silently take the first one's place.
fn only_once(is_given: &mut bool, words: &str) -> Result<(), String> {
    match std::mem::replace(is_given, true) {
        true => Err(format!("a step takes only one {words}")),
        false => Ok(()),
    }
}

impl Sequence {
    pub fn parse(text: &str, profile: &Profile, marker: Marker) -> Result<Self, RpcError> {
        let paragraphs = paragraphs(text.trim_start_matches('\u{feff}'));
        let mut names = Vec::new();
        for pair in paragraphs.iter().flat_map(|words| words.windows(2)) {
            let name = pair[1].1.strip_prefix('$').and_then(|name| name.split('@').next());
            let is_new =
                |name: &&str| pair[0].1 == KEEP && names.len() < 256 && !names.contains(name);
            names.extend(name.filter(is_new));
        }
        let reader = Reader { profile, marker: &marker, names: Names(names) };
        let (mut steps, mut demands, mut size) = (Vec::new(), Vec::new(), 0);
        for words in &paragraphs {
            let (step, demand) = reader.step(words)?;
            size += step.message.bytes.len();
            if let Expectation::Reply(bytes) = &demand.expectation {
                size += bytes.len();
            }
            if size > MAX_BYTES || steps.len() == MAX_STEPS {
                let why = format!("{} and {MAX_STEPS} steps", values::too_large());
                return Err(RpcError::Sequence { line: demand.line, why });
            }
            steps.push(step);
            demands.push(demand);
        }
        if steps.is_empty() {
            return Err(RpcError::Sequence { line: 1, why: "there is no step".into() });
        }
        Ok(Self { script: Script { steps }, demands, marker })
    }
}

/// The words of each step. An indented line goes on with the step before it.
fn paragraphs(text: &str) -> Vec<Vec<Word<'_>>> {
    let mut paragraphs: Vec<Vec<Word<'_>>> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or(line);
        let words = line.split_whitespace().map(|word| (number, word));
        match paragraphs.last_mut() {
            _ if line.trim().is_empty() => {}
            Some(last) if line.starts_with(char::is_whitespace) => last.extend(words),
            _ => paragraphs.push(words.collect()),
        }
    }
    paragraphs
}

impl<'a> Reader<'a> {
    fn step(&self, words: &[Word<'_>]) -> Result<(Step, Demand), RpcError> {
        let at = |line| move |why| RpcError::Sequence { line, why };
        let line = words[0].0;
        let mut draft =
            self.start(words[0].1, words.get(1).map_or("", |it| it.1)).map_err(at(line))?;
        let mut rest = words.iter().skip(2);
        while let Some(&(line, word)) = rest.next() {
            match (word, word.split_once('='), word.strip_suffix(':')) {
                (KEEP, ..) => self.keep(&mut draft, rest.next().map_or("", |it| it.1)),
                (_, Some((key, value)), _) => {
                    self.assign(&mut draft, &key.to_ascii_lowercase(), value)
                }
                (_, _, Some(name)) => self.open_tensor(&mut draft, name),
                _ => Err(format!("{word:?} is not of the form field=value")),
            }
            .map_err(at(line))?;
        }
        if draft.raw.is_some() && draft.has_fields {
            return Err(at(line)("raw= is the whole body, so no field goes beside it".into()));
        }
        let is_judged = draft.has_expectation && draft.demand.expectation != Expectation::Any;
        if draft.step.command.is_none() && is_judged {
            return Err(at(line)("close has no answer to expect".into()));
        }
        let Draft { mut step, demand, command, parts, data, raw, .. } = draft;
        step.message = match (raw, command) {
            (Some(raw), _) => raw,
            (_, Some(Command { tail: Tail::Graph, .. })) => parts.message(self.profile),
            _ => {
                let (mut message, places) = (parts.head, command.map(|it| &it.request.tensors));
                for ((_, start), tensor) in places.into_iter().flatten().zip(&parts.tensors) {
                    message.replace(*start, tensor);
                }
                message.append(&data.into());
                message
            }
        };
        Ok((step, Demand { line, ..demand }))
    }

    fn start(&self, client: &str, name: &str) -> Result<Draft<'a>, String> {
        let mut draft = Draft::default();
        draft.step.client = match client.to_ascii_lowercase().as_bytes() {
            &[letter] if (b'a'..b'a' + CLIENTS).contains(&letter) => letter - b'a',
            _ => return Err(format!("a step starts with its client, a to d, and not {client:?}")),
        };
        let number = name.strip_prefix("command_").and_then(|number| number.parse().ok());
        draft.command = self.profile.command(name);
        draft.step.command = draft.command.map(|command| command.number).or(number);
        if draft.step.command.is_none() && !name.eq_ignore_ascii_case("close") {
            let known: Vec<_> = self.profile.commands.iter().map(|it| it.name.as_str()).collect();
            return Err(format!("{name:?} is not a command of this build ({})", known.join(", ")));
        }
        if let Some(Command { request, .. }) = draft.command {
            draft.parts.head = Message::zeroed(request.size);
            draft.parts.tensors =
                vec![Message::zeroed(self.profile.tensor.size); request.tensors.len()];
        }
        Ok(draft)
    }

    fn keep(&self, draft: &mut Draft<'_>, word: &str) -> Result<(), String> {
        let (name, at) = match word.split_once('@') {
            Some((name, at)) => (name, at.parse().ok()),
            None => (word, draft.command.and_then(Command::kept_at)),
        };
        draft.step.keep_at = at.ok_or("this command's reply holds no address to keep")?;
        draft.step.keep = self.names.handle(name)?;
        Ok(())
    }

    fn open_tensor(&self, draft: &mut Draft<'_>, name: &str) -> Result<(), String> {
        let (tensors, size) = (&mut draft.parts.tensors, self.profile.tensor.size);
        let places = draft.command.map_or(&[][..], |command| &command.request.tensors);
        draft.tensor = places.iter().position(|(place, _)| place.eq_ignore_ascii_case(name));
        if draft.command.is_some_and(|it| it.tail == Tail::Graph)
            && name.eq_ignore_ascii_case("tensor")
        {
            if tensors.len() * size > MAX_BYTES {
                return Err(values::too_large());
            }
            draft.tensor = Some(tensors.len());
            tensors.push(Message::zeroed(size));
        }
        draft.tensor.map(drop).ok_or(format!("this command has no tensor called {name:?}"))
    }

    fn assign(&self, draft: &mut Draft<'_>, key: &str, value: &str) -> Result<(), String> {
        let (tail, empty) = (draft.command.map(|command| command.tail), Layout::default());
        let request = draft.command.map_or(&empty, |command| &command.request);
        match key {
            "expect" | "reply" => only_once(&mut draft.has_expectation, "expect= or reply=")?,
            "raw" | "bytes" => only_once(&mut draft.has_body, "raw= or bytes=")?,
            _ => draft.has_fields |= key != "check" && !key.starts_with('@'),
        }
        if let Some((index, field)) = draft.tensor.zip(self.profile.tensor.field(key)) {
            return self.names.assign(self.profile, &mut draft.parts.tensors[index], field, value);
        }
        if let Some(field) = request.field(key) {
            return self.names.assign(self.profile, &mut draft.parts.head, field, value);
        }
        let offset = key.strip_prefix('@').and_then(|offset| offset.parse::<u32>().ok());
        match (key, offset.zip(draft.raw.as_mut())) {
            (_, Some((_, raw))) if raw.links.len() >= MAX_LINKS => {
                return Err(format!("a step has at most {MAX_LINKS} addresses"));
            }
            (_, Some((offset, raw))) if offset as usize + 8 <= raw.bytes.len() => {
                self.names.put(raw, Slot::plain(offset as usize, 8), value)?;
            }
            ("raw", _) => draft.raw = Some(values::data(value, self.marker)?.into()),
            ("bytes", _) if tail == Some(Tail::Data) => {
                draft.data = values::data(value, self.marker)?
            }
            ("nodes", _) if tail == Some(Tail::Graph) => {
                let node = |word| values::number(word, Slot::plain(0, 8));
                draft.parts.nodes = value.split(',').map(node).collect::<Result<_, _>>()?;
            }
            ("expect", _) => draft.demand.expectation = expectation(value)?,
            ("reply", _) => {
                draft.demand.expectation = Expectation::Reply(values::data(value, self.marker)?)
            }
            ("check", _) => draft.demand.check = Some(value.into()),
            _ => {
                let of_tensor = draft.tensor.iter().flat_map(|_| &self.profile.tensor.fields);
                let known: Vec<_> =
                    request.fields.iter().chain(of_tensor).map(|it| it.name.as_str()).collect();
                return Err(format!("{key:?} is not a field here ({})", known.join(", ")));
            }
        }
        Ok(())
    }
}

fn expectation(word: &str) -> Result<Expectation, String> {
    Ok(match word.to_ascii_lowercase().as_str() {
        "served" => Expectation::Served,
        "refused" => Expectation::Refused,
        "any" => Expectation::Any,
        "no_marker" => Expectation::NoMarker,
        _ => return Err(format!("expect takes served, refused, any or no_marker, not {word:?}")),
    })
}
