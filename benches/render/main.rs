//! Speed and memory of `render` and `plan --against`, as ratios within one run:
//! `scripts/with-tools cargo bench --bench render -- [STREAM.yaml]`.

#[path = "../common/measure.rs"]
mod measure;
#[allow(dead_code)]
#[path = "../../tests/harness/support/objects.rs"]
mod objects;
mod streams;

use std::path::Path;
use std::process::Command;

use self::measure::{BINARY, Fallible, MIB, arguments, medians, peak};

const WAVE: &str = "argocd.argoproj.io/sync-wave";

fn main() -> Fallible<()> {
    let Some(args) = arguments()? else {
        return Ok(());
    };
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
