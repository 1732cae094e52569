//! Playing a sequence over real sockets.

use crate::{
    Profile, RpcError, Sequence,
    client::{Link, Stop},
    message::{Handle, Handles, Slot},
    oracle::Oracle,
    profile::{Command, Reply},
    script::Step,
    sequence::{Demand, Expectation},
    text::{MAX_BYTES, step_name},
    transcript::{Answer, Overlap, StepResult, Transcript},
};
use std::{
    collections::BTreeMap,
    net::TcpStream,
    time::{Duration, Instant},
};

/// How long a second client waits for its handshake before it counts as queued.
const OVERLAP_WAIT: Duration = Duration::from_millis(250);

pub(crate) struct Player<'a> {
    profile: &'a Profile,
    sequence: &'a Sequence,
    link: &'a mut Link,
    handles: Handles,
    oracle: Oracle<'a>,
    pub transcript: Transcript,
}

impl<'a> Player<'a> {
    pub fn new(profile: &'a Profile, sequence: &'a Sequence, link: &'a mut Link) -> Self {
        let (oracle, transcript) = (Oracle::new(profile, sequence), Transcript::default());
        Self { profile, sequence, link, handles: [0; 256], oracle, transcript }
    }

    pub fn play(&mut self) -> Result<(), Stop> {
        let result = self.play_steps();
        if let Err(Stop::OverTime | Stop::Gone | Stop::Failed(_)) = result {
            return result;
        }
        // A server that dies closes its connections too. Only a new one tells the two apart.
        let stream = self.link.connect()?;
        self.begin_handshake(&stream)?;
        self.finish_handshake(stream)?;
        result
    }

    fn play_steps(&mut self) -> Result<(), Stop> {
        let Sequence { script, demands, .. } = self.sequence;
        let connections = script.connections();
        let mut order: Vec<usize> = (0..connections.len()).collect();
        let begins_too_early = |pair: &[usize]| {
            connections[pair[0]] != connections[pair[1]] && script.steps[pair[0]].command.is_some()
        };
        if order.windows(2).any(begins_too_early) {
            self.transcript.overlap = Some(self.probe_overlap()?);
        }
        let in_turn = self.transcript.overlap == Some(Overlap::Queued);
        if in_turn {
            order.sort_by_key(|&index| connections[index]);
        }
        // `None` is a connection that has ended.
        let mut streams = BTreeMap::<usize, Option<TcpStream>>::new();
        for index in order {
            let (step, connection) = (&script.steps[index], connections[index]);
            let stream = match streams.remove(&connection) {
                Some(stream) => stream,
                None if in_turn => {
                    self.close_all(&mut streams).and_then(|()| self.link.connect()).map(Some)?
                }
                None => Some(self.link.connect()?),
            };
            streams.insert(connection, self.play_step(stream, step, &demands[index])?);
        }
        self.close_all(&mut streams)?;
        self.oracle.conclude()
    }

    fn close_all(&mut self, streams: &mut BTreeMap<usize, Option<TcpStream>>) -> Result<(), Stop> {
        streams.values_mut().filter_map(Option::take).try_for_each(|stream| self.link.close(stream))
    }

    /// Gives the connection back if it is still open.
    fn play_step(
        &mut self,
        stream: Option<TcpStream>,
        step: &Step,
        demand: &Demand,
    ) -> Result<Option<TcpStream>, Stop> {
        let (line, command) = (demand.line, step_name(self.profile, step));
        self.transcript.steps.push(StepResult { line, command, answer: Answer::None });
        let is_unset =
            |&(_, handle): &(usize, Handle)| handle != 0 && self.handles[usize::from(handle)] == 0;
        if demand.expectation != Expectation::Any && step.message.links.iter().any(is_unset) {
            let why = format!("line {line} names a handle that no reply has filled yet");
            return Err(Stop::Undecided(why));
        }
        if let Some(stream) = &stream {
            self.link.send(stream, &step.on_the_wire(&self.handles))?;
        }
        let (answer, reply, stream) = match stream {
            None => (Answer::NotSent, None, None),
            Some(stream) if step.command.is_none() => {
                (Answer::Closed, None, self.link.close(stream).map(|()| None)?)
            }
            Some(stream) => match self.await_reply(&stream, step)? {
                Some(reply) => (Answer::Served, Some(reply), Some(stream)),
                None => (Answer::Closed, None, None),
            },
        };
        if let Some(last) = self.transcript.steps.last_mut() {
            last.answer = answer;
        }
        if step.command.is_some() {
            self.oracle.judge(
                &self.handles,
                step,
                demand,
                answer,
                reply.as_deref().unwrap_or_default(),
            )?;
        }
        let kept = reply.and_then(|reply| Slot::plain(step.keep_at.into(), 8).read(&reply));
        if let Some(address) = kept.filter(|_| step.keep != 0) {
            self.handles[usize::from(step.keep)] = address;
        }
        Ok(stream)
    }

    /// `None` if the server closed the connection.
    fn await_reply(&mut self, stream: &TcpStream, step: &Step) -> Result<Option<Vec<u8>>, Stop> {
        let command = step.command.and_then(|number| self.profile.numbered(number));
        match command.map(|command| (&command.reply, command.request.slot("size"))) {
            Some((Reply::Fixed(layout), _)) => self.link.reply(stream, &[layout.size]),
            Some((Reply::Data, Some(size))) => {
                let size = size.read(&step.message.resolved(&self.handles)).unwrap_or(0);
                self.link.reply(stream, &[MAX_BYTES.min(size as usize)])
            }
            // A harmless request behind it shows whether the server went on.
            _ => {
                let (probe, size) = self.plain_request("get_alignment")?;
                self.link.send(stream, &probe)?;
                let reply = match self.link.reply(stream, &[size, 0])? {
                    Some(empty) if empty.is_empty() => self.link.reply(stream, &[size])?,
                    other => other,
                };
                Ok(reply.map(|_| Vec::new()))
            }
        }
    }

    /// A request with every field zero, and the size of its reply.
    fn plain_request(&self, name: &str) -> Result<(Vec<u8>, usize), RpcError> {
        match self.profile.command(name) {
            Some(command @ Command { reply: Reply::Fixed(reply), .. }) => {
                Ok((Step::request(0, command).on_the_wire(&self.handles), reply.size))
            }
            _ => Err(RpcError::Refused(format!("the profile has no reply to {name}"))),
        }
    }

    fn begin_handshake(&mut self, stream: &TcpStream) -> Result<(), Stop> {
        self.link.send(stream, &self.plain_request("hello")?.0)
    }

    fn finish_handshake(&mut self, stream: TcpStream) -> Result<(), Stop> {
        let reply =
            self.link.reply(&stream, &[self.plain_request("hello")?.1])?.ok_or(Stop::Gone)?;
        let part = |name| match &self.profile.command("hello")?.reply {
            Reply::Fixed(layout) => layout.slot(name)?.read(&reply),
            _ => None,
        };
        let server =
            ["major", "minor", "patch"].map(|name| part(name).unwrap_or(0).to_string()).join(".");
        if let Some(profile) = self.profile.version.clone().filter(|version| *version != server) {
            return Err(RpcError::OtherVersion { profile, server }.into());
        }
        self.transcript.version = Some(server);
        self.link.close(stream)
    }

    fn probe_overlap(&mut self) -> Result<Overlap, Stop> {
        let (first, second) = (self.link.connect()?, self.link.connect()?);
        self.begin_handshake(&first)?;
        self.begin_handshake(&second)?;
        self.link.is_readable_by(&first, self.link.deadline)?;
        let together = self.link.is_readable_by(&second, Instant::now() + OVERLAP_WAIT)?;
        self.finish_handshake(first)?;
        self.finish_handshake(second)?;
        Ok(if together { Overlap::ServedTogether } else { Overlap::Queued })
    }
}
