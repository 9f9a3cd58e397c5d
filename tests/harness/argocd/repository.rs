//! A local git repository for Argo CD to read.

use std::path::PathBuf;
use std::sync::Mutex;

use super::cluster;
use crate::cluster::process;
use crate::support::run;

#[derive(Clone)]
pub struct Repository(PathBuf);

impl Repository {
    pub fn new(name: &str) -> Self {
        let repository = Self(cluster().workspace.directory(&format!("state/git/{name}")));
        repository.git(&["init", "--initial-branch=main"]);
        repository
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.0.display())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    pub fn write(&self, path: &str, content: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub fn commit(&self) {
        // A scenario may commit from two threads.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        self.git(&["add", "--all"]);
        self.git(&[
            "-c",
            "user.name=tests",
            "-c",
            "user.email=tests@example.test",
            "commit",
            "--allow-empty",
            "-m",
            "-",
        ]);
    }

    /// Has a branch point at the newest commit.
    pub fn publish(&self, branch: &str) {
        self.git(&["branch", "--force", branch]);
    }

    /// Makes it unreachable for as long as the closure runs.
    pub fn during_outage(&self, meanwhile: impl FnOnce()) {
        let aside = self.0.with_extension("away");
        std::fs::rename(&self.0, &aside).unwrap();
        meanwhile();
        std::fs::rename(&aside, &self.0).unwrap();
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    fn git(&self, args: &[&str]) -> String {
        run(
            process::command("git").current_dir(&self.0).args(args),
            None,
        )
        .ok()
        .stdout
        .trim()
        .to_owned()
    }
}
