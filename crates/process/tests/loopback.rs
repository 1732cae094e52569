//! A target that listens: whose listener it is, and what it still may not do.

use crucible_evidence::{Ending, Isolation};
use crucible_process::{Launch, Listener, Listening, Sandbox};
use std::{
    io::Read,
    net::TcpListener,
    path::Path,
    time::{Duration, Instant},
};

const TIME: Duration = Duration::from_secs(30);

fn python(sandbox: Sandbox, port: u16, code: &str) -> Listening {
    let code = format!("from socket import *\nport = {port}\n{code}");
    let launch = Launch::new(Path::new("/usr/bin/python3"), sandbox).unwrap();
    launch.args(["-S", "-c", &code]).spawn_listening(port, 1).unwrap()
}

fn sandboxes() -> Vec<Sandbox> {
    let kinds = [Isolation::Namespaces, Isolation::LandlockSeccomp];
    let found: Vec<_> = kinds.into_iter().flat_map(Sandbox::probe).collect();
    assert!(!found.is_empty(), "this host has no isolation to test");
    found
}

fn own_listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn first_listener(server: &mut Listening) -> Listener {
    let started = Instant::now();
    loop {
        match server.listener().unwrap() {
            Listener::Absent if started.elapsed() < TIME => std::thread::sleep(TIME / 3000),
            found => return found,
        }
    }
}

#[test]
fn only_a_descendants_listener_on_localhost_is_connected_to() {
    let serve = |address: &str| {
        let listen = format!("s = socket(); s.bind(('{address}', port)); s.listen()");
        format!(
            "import os\nif os.fork(): os.wait()\n{listen}; s.accept()[0].send(b'ours'); s.accept()"
        )
    };
    for sandbox in sandboxes().into_iter().chain([Sandbox::NONE]) {
        let mut server = python(sandbox, own_listener().1, &serve("127.0.0.1"));
        assert_eq!(first_listener(&mut server), Listener::Ours);
        let mut said = String::new();
        server.connect(TIME).unwrap().unwrap().read_to_string(&mut said).unwrap();
        assert_eq!(said, "ours");
        server.process.stop();
        assert_eq!(server.listener().unwrap(), Listener::Absent);

        let mut server = python(sandbox, own_listener().1, &serve("127.0.0.2"));
        assert_eq!(first_listener(&mut server), Listener::Exposed);
        assert!(server.connect(TIME).unwrap().is_err());
    }
}

#[test]
fn the_tests_own_listener_is_foreign_or_out_of_sight() {
    let (listener, port) = own_listener();
    for sandbox in sandboxes().into_iter().chain([Sandbox::NONE]) {
        let is_private = sandbox.isolation() == Isolation::Namespaces;
        let refusal = python(sandbox, port, "import time; time.sleep(30)").connect(TIME).unwrap();
        assert_eq!(
            refusal.err(),
            Some(if is_private { Listener::Absent } else { Listener::Foreign })
        );
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn a_listening_target_can_neither_connect_nor_open_other_sockets() {
    let works = |sandbox, code| {
        let code = format!("s = socket(); s.bind(('127.0.0.1', 0)); s.listen()\n{code}");
        python(sandbox, 1, &code).process.wait(&mut [], TIME).unwrap() == Some(Ending::Exited(0))
    };
    assert!(sandboxes().into_iter().all(|sandbox| works(sandbox, "")));
    for code in
        ["socket().connect(s.getsockname())", "socket(AF_INET, SOCK_DGRAM)", "socket(AF_UNIX)"]
    {
        assert!(works(Sandbox::NONE, code), "{code}");
        assert!(!sandboxes().into_iter().any(|sandbox| works(sandbox, code)), "{code}");
    }
}
