//! What a render had to leave out.

/// Something that was not read. Unlike an error, it is no fault of the app.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// One clause, such as "chart redis 1.2.0 from https://example.com was not fetched".
    pub message: String,
    pub help: Option<String>,
    pub kind: GapKind,
}

/// What was left out. No URL in it has credentials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// A source's `chart`, a chart's dependency, or one of Kustomize's `helmCharts`.
    Chart {
        name: String,
        repository: String,
        release: Option<String>,
        namespace: Option<String>,
    },
    /// A remote resource or component of a kustomization.
    Base {
        url: String,
    },
    Repository {
        url: String,
    },
    Plugin {
        name: Option<String>,
    },
    Other,
}

impl Gap {
    pub fn new(kind: GapKind, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
            kind,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
