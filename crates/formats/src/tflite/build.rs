//! Adding operators that an interpreter can run.

use super::graph::Graph;
use super::names::builtin;
use super::notation::{Bindings, Operand, operands};
use super::recipes::{RECIPES, Recipe};
use super::tensor::{NewTensor, TensorType, shape_of};
use crate::Rng;
use crate::flatbuffers::Node;
use crate::shared::{one_in, pick, pick_index};

/// A recipe, and one of its operators.
pub type Choice = (&'static Recipe, &'static str);

pub fn choices() -> impl Iterator<Item = Choice> {
    RECIPES.iter().flat_map(|recipe| recipe.names.split(' ').map(move |name| (recipe, name)))
}

pub fn random_choice(rng: &mut Rng) -> Option<Choice> {
    let recipe = rng.choice(RECIPES)?;
    let names: Vec<_> = recipe.names.split(' ').collect();
    Some((recipe, pick(rng, &names)))
}

impl Recipe {
    pub fn types(&self) -> impl Iterator<Item = TensorType> {
        self.types.chars().filter_map(TensorType::lettered)
    }
}

fn set_options(
    rng: &mut Rng,
    operator: &mut Node<'_>,
    recipe: &Recipe,
    with: &Bindings,
) -> Option<()> {
    let mut words = recipe.options.split_whitespace();
    let Some(member) = words.next() else { return Some(()) };
    let options = operator.set_member("builtin_options", member)?;
    let activations: &[i64] = match member {
        "Concatenation" => &[],
        // RELU and TANH.
        _ if recipe.operands.contains('~') => &[1, 4],
        _ => &[1, 2, 3],
    };
    if let Some(&activation) = rng.choice(activations).filter(|_| rng.bool()) {
        // Most operators have no such field, and stay as they are.
        options.set_int("fused_activation_function", activation);
    }
    words.filter_map(|word| word.split_once('=')).try_for_each(|(name, value)| {
        match value.contains('.') {
            true => options.set_floats(name, [value.parse().ok()?]),
            false => options.set_ints(name, with.numbers(rng, value)),
        }
    })
}

impl Graph<'_, '_> {
    /// A tensor that can be this operand, with the bindings changed to suit it.
    fn reusable(&self, rng: &mut Rng, operand: Operand, with: &mut Bindings) -> Option<i64> {
        let kind = TensorType::lettered(operand.letter).unwrap_or(with.kind);
        let suits = |it: &Node<'_>| TensorType::of(it) == kind && !self.is_constant(it);
        let drawn = pick_index(rng, self.tensors(), suits)?;
        // The last is most often the output of the last operator, which makes a chain.
        [self.tensors().iter().rposition(suits)?, drawn].into_iter().find_map(|at| {
            with.unify(rng, operand.sizes, &shape_of(&self.tensors()[at])).map(|()| at as i64)
        })
    }

    /// Appends an operator on `kind`. With `joins`, its first input is an existing tensor if one suits.
    pub fn build(
        &mut self,
        rng: &mut Rng,
        (recipe, name): Choice,
        kind: TensorType,
        joins: bool,
    ) -> Option<()> {
        let (inputs, outputs) = recipe.operands.split_once('>')?;
        let mut with = Bindings::random(rng, kind);
        let first = operands(inputs).next()?.filter(|it| joins && it.mark.is_none());
        let mut reused = first.and_then(|operand| self.reusable(rng, operand, &mut with));
        let mut add = |operand: Option<Operand>| match (reused.take(), operand) {
            (Some(index), _) => Some(index),
            (_, Some(operand)) => self.add_tensor(with.tensor(rng, operand)?),
            (_, None) => Some(-1),
        };
        let inputs = operands(inputs).map(&mut add).collect::<Option<_>>()?;
        let outputs = operands(outputs).map(&mut add).collect::<Option<_>>()?;
        let operator = self.add_operator(builtin(name)?, inputs, outputs)?;
        set_options(rng, operator, recipe, &with)?;
        self.tidy()
    }

    /// Like [`Graph::build`], on one of the recipe's types.
    pub fn build_any(&mut self, rng: &mut Rng, choice: Choice) -> Option<()> {
        let types: Vec<_> = choice.0.types().collect();
        let last = self.tensors().last().map(TensorType::of).filter(|kind| types.contains(kind));
        let kind = last.filter(|_| one_in(rng, 3)).unwrap_or_else(|| pick(rng, &types));
        let joins = !one_in(rng, 4);
        self.build(rng, choice, kind, joins)
    }

    /// Adds a subgraph that applies an operator to its input and a constant, and gives its index.
    fn add_step(
        &mut self,
        rng: &mut Rng,
        name: &str,
        value: i64,
        result: TensorType,
    ) -> Option<i64> {
        let mut step = Graph::add(self.model)?;
        let mut constant = NewTensor::new(TensorType::I32, vec![1]);
        let inputs = vec![step.add_tensor(constant.clone())?, 1];
        constant.data = Some(constant.kind.data(rng, &[1], &[value])?);
        step.add_tensor(constant)?;
        let output = step.add_tensor(NewTensor::new(result, vec![1]))?;
        step.add_operator(builtin(name)?, inputs, vec![output])?;
        step.tidy().map(|()| step.index as i64)
    }

    /// Appends an `IF`, or a `WHILE` that counts up, with a new subgraph for each of its parts.
    pub fn build_control_flow(&mut self, rng: &mut Rng, is_loop: bool) -> Option<()> {
        let counter = NewTensor::new(TensorType::I32, vec![1]);
        let mut inputs = vec![self.add_tensor(counter.clone())?];
        let (name, member, fields, first) = if is_loop {
            let limit = rng.i64(2..8);
            let fields = ["cond_subgraph_index", "body_subgraph_index"];
            ("WHILE", "While", fields, self.add_step(rng, "LESS", limit, TensorType::BOOL)?)
        } else {
            inputs.insert(0, self.add_tensor(NewTensor::new(TensorType::BOOL, vec![1]))?);
            let fields = ["then_subgraph_index", "else_subgraph_index"];
            ("IF", "If", fields, self.add_step(rng, "MUL", 2, TensorType::I32)?)
        };
        let second = self.add_step(rng, "ADD", 1, TensorType::I32)?;
        let outputs = vec![self.add_tensor(counter)?];
        let operator = self.add_operator(builtin(name)?, inputs, outputs)?;
        let options = operator.set_member("builtin_options", member)?;
        options.set_int(fields[0], first)?;
        options.set_int(fields[1], second)?;
        self.tidy()
    }

    /// Names the subgraph's inputs and outputs under a key.
    pub fn add_signature(&mut self, key: &[u8]) -> Option<()> {
        let subgraph = self.node()?.clone();
        let signature = self.model.push_table("signature_defs")?;
        signature.set_bytes("signature_key", key.to_vec())?;
        signature.set_int("subgraph_index", self.index as i64)?;
        for side in ["inputs", "outputs"] {
            signature.entry(side)?;
            for (number, tensor) in subgraph.ints(side).enumerate().take(64) {
                let map = signature.push_table(side)?;
                map.set_bytes("name", format!("{side}{number}").into_bytes())?;
                map.set_int("tensor_index", tensor)?;
            }
        }
        Some(())
    }
}
