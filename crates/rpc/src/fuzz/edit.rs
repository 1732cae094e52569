//! What every strategy works with: the steps, their buffers, and the numbers worth trying.

use super::shape::{Shape, Tensor};
use crate::{
    Profile,
    message::{Handle, Slot},
    script::Step,
    view::View,
};
use crucible_formats::Rng;

/// Larger buffers only make an execution slow.
const LARGEST_BUFFER: u64 = 1 << 20;

pub struct Edit<'e> {
    pub profile: &'static Profile,
    pub steps: Vec<Step>,
    pub rng: &'e mut Rng,
    pub donor: &'e dyn Fn() -> Option<Vec<Step>>,
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub client: u8,
    pub handle: Handle,
    pub base: Option<Handle>,
    pub size: u64,
    /// The first step that can use it.
    pub ready: usize,
}

impl Buffer {
    pub fn hold(self, tensor: &mut Tensor<'_>, offset: u64) -> Option<()> {
        let (buffer, data) = (tensor.slot("buffer", 0)?, tensor.slot("data", 0)?);
        tensor.message.point(buffer, Some(self.handle), 0);
        tensor.message.point(data, self.base, offset);
        Some(())
    }
}

impl Edit<'_> {
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        self.rng.choice(items).copied()
    }

    /// A step that is as wanted.
    pub fn step_where(&mut self, wanted: impl Fn(&Step) -> bool) -> Option<usize> {
        let found: Vec<_> = (0..self.steps.len()).filter(|&at| wanted(&self.steps[at])).collect();
        self.pick(&found)
    }

    /// A step that has its command's layout, and whose view is as wanted.
    pub fn request_where(
        &mut self,
        wanted: impl Fn(&View<'_>) -> bool,
    ) -> Option<(usize, View<'static>)> {
        let profile = self.profile;
        let at =
            self.step_where(|step| View::of(profile, step).is_some_and(|view| wanted(&view)))?;
        Some((at, View::of(profile, &self.steps[at])?))
    }

    /// The step and the start of any one tensor.
    pub fn any_tensor(&mut self) -> Option<(usize, usize)> {
        let (at, view) = self.request_where(|view| !view.tensors.is_empty())?;
        Some((at, self.pick(&view.tensors)?))
    }

    pub fn tensor(&mut self, (at, start): (usize, usize)) -> Tensor<'_> {
        Tensor { profile: self.profile, message: &mut self.steps[at].message, start }
    }

    /// A place for a new step, from `first` on. Late ones disturb least.
    pub fn place_from(&mut self, first: usize) -> usize {
        let places = first.min(self.steps.len())..=self.steps.len();
        self.rng.usize(places.clone()).max(self.rng.usize(places))
    }

    pub fn request(&self, client: u8, name: &str) -> Option<Step> {
        Some(Step::request(client, self.profile.command(name)?))
    }

    /// A request whose one buffer field names `handle`.
    pub fn request_on(&self, client: u8, name: &str, handle: Handle) -> Option<Step> {
        let (mut step, command) = (self.request(client, name)?, self.profile.command(name)?);
        step.message.point(command.request.slot("remote_ptr")?, Some(handle), 0);
        Some(step)
    }

    pub fn buffers(&self) -> Option<Vec<Buffer>> {
        let (allocate, get_base) =
            (self.profile.command("alloc_buffer")?, self.profile.command("buffer_get_base")?);
        let (size, pointer) =
            (allocate.request.slot("size")?, get_base.request.slot("remote_ptr")?);
        let mut buffers = Vec::<Buffer>::new();
        for (ready, step) in (1..).zip(&self.steps).filter(|(_, step)| step.keep != 0) {
            if step.command == Some(allocate.number) {
                let (client, size) = (step.client, step.message.get(size));
                buffers.push(Buffer { client, handle: step.keep, base: None, size, ready });
            } else if step.command == Some(get_base.number)
                && let Some(buffer) =
                    buffers.iter_mut().rfind(|it| Some(it.handle) == step.message.handle(pointer))
            {
                (buffer.base, buffer.ready) = (Some(step.keep), ready);
            }
        }
        Some(buffers)
    }

    pub fn any_buffer(&mut self) -> Option<Buffer> {
        let buffers = self.buffers()?;
        self.pick(&buffers)
    }

    /// Puts the steps that make a zeroed buffer at `at`.
    pub fn allocate(&mut self, client: u8, size: u64, at: usize) -> Option<Buffer> {
        let last = self.steps.iter().map(|step| step.keep).max().unwrap_or(0);
        let (handle, base) =
            (last.checked_add(1)?, last.checked_add(2).filter(|_| size <= LARGEST_BUFFER)?);
        let keeping = |mut step: Step, keep| {
            (step.keep, step.keep_at) = (keep, self.profile.numbered(step.command?)?.kept_at()?);
            Some(step)
        };
        let mut allocate = keeping(self.request(client, "alloc_buffer")?, handle)?;
        allocate.message.set(self.profile.command("alloc_buffer")?.request.slot("size")?, size);
        let get_base = keeping(self.request_on(client, "buffer_get_base", handle)?, base)?;
        let steps = [allocate, get_base, self.request_on(client, "buffer_clear", handle)?];
        let ready = at + steps.len();
        self.steps.splice(at..at, steps);
        Some(Buffer { client, handle, base: Some(base), size, ready })
    }

    /// A request of this command that is valid for the buffer, as far as its field names tell.
    pub fn plausible(&mut self, name: &str, buffer: Buffer) -> Option<Step> {
        let (profile, command) = (self.profile, self.profile.command(name)?);
        let mut step = self
            .request_on(buffer.client, name, buffer.handle)
            .or(self.request(buffer.client, name))?;
        let shape = Shape { kind: "i8", dimensions: [buffer.size.min(LARGEST_BUFFER), 1, 1, 1] };
        let described = self.rng.usize(2..4);
        for (id, &(_, start)) in (1..).zip(&command.request.tensors).take(described) {
            let mut tensor = Tensor { profile, message: &mut step.message, start };
            tensor.set("id", &[id])?;
            tensor.reshape(shape)?;
            buffer.hold(&mut tensor, 0)?;
        }
        for (field, value) in
            [("size", self.rng.u64(..=shape.dimensions[0])), ("value", self.rng.u64(..))]
        {
            command.request.slot(field).into_iter().for_each(|slot| step.message.set(slot, value));
        }
        Some(step)
    }

    /// A small number, a neighbour of the present one, or a boundary of its width.
    pub fn number(&mut self, slot: Slot, present: u64) -> u64 {
        let (power, step) = (1 << self.rng.usize(..8 * slot.width), self.rng.u64(1..5));
        let choices = [
            self.rng.u64(..4),
            self.rng.u64(..40),
            present.wrapping_add(step),
            present.wrapping_sub(step),
            present.wrapping_mul(2),
            present / 2,
            power,
            power - 1,
            slot.largest() - (step - 1),
        ];
        choices[self.rng.usize(..choices.len())]
    }

    pub fn change(&mut self, at: usize, slot: Slot) {
        let value = self.number(slot, self.steps[at].message.get(slot));
        self.steps[at].message.set(slot, value);
    }
}
