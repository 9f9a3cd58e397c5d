//! Other tools' keys for a dependency.

/// The other ways to write `depends-on`, which `ignore-keys` can turn off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignKey {
    SpecDependsOn,
    ConfigKubernetes,
    ArgoCdDashed,
    ArgoCdCamelCase,
    DependencyCmp,
}

impl ForeignKey {
    pub const ALL: [Self; 5] = [
        Self::SpecDependsOn,
        Self::ConfigKubernetes,
        Self::ArgoCdDashed,
        Self::ArgoCdCamelCase,
        Self::DependencyCmp,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::SpecDependsOn => "spec.dependsOn",
            Self::ConfigKubernetes => "config.kubernetes.io/depends-on",
            Self::ArgoCdDashed => "argocd.argoproj.io/depends-on",
            Self::ArgoCdCamelCase => "argocd.argoproj.io/dependsOn",
            Self::DependencyCmp => "argocd-dependency-cmp/depends-on",
        }
    }

    /// For the table, which is a constant and so can't use an iterator.
    pub const fn names() -> [&'static str; Self::ALL.len()] {
        let mut names = [""; Self::ALL.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = Self::ALL[index].name();
            index += 1;
        }
        names
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name() == name)
    }
}
