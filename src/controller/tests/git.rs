//! The repositories of the model.
//!
//! A revision is the number of a commit, counted over all the repositories. The version of an app's
//! manifests or of its spec is the number of the commit that wrote it, and a revert brings an older
//! one back.

/// App 0 is the parent of all the others, so their specs are in its repository.
pub const PARENT: usize = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Version {
    pub manifests: usize,
    pub spec: usize,
}

struct Commit {
    repository: usize,
    /// The version of every app once this commit is made.
    versions: Vec<Version>,
    is_revert: bool,
}

pub struct Git {
    /// The repository of each app.
    repositories: Vec<usize>,
    commits: Vec<Commit>,
}

impl Git {
    pub fn new(repositories: Vec<usize>) -> Self {
        let first = Commit {
            repository: 0,
            versions: vec![Version::default(); repositories.len()],
            is_revert: false,
        };
        Self {
            repositories,
            commits: vec![first],
        }
    }

    pub fn repository(&self, app: usize) -> usize {
        self.repositories[app]
    }

    pub fn newest(&self) -> usize {
        self.commits.len() - 1
    }

    /// Changes the manifests and the specs of those of these apps that the repository has.
    pub fn commit(&mut self, repository: usize, manifests: &[usize], specs: &[usize]) {
        let number = self.commits.len();
        let mut versions = self.commits[number - 1].versions.clone();
        for &app in manifests
            .iter()
            .filter(|&&it| self.repositories[it] == repository)
        {
            versions[app].manifests = number;
        }
        for &app in specs
            .iter()
            .filter(|_| self.repositories[PARENT] == repository)
        {
            versions[app].spec = number;
        }
        self.commits.push(Commit {
            repository,
            versions,
            is_revert: false,
        });
    }

    /// Takes back what the last commit did to manifests.
    pub fn revert(&mut self) {
        let [.., before, last] = &self.commits[..] else {
            return;
        };
        if last.is_revert {
            return;
        }
        let mut versions = last.versions.clone();
        for (version, old) in versions.iter_mut().zip(&before.versions) {
            version.manifests = old.manifests;
        }
        self.commits.push(Commit {
            repository: last.repository,
            versions,
            is_revert: true,
        });
    }

    /// The newest commit of an app's repository, as of some commit.
    pub fn head(&self, app: usize, until: usize) -> usize {
        let mut commits = self.commits[..=until].iter();
        let is_own = |commit: &Commit| commit.repository == self.repositories[app];
        commits.rposition(is_own).unwrap_or(0)
    }

    pub fn version(&self, app: usize, commit: usize) -> Version {
        self.commits[commit].versions[app]
    }

    /// Whether the commit that wrote a version of manifests had been reverted as of another.
    pub fn is_reverted(&self, manifests: usize, until: usize) -> bool {
        manifests < until && self.commits[manifests + 1].is_revert
    }
}
