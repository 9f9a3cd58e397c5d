//! Moves the test run into Linux namespaces of its own.
//!
//! The application controller serves its metrics on every interface and has no setting against it,
//! so the run gets a network with only loopback. And the servers outlive each test, so it is the
//! kernel that stops them: when the first process of a PID namespace ends, for whatever reason, so
//! do all the others.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::support::run;

const INSIDE: &str = "ARGOCD_DAG_TESTS_ISOLATED";

/// Outside the namespaces, this replaces the process with a new run of the same tests inside them.
pub fn enter() {
    if env::var_os(INSIDE).is_some() {
        run(Command::new("ip").args(["link", "set", "lo", "up"]), None).ok();
        return;
    }
    let mut command = Command::new("unshare");
    command.args([
        "--user",
        "--map-root-user",
        "--net",
        "--pid",
        "--fork",
        "--kill-child",
        "--mount-proc",
    ]);
    // The first process gets only the signals that it handles. `timeout` handles Ctrl-C, and passes
    // it on.
    command
        .args(["timeout", "--foreground", "1h"])
        .arg(env::current_exe().unwrap())
        .args(env::args().skip(1));
    if !env::args().skip(1).any(|word| word.contains("benchmark")) {
        command.args(["--skip", "benchmark"]);
    }
    // Scenarios mostly wait, so more of them can run than there are cores.
    command.env(
        "RUST_TEST_THREADS",
        env::var("RUST_TEST_THREADS").unwrap_or("6".into()),
    );
    panic!(
        "can't run unshare: {}; docs/testing.md lists what the tests need",
        command.env(INSIDE, "1").exec()
    );
}

/// Keeps what is written to the directory in memory, where it ends with the run.
pub fn in_memory(directory: &Path) {
    run(
        Command::new("mount")
            .args(["-t", "tmpfs", "tmpfs"])
            .arg(directory),
        None,
    )
    .ok();
}
