//! A real S3 server, SeaweedFS, with dummy credentials.

use super::{lose_nothing, with_faults};
use crate::common::{Daemon, conda_programs, private_network, wait_until};
use std::{
    io::Write,
    net::TcpStream,
    process::{Command, Stdio},
};

const IDENTITIES: &str = r#"{"identities": [{"name": "test", "actions": ["Admin"],
    "credentials": [{"accessKey": "dummy", "secretKey": "dummy-secret"}]}]}"#;

#[test]
#[ignore = "needs root and micromamba; `make test-heavy` runs it"]
fn a_kill_and_an_absent_s3_server_lose_no_finding() {
    let weed = conda_programs(&["seaweedfs"]).join("weed");
    let mut project = with_faults();
    private_network();
    project.variables = vec![
        ("AWS_ENDPOINT", "http://127.0.0.1:8333".into()),
        ("AWS_ALLOW_HTTP", "true".into()),
        ("AWS_ACCESS_KEY_ID", "dummy".into()),
        ("AWS_SECRET_ACCESS_KEY", "dummy-secret".into()),
    ];
    project.write("weed/identities.json", IDENTITIES);
    let start = || {
        let mut server = Command::new(&weed);
        server.current_dir(project.path("weed")).args(["server", "-dir=.", "-ip=127.0.0.1"]);
        server.args(["-ip.bind=127.0.0.1", "-s3", "-s3.config=identities.json"]);
        server.args(["-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.preStopSeconds=0"]);
        let server = Daemon::start(&mut server, &project.path("weed.log"));
        wait_until("the server listens", || TcpStream::connect("127.0.0.1:8333").is_ok());
        server
    };
    let mut server = Some(start());
    let mut shell = Command::new(&weed);
    shell.args(["shell", "-master=127.0.0.1:9333"]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut shell = shell.spawn().unwrap();
    shell.stdin.take().unwrap().write_all(b"s3.bucket.create -name results\n").unwrap();
    assert!(shell.wait().unwrap().success());

    let mut wrong = project.command("cluster status --store s3://results/job");
    let refusal = project.expect(wrong.env("AWS_SECRET_ACCESS_KEY", "wrong"), 2).stderr;
    assert!(crate::common::text(&refusal).contains("403"));
    lose_nothing(&project, "s3://results/job", 40, |is_there| {
        // An orderly end takes so long that the shard's time would run out.
        server.take().into_iter().for_each(Daemon::kill);
        server = is_there.then(start);
    });
}
