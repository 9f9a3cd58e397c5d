//! Runs the real binary, and reads its output.

// Each test crate uses its own part of this.
#![allow(dead_code)]

pub mod manual;
pub mod objects;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_argocd-dag");
pub const WAVE: &str = "argocd.argoproj.io/sync-wave";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, with none of Argo CD's variables that the caller may have set, and no way to the
/// caller's own cluster.
pub fn dag(args: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.args(args).env_remove("CLICOLOR_FORCE");
    command
        .env("KUBECONFIG", "/dev/null")
        .env_remove("KUBERNETES_SERVICE_HOST");
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("ARGOCD_") || name.starts_with("KUBE_"))
    {
        command.env_remove(name);
    }
    command
}

/// `PATH` with the binary on it.
pub fn path_with_binary() -> String {
    format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    )
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program. Without input, its stdin is `/dev/null`.
pub fn run(command: &mut Command, input: Option<&[u8]>) -> Run {
    command.stdin(if input.is_some() {
        Stdio::piped()
    } else {
        Stdio::null()
    });
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| {
            panic!(
                "can't run {:?}: {error}; scripts/test installs what the tests need",
                command.get_program()
            )
        });
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| {
            stdin
                .zip(input)
                .map(|(mut stdin, input)| stdin.write_all(input))
        });
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn render(input: impl AsRef<[u8]>, args: &[&str]) -> Run {
    run(dag(&["render", "-"]).args(args), Some(input.as_ref()))
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// Exit 0, and nothing on stderr.
    #[track_caller]
    pub fn quiet(self) -> Self {
        assert_eq!(self.stderr, "");
        self.ok()
    }

    /// Stderr holds each of the words, and none of those marked `!`.
    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        for word in words {
            let found = self.stderr.contains(word.trim_start_matches('!'));
            assert_eq!(
                found,
                !word.starts_with('!'),
                "stderr and {word:?}:\n{}",
                self.stderr
            );
        }
        self
    }

    /// Exit 1, with nothing on stdout.
    #[track_caller]
    pub fn fails(self, words: &[&str]) -> Self {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (Some(1), ""),
            "{}",
            self.stderr
        );
        self.says(words).says(&["!panicked"])
    }

    /// The objects on stdout. serde_yaml is quick, and right about the plain YAML that most tests
    /// write.
    #[track_caller]
    pub fn objects(&self) -> Vec<Value> {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        let documents = serde_yaml::Deserializer::from_str(&self.stdout)
            .map(|one| Value::deserialize(one).unwrap());
        documents.filter(|document| !document.is_null()).collect()
    }

    /// The object called `Kind/name` or `Kind/namespace/name`.
    #[track_caller]
    pub fn object(&self, label: &str) -> Value {
        let found = self
            .objects()
            .into_iter()
            .find(|object| is_called(object, label));
        found.unwrap_or_else(|| panic!("no {label} in:\n{}", self.stdout))
    }

    #[track_caller]
    pub fn waves<const N: usize>(&self, labels: [&str; N]) -> [i64; N] {
        labels.map(|label| wave(&self.object(label)))
    }
}

/// The objects of a stream as Go reads them, which is how Argo CD does. kubectl contacts no server
/// for this.
#[track_caller]
pub fn read_in_go(stream: &str) -> Vec<Value> {
    let mut kubectl = Command::new("kubectl");
    kubectl
        .args([
            "patch", "--local", "-f", "-", "--type", "merge", "-p", "{}", "-o", "json",
        ])
        .env("KUBECONFIG", "/dev/null");
    let read = run(&mut kubectl, Some(stream.as_bytes())).ok();
    serde_json::Deserializer::from_str(&read.stdout)
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

pub fn name(object: &Value) -> &str {
    object["metadata"]["name"]
        .as_str()
        .or(object["metadata"]["generateName"].as_str())
        .unwrap()
}

/// `*` and `?` in the label are wildcards.
pub fn is_called(object: &Value, label: &str) -> bool {
    let (kind, namespace) = (
        object["kind"].as_str().unwrap(),
        object["metadata"]["namespace"].as_str().unwrap_or(""),
    );
    let middle = if label.matches('/').count() == 2 {
        format!("/{namespace}/")
    } else {
        "/".to_owned()
    };
    wildmatch::WildMatch::new(label).matches(&format!("{kind}{middle}{}", name(object)))
}

pub fn annotation<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][key].as_str()
}

pub fn wave(object: &Value) -> i64 {
    [WAVE, "helm.sh/hook-weight"]
        .iter()
        .find_map(|key| annotation(object, key)?.parse().ok())
        .unwrap_or(0)
}

/// A temporary directory with files in it.
pub struct Tree(tempfile::TempDir);

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(path, content)| tree.write(path, content));
        tree
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    /// Runs the binary in this directory.
    pub fn run(&self, args: &[&str]) -> Run {
        run(dag(args).current_dir(self.0.path()), None)
    }
}
