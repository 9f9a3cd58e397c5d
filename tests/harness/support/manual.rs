//! The pages of the manual, and the examples in them.

use std::path::PathBuf;

use super::{Run, project};

/// The path and text of each page under `docs`.
pub fn pages() -> Vec<(PathBuf, String)> {
    let entries = walkdir::WalkDir::new(project("docs")).into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// The language and text of each block of code.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').unwrap())
}

/// The first block of a language after a heading, in one of the project's Markdown files.
pub fn code_block(file: &str, heading: &str, language: &str) -> String {
    let text = std::fs::read_to_string(project(file)).unwrap();
    let (_, section) = text.split_once(&format!("\n{heading}\n")).unwrap();
    let block = blocks(section).find(|block| block.0 == language);
    block.unwrap().1.to_owned()
}

/// A `console` block is one command and what it prints, where a line of `…` stands for any text.
pub struct Transcript<'a> {
    pub command: &'a str,
    shown: &'a str,
}

impl<'a> Transcript<'a> {
    pub fn new(block: &'a str) -> Self {
        let (command, shown) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        Self { command, shown }
    }

    #[track_caller]
    pub fn assert_shows(&self, printed: &str) {
        let mut parts = self.shown.split("…\n");
        let rest = parts.try_fold(printed, |rest, part| Some(rest.split_once(part)?.1));
        let is_whole =
            rest.is_some_and(|rest| rest.trim().is_empty() || self.shown.ends_with("…\n"));
        assert!(is_whole, "`{}` prints:\n{printed}", self.command);
    }
}

/// Steps of docs/guides/walk-through.md, as the one shell session that a reader would have.
pub struct WalkThrough(String);

impl WalkThrough {
    pub const PAGE: &str = "docs/guides/walk-through.md";
    /// A line that the script prints before and after the output of each transcript.
    const MARKER: &str = "=== transcript ===\n";

    /// All the steps, for a reader whose repository is at that URL.
    pub fn new(url: &str) -> Self {
        let page = std::fs::read_to_string(project(Self::PAGE)).unwrap();
        Self(page.replace("https://git.example.com/you/platform.git", url))
    }

    pub fn up_to(self, heading: &str) -> Self {
        Self(self.0.split_once(heading).unwrap().0.to_owned())
    }

    /// For bash. It stops at the first command that fails, unless the page shows that one's output.
    pub fn script(&self) -> String {
        let mut script = "set -euo pipefail\n".to_owned();
        script += "git config --global user.name reader\n";
        script += "git config --global user.email reader@example.test\n";
        for (language, block) in blocks(&self.0) {
            if language == "console" {
                let (command, marker) = (Transcript::new(block).command, Self::MARKER);
                script += &format!("echo {marker}{command} 2>&1 || true\necho {marker}");
            } else {
                script += block;
            }
        }
        script
    }

    #[track_caller]
    pub fn assert_followed(&self, session: Run) {
        let output = session.ok().stdout;
        let printed: Vec<&str> = output.split(Self::MARKER).skip(1).step_by(2).collect();
        let shown = blocks(&self.0).filter(|(language, _)| *language == "console");
        let shown: Vec<Transcript> = shown.map(|(_, block)| Transcript::new(block)).collect();
        assert!(
            !shown.is_empty() && shown.len() == printed.len(),
            "{output}"
        );
        for (transcript, printed) in shown.iter().zip(printed) {
            transcript.assert_shows(printed);
        }
    }
}
