//! `--write` on many files, and when it is interrupted.

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::*;
use crate::support::*;

const FILES: usize = 300;

fn many_files() -> Tree {
    let tree = Tree::new(&[]);
    for number in 0..FILES {
        let manifest = in_wave("ConfigMap", &format!("c{number}"), number as i64 / 100 + 1);
        tree.write(&format!("app/{number}.yaml"), manifest);
    }
    tree
}

#[track_caller]
fn assert_all_written(tree: &Tree) {
    let files = files(tree);
    assert_eq!(files.len(), FILES);
    for bytes in files.into_values() {
        has(&String::from_utf8(bytes).unwrap(), &["!sync-wave"]);
    }
}

#[test]
fn it_needs_no_descriptor_for_each_file() {
    let tree = many_files();
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -n 64 && exec "$0" migrate --write app"#,
        BINARY,
    ]);
    run(limited.current_dir(tree.path("")), None).ok();
    assert_all_written(&tree);
}

#[test]
fn ctrl_c_takes_effect_once_all_is_written() {
    let tree = many_files();
    let mut command = dag(&["migrate", "--write", "app"]);
    command.current_dir(tree.path("")).stdout(Stdio::null());
    let mut migrate = command.spawn().unwrap();
    // The first temporary file shows that the writing has begun.
    while tree.path("app").read_dir().unwrap().count() == FILES {
        if migrate.try_wait().unwrap().is_some() {
            return assert_all_written(&tree);
        }
    }
    kill_process(Pid::from_child(&migrate), Signal::INT).unwrap();
    migrate.wait().unwrap();
    assert_all_written(&tree);
}
