//! Every command, flag and link in the manual exists.

use anyhow::Result;
use crucible_evidence::store;
use crucible_workflow::gates::Tally;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    process::Command,
};

/// Flags of other programs, which the manual names without their command.
const FOREIGN_FLAGS: [&str; 3] = ["--nocapture", "--host", "--port"];

/// A command as its `--help` describes it.
#[derive(Default)]
pub struct Usage {
    pub flags: BTreeSet<String>,
    pub commands: BTreeMap<String, Usage>,
}

impl Usage {
    pub fn of_crucible() -> Result<Self> {
        Self::of(&super::crucible()?, &[])
    }

    fn of(program: &Path, path: &[&str]) -> Result<Self> {
        let help =
            String::from_utf8(Command::new(program).args(path).arg("--help").output()?.stdout)?;
        let mut usage = Self::default();
        for line in help.lines() {
            let flag = line.split_whitespace().find(|word| !word.ends_with(','));
            usage.flags.extend(flag.filter(|it| it.starts_with("--")).map(String::from));
        }
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        for name in
            listed.map_while(|line| line.split_whitespace().next()).filter(|it| *it != "help")
        {
            usage.commands.insert(name.into(), Self::of(program, &[path, &[name]].concat())?);
        }
        Ok(usage)
    }

    /// The command that the first words name, and the rest of them.
    pub fn find<'w>(&self, words: &'w [String]) -> (&Self, &'w [String]) {
        match words.split_first().and_then(|(first, rest)| Some((self.commands.get(first)?, rest)))
        {
            Some((command, rest)) => command.find(rest),
            None => (self, words),
        }
    }

    fn has_somewhere(&self, flag: &str) -> bool {
        self.flags.contains(flag) || self.commands.values().any(|it| it.has_somewhere(flag))
    }

    /// The first word after `crucible` that is no command or flag of it.
    pub fn unknown<'w>(&self, words: &'w [String]) -> Option<&'w str> {
        let (command, rest) = self.find(words.strip_prefix(&["--json".into()]).unwrap_or(words));
        let name = rest.first().filter(|it| !command.commands.is_empty() && !it.starts_with('-'));
        name.map(String::as_str).or_else(|| flags(rest).find(|flag| !command.flags.contains(*flag)))
    }
}

fn flags(words: &[String]) -> impl Iterator<Item = &str> {
    let own = words.iter().take_while(|word| *word != "--").filter(|word| word.starts_with("--"));
    own.filter_map(|word| word.split('=').next())
}

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    /// The commands of `sh` blocks that start with `crucible`.
    pub examples: Vec<String>,
    spans: Vec<String>,
    links: Vec<String>,
    anchors: Vec<String>,
}

pub fn pages(root: &Path) -> Result<Vec<Page>> {
    let mut files = store::files_below(&root.join("docs"))?;
    files.retain(|file| file.extension().is_some_and(|end| end == "md"));
    files.insert(0, root.join("README.md"));
    files.into_iter().map(|path| Ok(Page::read(&store::read_text(&path)?, path))).collect()
}

impl Page {
    pub fn read(text: &str, path: PathBuf) -> Self {
        let (mut page, mut script) = (Self { path, ..Self::default() }, None::<String>);
        for (event, place) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => {
                    let words = text[place].trim_start_matches('#').trim().to_lowercase();
                    let is_kept = |it: &char| it.is_alphanumeric() || "-_".contains(*it);
                    page.anchors.push(words.replace(' ', "-").chars().filter(is_kept).collect());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) if &*kind == "sh" => {
                    script = Some(String::new());
                }
                Event::Text(text) => script.iter_mut().for_each(|script| *script += &text),
                Event::End(TagEnd::CodeBlock) => {
                    let script = script.take().unwrap_or_default().replace("\\\n", "");
                    let commands = script.lines().flat_map(|line| line.split("&&")).map(str::trim);
                    page.examples
                        .extend(commands.filter(|it| it.starts_with("crucible ")).map(Into::into));
                }
                Event::Code(span) => page.spans.push(span.to_string()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.extend((!dest_url.contains("://")).then(|| dest_url.to_string()));
                }
                _ => {}
            }
        }
        page
    }
}

pub fn check(pages: &[Page], program: &Usage, tally: &mut Tally) {
    for page in pages {
        let name = page.path.file_name().unwrap_or_default().display();
        for text in page.examples.iter().chain(&page.spans) {
            let words = shlex::split(text)
                .unwrap_or_else(|| text.split_whitespace().map(String::from).collect());
            let unknown = match words.first().map_or("", String::as_str) {
                "crucible" => program.unknown(&words[1..]),
                first if program.commands.contains_key(first) => program.unknown(&words),
                first if first.starts_with("--") => flags(&words)
                    .find(|it| !program.has_somewhere(it) && !FOREIGN_FLAGS.contains(it)),
                _ => continue,
            };
            tally.check(unknown.is_none(), || {
                format!("{name}: `{text}`: there is no {}", unknown.unwrap_or_default())
            });
        }
        for link in &page.links {
            tally.check(leads_somewhere(&page.path, link), || {
                format!("{name}: {link} leads nowhere")
            });
        }
    }
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = if file.is_empty() { page.into() } else { page.with_file_name(file) };
    let has_anchor =
        |text: String| Page::read(&text, file.clone()).anchors.contains(&anchor.into());
    match anchor {
        "" => file.exists(),
        _ => store::read_text(&file).is_ok_and(has_anchor),
    }
}
