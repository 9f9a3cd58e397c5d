//! The time and the memory of commands.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

pub const BINARY: &str = env!("CARGO_BIN_EXE_argocd-dag");
pub const MIB: f64 = 1024.0 * 1024.0;
const RUNS: usize = 5;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

pub fn seconds(command: &mut Command) -> Fallible<f64> {
    let start = Instant::now();
    let status = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    if status.success() {
        Ok(start.elapsed().as_secs_f64())
    } else {
        Err(format!("{command:?}: {status}").into())
    }
}

/// The two take turns, so that a change in the machine's load meets both.
pub fn medians_of(mut run: impl FnMut(usize) -> Fallible<f64>) -> Fallible<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..2 * RUNS {
        times[turn % 2].push(run(turn % 2)?);
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1))
}

pub fn medians(mut commands: [Command; 2]) -> Fallible<[f64; 2]> {
    medians_of(|side| seconds(&mut commands[side]))
}

/// The benchmark's own arguments. `None` if this is the copy that `peak` starts, whose work is done.
pub fn arguments() -> Fallible<Option<Vec<String>>> {
    let args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let args: Vec<String> = args.collect();
    if let [flag, arguments @ ..] = args.as_slice()
        && flag == "--peak"
    {
        seconds(Command::new(BINARY).args(arguments))?;
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss());
        return Ok(None);
    }
    Ok(Some(args))
}

/// In MiB. A child's peak starts from its parent's, so a fresh copy of this program is the parent.
pub fn peak(command: &Command) -> Fallible<f64> {
    let output = Command::new(std::env::current_exe()?)
        .arg("--peak")
        .args(command.get_args())
        .output()?;
    let unit = if cfg!(target_os = "macos") {
        1.0
    } else {
        1024.0
    };
    Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? * unit / MIB)
}
