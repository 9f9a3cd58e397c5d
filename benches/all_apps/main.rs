//! Speed and memory of `--all-apps`, as ratios within one run:
//! `scripts/with-tools cargo bench --bench all_apps`.

#[path = "../common/measure.rs"]
mod measure;
mod repositories;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use rayon::prelude::*;
use serde_json::Value;

use self::measure::{BINARY, Fallible, arguments, medians, medians_of, peak, seconds};

const RENDERED_APPS: usize = 100;

/// A name, what writes a repository of so many apps, and the command to time on it.
type Shape = (
    &'static str,
    fn(&Path, usize) -> std::io::Result<()>,
    fn(&Path) -> Command,
);

fn main() -> Fallible<()> {
    if arguments()?.is_none() {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    compare_with_loop(&folder.path().join("mixed"))?;
    compare_with_plain_check(&folder.path().join("changed"))?;
    let shapes: [Shape; 4] = [
        (
            "apps of their own in one cluster",
            repositories::write_plain,
            plan,
        ),
        (
            "apps of ten overlays in many clusters",
            repositories::write_fleet,
            plan,
        ),
        ("sets in a large repository", repositories::write_sets, plan),
        (
            "apps with 30 providers each, migrated",
            repositories::write_dense,
            migrate,
        ),
    ];
    for (name, write, command) in shapes {
        let (small, large) = (folder.path().join("small"), folder.path().join("large"));
        write(&small, 200)?;
        write(&large, 2_000)?;
        check_work(&small, 200)?;
        check_work(&large, 2_000)?;
        let [few, many] = medians([command(&small), command(&large)])?;
        let peak = peak(&command(&large))?;
        println!(
            "{name}: 200 take {few:.2} s, 2,000 {many:.2} s ({peak:.0} MiB): {:.1} times the time",
            many / few
        );
        std::fs::remove_dir_all(small)?;
        std::fs::remove_dir_all(large)?;
    }
    Ok(())
}

fn plan(repository: &Path) -> Command {
    on_all_apps(&["plan", "-o", "json"], repository)
}

fn migrate(repository: &Path) -> Command {
    on_all_apps(&["migrate"], repository)
}

fn on_all_apps(arguments: &[&str], repository: &Path) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(arguments)
        .args(["--all-apps", "--offline", "--application"])
        .arg(repository.join("root.yaml"));
    command
}

/// A run that found no apps would be very fast.
fn check_work(repository: &Path, apps: usize) -> Fallible<()> {
    let plan: Value = serde_json::from_slice(&plan(repository).output()?.stdout)?;
    let list = |name: &str| plan[name].as_array().map_or(&[][..], Vec::as_slice);
    let whole = list("apps")
        .iter()
        .filter(|app| app["rendered"] == "whole" && app["name"] != "root");
    let (whole, needs) = (whole.count(), list("needs").len());
    if whole != apps || needs < apps {
        return Err(format!("of {apps} apps, {whole} were rendered, with {needs} needs").into());
    }
    Ok(())
}

/// The loop has the lesser task: it reads nothing of what Helm and Kustomize print.
fn compare_with_loop(repository: &Path) -> Fallible<()> {
    repositories::write_mixed(repository, RENDERED_APPS)?;
    check_work(repository, RENDERED_APPS)?;
    let render = |app: usize| {
        let name = repositories::name(app);
        let directory = repository.join("apps").join(&name);
        let mut command;
        if repositories::is_chart(app) {
            command = Command::new("helm");
            command.arg("template").arg(directory).arg("--include-crds");
            command.args(["--name-template", &name, "--namespace", &name]);
        } else {
            command = Command::new("kustomize");
            command.arg("build").arg(directory);
        }
        seconds(&mut command)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    let [ours, theirs] = medians_of(|side| {
        if side == 0 {
            return seconds(&mut plan(repository));
        }
        let start = Instant::now();
        (0..RENDERED_APPS)
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(render)?;
        Ok(start.elapsed().as_secs_f64())
    })?;
    println!(
        "{RENDERED_APPS} charts and overlays: {ours:.2} s, a parallel loop of helm and kustomize \
         {theirs:.2} s: {:.2} times as long",
        ours / theirs
    );
    Ok(())
}

/// One chart of the 100 apps gets another image.
fn compare_with_plain_check(repository: &Path) -> Fallible<()> {
    repositories::write_mixed(repository, RENDERED_APPS)?;
    let identity = [
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
    ];
    for arguments in [
        &["init"][..],
        &["add", "."],
        &["commit", "--message=Before"],
    ] {
        let mut git = Command::new("git");
        seconds(git.args(identity).args(arguments).current_dir(repository))?;
    }
    let values = format!("apps/{}/values.yaml", repositories::name(0));
    std::fs::write(repository.join(values), "image: other\n")?;

    let in_repository = |arguments: &[&str]| {
        let mut command = on_all_apps(arguments, repository);
        command.current_dir(repository);
        command
    };
    let output = in_repository(&["plan", "--against", "HEAD", "-o", "json"]).output()?;
    let plan: Value = serde_json::from_slice(&output.stdout)?;
    if plan["changes"].as_array().map(Vec::len) != Some(1) {
        return Err(format!("the change is {}", plan["changes"]).into());
    }
    let commands = [&["check", "--against", "HEAD"][..], &["check"]].map(in_repository);
    let [against, plain] = medians(commands)?;
    println!(
        "a change to one of {RENDERED_APPS} apps: check --against {against:.2} s, check {plain:.2} s: \
         {:.2} times as long",
        against / plain
    );
    Ok(())
}
