//! A test for each file of `tests/data/cases`, and for each example that is one app.

#[path = "../harness/support/mod.rs"]
mod support;

mod expectations;
mod parity;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use support::project;

/// The directories of `examples`, each with the path of its app.
const EXAMPLES: [(&str, &str); 7] = [
    ("chart", "."),
    ("operator-crds", "."),
    ("other-app", "."),
    ("overlay", "production"),
    ("platform", "."),
    ("rerun-job", "."),
    ("shop", "."),
];

fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(directory).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).collect()
}

fn test(name: String, check: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        check();
        Ok(())
    })
}

fn main() -> ExitCode {
    let mut tests = Vec::new();
    let cases = project("tests/data/cases");
    for file in files_below(&cases) {
        let relative = file.strip_prefix(&cases).unwrap().to_str().unwrap();
        let Some(stem) = relative.strip_suffix(".yaml") else {
            assert_eq!(relative, "README.md", "a case is a .yaml file");
            continue;
        };
        let name = stem.replace('/', "::");
        let text = std::fs::read_to_string(&file).unwrap();
        let copy = text.clone();
        tests.push(test(format!("render::{name}"), move || {
            expectations::check(&text)
        }));
        tests.push(test(format!("parity::{name}"), move || {
            parity::check_case(&copy)
        }));
    }
    assert!(!tests.is_empty(), "there are no cases");
    for (example, path) in EXAMPLES {
        let check = move || parity::check_example(example, path);
        tests.push(test(format!("parity::examples::{example}"), check));
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}
