//! Speed and memory of `render` and `plan --against`, as ratios within one run:
//! `scripts/with-tools cargo bench -- [STREAM.yaml]`.

#[allow(dead_code)]
#[path = "../../tests/support/objects.rs"]
mod objects;
mod streams;

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

const BINARY: &str = env!("CARGO_BIN_EXE_argocd-dag");
const WAVE: &str = "argocd.argoproj.io/sync-wave";
const MIB: f64 = 1024.0 * 1024.0;
const RUNS: usize = 5;

type Fallible<T> = Result<T, Box<dyn Error>>;

fn main() -> Fallible<()> {
    let args: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    if let [flag, arguments @ ..] = args.as_slice()
        && flag == "--peak"
    {
        seconds(Command::new(BINARY).args(arguments))?;
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss());
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let saved = |name: &str, text: &str| -> Fallible<_> {
        std::fs::write(folder.path().join(name), text)?;
        Ok(folder.path().join(name))
    };
    let base = args
        .first()
        .map_or_else(|| Ok(streams::operator()), std::fs::read_to_string)?
        + "\n---\n";
    println!(
        "stream: {}",
        args.first()
            .map_or("generated; give the path of a real one", String::as_str)
    );
    let once = saved("once.yaml", &(base.clone() + &streams::one_dependency()))?;
    let tenfold = saved(
        "tenfold.yaml",
        &(base.repeat(10) + &streams::one_dependency()),
    )?;

    let chain = streams::chain(50_000);
    let old_chain = saved("old.yaml", &chain.replace("image: app", "image: old"))?;
    let chain = saved("chain.yaml", &chain)?;

    compare_with_yq("one annotation", &once)?;
    compare_with_yq("a chain of 50,000", &chain)?;
    compare_with_render("that stream against itself", &once, &once)?;
    compare_with_render("the chain with each object updated", &chain, &old_chain)?;

    for path in [once, tenfold] {
        let (size, peak) = (
            std::fs::metadata(&path)?.len() as f64 / MIB,
            peak(&render(&path))?,
        );
        println!(
            "peak memory: {peak:.1} MiB for {size:.1} MiB of input, of {:.1} MiB allowed",
            3.0 * size + 16.0
        );
    }

    let shapes = [
        ("chain", streams::chain as fn(usize) -> String),
        ("fan", streams::fan),
        ("mix", streams::mix),
        ("selector", streams::selector),
        ("undeclared", streams::undeclared),
    ];
    for (name, make) in shapes {
        let (small, large) = (
            saved("small.yaml", &make(5_000))?,
            saved("large.yaml", &make(50_000))?,
        );
        let [few, many] = medians([render(&small), render(&large)])?;
        let peak = peak(&render(&large))?;
        println!(
            "{name}: 5,000 objects {:.0} ms, 50,000 {:.0} ms ({peak:.0} MiB): {:.1} times the time",
            few * 1e3,
            many * 1e3,
            many / few
        );
    }
    Ok(())
}

/// yq has the lesser task: it sets one annotation at most, and verifies nothing.
fn compare_with_yq(name: &str, path: &Path) -> Fallible<()> {
    let mut yq = Command::new("yq");
    yq.arg(format!(
        "(select(.metadata.name == \"bench-second\") | .metadata.annotations[\"{WAVE}\"]) = \"1\""
    ))
    .arg(path);
    let [ours, theirs] = medians([render(path), yq])?;
    println!(
        "{name}: {:.1} ms, yq {:.1} ms: {:.1} times as fast",
        ours * 1e3,
        theirs * 1e3,
        theirs / ours
    );
    Ok(())
}

fn compare_with_render(name: &str, new: &Path, old: &Path) -> Fallible<()> {
    let rendered = peak(&render(new))?;
    for format in ["text", "json"] {
        let mut plan = Command::new(BINARY);
        plan.args(["plan", "-o", format]).arg(new);
        plan.arg("--against").arg(old);
        let planned = peak(&plan)?;
        println!(
            "plan --against as {format}, {name}: {planned:.1} MiB, render {rendered:.1} MiB: \
             {:.1} times the memory",
            planned / rendered
        );
    }
    Ok(())
}

fn render(path: &Path) -> Command {
    let mut command = Command::new(BINARY);
    command.arg("render").arg(path);
    command
}

fn seconds(command: &mut Command) -> Fallible<f64> {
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

/// The commands take turns, so that a change in the machine's load meets both.
fn medians(mut commands: [Command; 2]) -> Fallible<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..2 * RUNS {
        times[turn % 2].push(seconds(&mut commands[turn % 2])?);
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1))
}

/// In MiB. A child's peak starts from its parent's, so a fresh copy of this program is the parent.
fn peak(command: &Command) -> Fallible<f64> {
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
