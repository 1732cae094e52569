//! Steps, in the binary form that the harnesses read and as the bytes of one connection.
//!
//! The other side of the binary form is `harnesses/rpc/script.h`.

use crate::{
    message::{Handle, Handles, Message, Slot},
    profile::Command,
};

pub const MAGIC: &str = "RPCSEQ1\n";
pub const CLIENTS: u8 = 4;
pub const MAX_STEPS: usize = 4096;
const HEADER: usize = 11;
const LINK: usize = 5;
/// On the wire, a request starts with its command and its length.
const FRAME: usize = 9;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub client: u8,
    /// `None` sends the message's bytes as they are, and closes the connection.
    pub command: Option<u8>,
    pub message: Message,
    /// The handle that gets eight bytes of the reply, from `keep_at` on.
    pub keep: Handle,
    pub keep_at: u8,
}

impl Step {
    /// With every field zero.
    pub fn request(client: u8, command: &Command) -> Self {
        let message = Message::zeroed(command.request.size);
        Self { client, command: Some(command.number), message, ..Self::default() }
    }

    pub fn close(client: u8) -> Self {
        Self { client, ..Self::default() }
    }

    pub fn on_the_wire(&self, handles: &Handles) -> Vec<u8> {
        let body = self.message.resolved(handles);
        match self.command {
            Some(command) => [&[command][..], &(body.len() as u64).to_le_bytes(), &body].concat(),
            None => body,
        }
    }
}

/// What each client sends, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    pub(crate) steps: Vec<Step>,
}

impl Script {
    /// Reads up to the first damaged step, and gives the bytes from there on too.
    pub fn decode(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (mut rest, mut steps) = (bytes.strip_prefix(MAGIC.as_bytes())?, Vec::new());
        while let Some((step, after)) = decode_step(rest).filter(|_| steps.len() < MAX_STEPS) {
            steps.push(step);
            rest = after;
        }
        Some((Self { steps }, rest))
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::from(MAGIC);
        for Step { client, command, message, keep, keep_at } in &self.steps {
            let closes = u8::from(command.is_none());
            out.extend_from_slice(&[*client, closes, command.unwrap_or(0), *keep, *keep_at]);
            out.extend_from_slice(&(message.links.len() as u16).to_le_bytes());
            out.extend_from_slice(&(message.bytes.len() as u32).to_le_bytes());
            for &(offset, handle) in &message.links {
                out.extend_from_slice(&(offset as u32).to_le_bytes());
                out.push(handle);
            }
            out.extend_from_slice(&message.bytes);
        }
        out
    }

    /// Splits what one client sent into requests. What is no whole request goes into a last step.
    pub fn from_stream(mut rest: &[u8]) -> Self {
        let mut steps = Vec::new();
        while let Some(size) = Slot::plain(1, 8).read(rest).filter(|_| steps.len() < MAX_STEPS - 1)
            && let Some((body, after)) = rest[FRAME..].split_at_checked(size as usize)
        {
            let message = body.to_vec().into();
            steps.push(Step { command: Some(rest[0]), message, ..Step::default() });
            rest = after;
        }
        if !rest.is_empty() {
            steps.push(Step { message: rest.to_vec().into(), ..Step::default() });
        }
        Self { steps }
    }

    /// A stream cannot know an address in advance, so each handle counts as zero.
    pub fn to_stream(&self) -> Vec<u8> {
        self.steps.iter().map(|step| step.on_the_wire(&[0; 256])).collect::<Vec<_>>().concat()
    }

    /// The first step, which is the handshake, with each other one and null for its addresses.
    pub(crate) fn each_request_alone(&self) -> impl Iterator<Item = Self> {
        self.steps.iter().skip(1).map(|step| {
            let mut alone = step.clone();
            for &(offset, _) in &step.message.links {
                alone.message.point(Slot::plain(offset, 8), None, 0);
            }
            Self { steps: vec![self.steps[0].clone(), alone] }
        })
    }

    /// For each step, the number of its connection. They are numbered as they begin.
    pub(crate) fn connections(&self) -> Vec<usize> {
        let (mut open, mut unused) = ([None; CLIENTS as usize], 0..);
        let connection = |step: &Step| {
            let open = &mut open[usize::from(step.client)];
            let connection = open.or_else(|| unused.next());
            *open = connection.filter(|_| step.command.is_some());
            connection
        };
        self.steps.iter().filter_map(connection).collect()
    }
}

fn decode_step(bytes: &[u8]) -> Option<(Step, &[u8])> {
    let (header, rest) = bytes.split_first_chunk::<HEADER>()?;
    let [client, closes, command, keep, keep_at, ..] = *header;
    let command = match (closes, command) {
        (0, command) => Some(command),
        (1, 0) => None,
        _ => return None,
    };
    let (links, rest) = rest.split_at_checked(Slot::plain(5, 2).read(header)? as usize * LINK)?;
    let (body, rest) = rest.split_at_checked(Slot::plain(7, 4).read(header)? as usize)?;
    let link = |link: &[u8]| {
        let offset = Slot::plain(0, 4).read(link)? as usize;
        (offset + 8 <= body.len()).then_some((offset, link[4]))
    };
    let links = links.chunks(LINK).map(link).collect::<Option<_>>()?;
    let message = Message { bytes: body.into(), links };
    (client < CLIENTS).then_some((Step { client, command, message, keep, keep_at }, rest))
}
