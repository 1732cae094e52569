//! The real binary, run as users run it.

mod campaign;
mod catalogue;
mod ci;
mod ci_recipes;
mod cluster;
mod common;
mod corpus;
mod engines;
mod evidence_gates;
mod experiment;
mod files;
mod gates;
mod ggml_seeds;
mod guides;
mod hosted;
mod install;
mod llama;
mod resilience;
mod rpc;
mod rpc_fuzz;
mod rpc_ownership;
mod schemas;
mod settings;
mod triage;
mod value_run;
mod values;
