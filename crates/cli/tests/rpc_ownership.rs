//! Crucible talks only to the server that it launched, and leaves nothing of it behind.

use crate::common::{Project, wait_until};
use crucible_formats::Rng;
use crucible_rpc::Server;
use std::{fs, net::TcpListener, path::Path, time::Duration};

fn with_stock_server() -> (Project, String) {
    let project = Project::new();
    let server = project.server("stock", &Server::build_stock(None, &|_| {}).unwrap());
    project.write("long.seq", format!("a hello\n{}", "a get_alignment\n".repeat(2000)));
    (project, format!("rpc run {server} --sequence long.seq --out out"))
}

#[test]
fn a_squatter_on_the_port_gets_no_connection() {
    let (project, run) = with_stock_server();
    let squatter = TcpListener::bind("127.0.0.1:0").unwrap();
    let run = format!("{run} --port {}", squatter.local_addr().unwrap().port());
    project.refuses(&format!("{run} --no-sandbox"), "a listener that is not the server's");
    // In a network of its own, the server has the port to itself.
    let is_private =
        crucible_process::Sandbox::probe(crucible_evidence::Isolation::Namespaces).is_ok();
    project.run(&run, if is_private { 0 } else { 2 });
    squatter.set_nonblocking(true).unwrap();
    assert_eq!(squatter.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

/// The processes whose `link` in /proc leads to `target`.
fn processes(link: &str, target: &Path) -> Vec<i32> {
    let all = fs::read_dir("/proc").unwrap().flatten();
    let found = all.filter(|it| it.path().join(link).read_link().is_ok_and(|path| path == target));
    found.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect()
}

fn launch_and_kill(launches: usize) {
    let ((project, run), mut rng) = (with_stock_server(), Rng::with_seed(1));
    let [binary, folder] = ["stock", ""].map(|name| project.path(name).canonicalize().unwrap());
    let mut cut_short = 0;
    for launch in 0..launches {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let sandbox = if launch % 4 < 2 { "" } else { "--no-sandbox" };
        let mut crucible = project.spawn(&format!("{run} --port {port} {sandbox}"));
        let mut seen = false;
        while !seen && crucible.try_wait().unwrap().is_none() {
            seen = !processes("exe", &binary).is_empty();
            std::thread::sleep(Duration::from_millis(2));
        }
        assert!(seen, "no server was launched");
        std::thread::sleep(Duration::from_micros(rng.u64(..60_000)));
        if launch % 2 == 0 {
            crucible.kill().unwrap();
        } else {
            for server in processes("exe", &binary) {
                // SAFETY: a plain system call, on a process that runs this test's own copy.
                unsafe { libc::kill(server, libc::SIGKILL) };
            }
        }
        cut_short += usize::from(!crucible.wait().unwrap().success());
        // A warden has Crucible's working folder.
        wait_until("nothing is left", || {
            processes("exe", &binary).is_empty() && processes("cwd", &folder).is_empty()
        });
        let listening = format!(":{port:04X} 00000000:0000 0A");
        wait_until("the listener is gone", || {
            !fs::read_to_string("/proc/net/tcp").unwrap().contains(&listening)
        });
    }
    println!("{launches} launches, of which a kill cut {cut_short} short");
    assert!(cut_short > launches / 4);
}

#[test]
fn kills_at_random_moments_leave_nothing() {
    launch_and_kill(12);
}

#[test]
#[ignore = "`make test-heavy` runs it"]
fn five_hundred_kills_leave_nothing() {
    launch_and_kill(500);
}
