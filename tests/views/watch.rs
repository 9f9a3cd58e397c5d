//! `--watch`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::objects::*;
use crate::support::*;

/// Only there so that a test which fails does not hang.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    /// Stdout goes to a file if one is given, and is otherwise read along with stderr.
    pub fn start(tree: &Tree, args: &[&str], file: Option<File>) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let stdout = file.map_or_else(|| Stdio::from(writer.try_clone().unwrap()), Stdio::from);
        let mut command = dag(args);
        command
            .arg("--watch")
            .current_dir(tree.path(""))
            .stdin(Stdio::null())
            .stdout(stdout)
            .stderr(writer);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .try_for_each(|line| sender.send(line.ok()?).ok())
        });
        Self {
            child: command.spawn().unwrap(),
            lines,
        }
    }

    /// Waits for a whole view that holds a word. One of a half-written file may come before it.
    #[track_caller]
    pub fn shows(&self, word: &str) {
        let mut seen = String::new();
        loop {
            let line = self
                .lines
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("no {word:?} in:\n{seen}"));
            if line.starts_with("Watching") && seen.contains(word) {
                return;
            }
            seen += &(line + "\n");
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn job(name: &str) -> String {
    stream(&[object(&format!("Job/{name}"))])
}

#[test]
fn an_error_shows_and_the_watch_goes_on() {
    let tree = Tree::new(&[("app.yaml", &job("first"))]);
    let watch = Watch::start(&tree, &["plan", "app.yaml"], None);
    watch.shows("Job/first");
    tree.write("app.yaml", "kind: [");
    watch.shows("error[syntax]");
    fs::remove_file(tree.path("app.yaml")).unwrap();
    watch.shows("error[unreadable]");
    // As editors save: a new file takes the name.
    for name in ["second", "third"] {
        tree.write("app.tmp", job(name));
        fs::rename(tree.path("app.tmp"), tree.path("app.yaml")).unwrap();
        watch.shows(name);
    }
}

#[test]
fn new_files_settings_and_directories_are_seen() {
    let tree = Tree::new(&[]);
    let watch = Watch::start(&tree, &["plan", "apps/shop"], None);
    watch.shows("error[unreadable]");
    tree.write("apps/shop/a.yaml", job("first"));
    watch.shows("Job/first");
    tree.write("apps/shop/deep/b.yaml", job("second"));
    tree.write("apps/shop/.argocd-dag.yaml", "directory: {recurse: true}");
    watch.shows("Job/second");
    tree.write("apps/shop/deep/c.yaml", job("third"));
    watch.shows("Job/third");
    // As a checkout may do.
    fs::remove_dir_all(tree.path("apps")).unwrap();
    for name in ["fourth", "fifth"] {
        tree.write("apps/shop/a.yaml", job(name));
        watch.shows(name);
    }
}

#[cfg(unix)]
#[test]
fn the_target_of_a_link_and_the_old_side_are_watched() {
    let tree = Tree::new(&[
        ("elsewhere/real.yaml", &job("first")),
        ("old/app.yaml", ""),
        ("app/empty.yaml", ""),
    ]);
    std::os::unix::fs::symlink("../elsewhere/real.yaml", tree.path("app/link.yaml")).unwrap();
    let watch = Watch::start(&tree, &["plan", "app", "--against", "old"], None);
    watch.shows("Job/first");
    tree.write("elsewhere/real.yaml", job("second"));
    watch.shows("Job/second");
    tree.write("old/app.yaml", job("second"));
    watch.shows("No changes");
}

#[test]
fn a_file_on_stdout_holds_the_latest_picture_after_what_it_had() {
    let tree = Tree::new(&[
        ("app.yaml", &job("a-long-first-name")),
        ("out.txt", "kept\n"),
    ]);
    let file = File::options()
        .append(true)
        .open(tree.path("out.txt"))
        .unwrap();
    let watch = Watch::start(&tree, &["graph", "-o", "svg"], Some(file));
    watch.shows("");
    tree.write("app.tmp", job("second"));
    fs::rename(tree.path("app.tmp"), tree.path("app.yaml")).unwrap();
    watch.shows("");
    let expected = format!("kept\n{}", tree.run(&["graph", "-o", "svg"]).stdout);
    assert_eq!(fs::read_to_string(tree.path("out.txt")).unwrap(), expected);
}

#[test]
fn standard_input_cannot_be_watched() {
    for command in ["plan", "graph"] {
        assert_eq!(
            run(&mut dag(&[command, "--watch"]), Some(job("a").as_bytes()))
                .says(&["give a path"])
                .code,
            Some(2)
        );
    }
}
