//! The stable names of findings. `docs/diagnostics.md` explains each.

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
    // Gates and generated names
    BadGate "bad-gate",
    RenameBreaks "rename-breaks",
    SamePrefix "same-prefix",
    RerunLoop "rerun-loop",
    // Between apps
    ReversedNeed "reversed-need",
    UnheldNeed "unheld-need",
    NeedLoop "need-loop",
    SharedObject "shared-object",
    Unenforced "unenforced",
    PartlyRendered "partly-rendered",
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

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn the_manual_explains_each_code_and_no_other() {
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/diagnostics.md"))
                .unwrap();
        let documented: Vec<_> = page
            .lines()
            .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
            .collect();
        assert_eq!(
            documented,
            Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>()
        );
    }
}
