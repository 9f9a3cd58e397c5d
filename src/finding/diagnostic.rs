//! One error, warning or note, with its stable code and the places and objects that it is about.
//! `docs/reference/diagnostics.md` explains each code.

use std::fmt;

use super::span::Span;
use super::words;

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code { $($variant,)* }

        impl Code {
            const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }
        }
    };
}

codes! {
    // Sources and settings
    Unreadable "unreadable",
    Encoding "encoding",
    Limit "limit",
    BadSetting "bad-setting",
    Unsupported "unsupported",
    OutsideRepository "outside-repository",
    Renderer "renderer",
    // ApplicationSets
    BadSet "bad-set",
    NotExpanded "not-expanded",
    // Manifests
    Syntax "syntax",
    NotAnObject "not-an-object",
    IgnoredText "ignored-text",
    IgnoredFile "ignored-file",
    NoManifests "no-manifests",
    NotAString "not-a-string",
    Duplicate "duplicate",
    BadWave "bad-wave",
    BadHook "bad-hook",
    EditRefused "edit-refused",
    // Declarations
    UnknownAnnotation "unknown-annotation",
    BadAnnotation "bad-annotation",
    NoEffect "no-effect",
    BadReference "bad-reference",
    MissingReference "missing-reference",
    AmbiguousReference "ambiguous-reference",
    SelfReference "self-reference",
    // Order
    Cycle "cycle",
    LaterPhase "later-phase",
    NeverApplied "never-applied",
    AfterLast "after-last",
    Overridden "overridden",
    WaveOverflow "wave-overflow",
    WaveMoved "wave-moved",
    WaveDropped "wave-dropped",
    OrderReversed "order-reversed",
    LastIsAwaited "last-is-awaited",
    // Inferred rules
    WaveHazard "wave-hazard",
    PhaseHazard "phase-hazard",
    RuleWeakened "rule-weakened",
    RuleDropped "rule-dropped",
    UnboundClaim "unbound-claim",
    NoHealthCheck "no-health-check",
    ApplicationHealth "application-health",
    // Hazards in any order
    LastingHook "lasting-hook",
    UnknownKind "unknown-kind",
    ImmutableJob "immutable-job",
    LeftoverWeight "leftover-weight",
    UnservedVersion "unserved-version",
    TooLarge "too-large",
    // Gates and generated names
    BadGate "bad-gate",
    RenameBreaks "rename-breaks",
    SamePrefix "same-prefix",
    RerunLoop "rerun-loop",
    // Between apps
    ReversedNeed "reversed-need",
    UnheldNeed "unheld-need",
    UnmetNeed "unmet-need",
    NeedLoop "need-loop",
    SharedObject "shared-object",
    Unenforced "unenforced",
    PartlyRendered "partly-rendered",
    // Changes
    BrokenNeed "broken-need",
    DeletesOthers "deletes-others",
    DeletionOrder "deletion-order",
    ImmutableField "immutable-field",
    // Migration
    NotMigrated "not-migrated",
}

#[derive(Debug, thiserror::Error)]
pub enum UnknownCode {
    #[error("did you mean `{0}`?")]
    Near(&'static str),
    #[error("write the code that `argocd-dag check` prints in brackets, such as `wave-hazard`")]
    Other,
}

impl std::str::FromStr for Code {
    type Err = UnknownCode;

    fn from_str(name: &str) -> Result<Self, UnknownCode> {
        if let Some(&code) = Self::ALL.iter().find(|code| code.name() == name) {
            return Ok(code);
        }
        let names = Self::ALL.iter().map(|code| code.name());
        Err(words::nearest(name, names).map_or(UnknownCode::Other, UnknownCode::Near))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Advice that `plan` and `check` give. It fails nothing, even under `strict`.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A place that a finding points at.
#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    /// The part of the span to underline, such as one reference of a list.
    pub focus: Option<String>,
    pub text: String,
}

/// An object that a finding is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Affected {
    pub key: ObjectKey,
    /// The other object or the reference that is involved, as messages name it.
    pub other: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The first is the main one.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    pub objects: Vec<Affected>,
}

impl Finding {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self {
            severity,
            code,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// Points at a place, if there is one.
    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        self.label(span, None, "")
    }

    /// Points at one item of a list.
    pub fn at_item(self, span: impl Into<Option<Span>>, item: &str) -> Self {
        self.label(span, Some(item), "")
    }

    pub fn label(
        mut self,
        span: impl Into<Option<Span>>,
        focus: Option<&str>,
        text: impl Into<String>,
    ) -> Self {
        if let Some(span) = span.into() {
            self.labels.push(Label {
                span,
                focus: focus.map(str::to_owned),
                text: text.into(),
            });
        }
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds "did you mean" where one of the candidates is near the word.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match words::nearest(word, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn about(mut self, key: ObjectKey, other: impl Into<Option<String>>) -> Self {
        self.objects.push(Affected {
            key,
            other: other.into(),
        });
        self
    }

    /// What `strict` does: a warning becomes an error.
    pub fn make_strict(&mut self) {
        if self.severity == Severity::Warning {
            self.severity = Severity::Error;
            let note = "`strict` makes this warning an error";
            self.notes.push(note.to_owned());
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The result of a step that stops at its first fault.
pub type Fallible<T> = Result<T, Box<Finding>>;

/// Errors first, and within each severity by file and line.
pub fn sort_findings(findings: &mut [Finding]) {
    findings.sort_by_cached_key(|finding| {
        let span = finding.labels.first().map(|label| &label.span);
        let place = span.map(|span| (span.file().to_owned(), span.line()));
        (finding.severity, place)
    });
}

pub fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}

/// Names an object wherever the tool speaks of one: in a render, a diff or a cluster.
///
/// It is defined here so that a finding can hold one. `k8s::identity` adds what needs to know kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectKey {
    pub group: String,
    pub kind: String,
    /// `None` for a cluster-scoped object. Empty if it is in a destination that is not known.
    pub namespace: Option<String>,
    /// Its `name`, or else its `generateName`.
    pub name: String,
    /// Tells apart the objects of one render that share a `generateName`. It is 0 for any other.
    pub occurrence: usize,
}

impl ObjectKey {
    /// As in the Kubernetes API, an empty namespace stands for none.
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self {
            group: group.to_owned(),
            kind: kind.to_owned(),
            namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
            name: name.to_owned(),
            occurrence: 0,
        }
    }

    /// The namespace, which is empty for a cluster-scoped object.
    pub fn scope(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn the_manual_explains_each_code_and_no_other() {
        let page = std::fs::read_to_string(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/docs/reference/diagnostics.md"
        ))
        .unwrap();
        let documented: Vec<_> = page
            .lines()
            .filter_map(|line| line.strip_prefix("- `")?.split('`').next())
            .collect();
        assert_eq!(
            documented,
            Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>()
        );
    }
}
