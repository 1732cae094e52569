//! The control servers of `controls/rpc`.

use super::{Project, control_source};
use crucible_rpc::HARNESS;
use std::path::Path;

impl Project {
    /// The planted server, under a name that picks its fault. Gives the flags that choose it.
    pub fn planted_server(&self, name: &str) -> String {
        let source = control_source("rpc/planted_server.cpp");
        self.server(
            name,
            &crucible_harness::build::program(HARNESS, &source, None, &|_| {}).unwrap(),
        )
    }

    /// A copy of a server. All in one project must be of one build, whose profile is derived once.
    pub fn server(&self, name: &str, binary: &Path) -> String {
        std::fs::copy(binary, self.path(name)).unwrap();
        if !self.path("profile.json").exists() {
            let profile = crucible_rpc::Profile::derive(binary).unwrap();
            crucible_evidence::store::write_record(&self.path("profile.json"), &profile).unwrap();
        }
        format!("--server {name} --profile profile.json")
    }
}
