//! A child process that does not outlive its owner.

use std::ffi::OsStr;
use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;

use super::wait::eventually;

/// A command with nothing of the caller's environment but `PATH`: no proxy, and no way to the
/// caller's own cluster.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", crate::support::path_with_binary());
    command
}

/// A loopback port that nothing listens on, and that was not handed out before.
pub fn free_port() -> u16 {
    static TAKEN: Mutex<Vec<u16>> = Mutex::new(Vec::new());
    let mut taken = TAKEN.lock().unwrap();
    // Below the range from which the kernel gives ports to clients.
    let ports = std::iter::repeat_with(|| fastrand::u16(20_000..30_000));
    let free =
        |port: &u16| !taken.contains(port) && TcpListener::bind(("127.0.0.1", *port)).is_ok();
    let port = ports
        .take(1000)
        .find(free)
        .expect("no free port on loopback");
    taken.push(port);
    port
}

pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::options()
            .create(true)
            .append(true)
            .open(&log)
            .unwrap();
        let child = command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn();
        let child = child.unwrap_or_else(|error| {
            panic!(
                "can't run {:?}: {error}; docs/testing.md lists what the tests need",
                command.get_program()
            )
        });
        Self { child, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Waits for a server to come up, and fails with the end of its log if it exits instead.
    #[track_caller]
    pub fn wait_until(&mut self, mut ready: impl FnMut() -> bool) {
        eventually(|| {
            if let Some(status) = self.exited() {
                let log = std::fs::read_to_string(&self.log).unwrap();
                let lines: Vec<&str> = log.lines().collect();
                panic!(
                    "{status}; {} ends:\n{}",
                    self.log.display(),
                    lines[lines.len().saturating_sub(15)..].join("\n")
                );
            }
            ready()
                .then_some(())
                .ok_or_else(|| format!("not ready; see {}", self.log.display()))
        });
    }

    #[track_caller]
    pub fn wait_for_port(&mut self, port: u16) {
        self.wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
