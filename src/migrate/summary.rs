//! What a migration is to write for each object, and what it did or why it wrote nothing, for
//! people to read.

use std::collections::BTreeSet;

use crate::argocd;
use crate::declare::key::Key;
use crate::finding::{Code, Finding};
use crate::waves::App;

/// What an item rests on.
#[derive(Clone, PartialEq, Eq)]
pub enum Basis {
    /// A rule, a reference or another tool's rule, in words.
    Evidence(String),
    /// Only the old numbers back the item. The text, if any, says which part of it has evidence
    /// too.
    Assumed(Option<String>),
    /// It needs no comment.
    Plain,
}

#[derive(Clone)]
pub struct Item {
    pub text: String,
    pub basis: Basis,
}

#[derive(Clone)]
pub struct Declaration {
    pub key: Key,
    pub items: Vec<Item>,
}

const ASSUMED: &str = "assumed from the old order";

impl Item {
    /// One line, whatever the user's text in it holds.
    pub fn comment(&self) -> Option<String> {
        let text = match &self.basis {
            Basis::Evidence(words) => words.clone(),
            Basis::Assumed(None) => ASSUMED.to_owned(),
            Basis::Assumed(Some(words)) => format!("{ASSUMED}, {words}"),
            Basis::Plain => return None,
        };
        let is_unsafe = |c: char| c.is_control() || ('\u{2028}'..='\u{202e}').contains(&c);
        Some(text.replace(is_unsafe, " "))
    }

    /// As a line of a value, in which references may have comments.
    pub fn as_line(&self) -> String {
        match self.comment() {
            Some(comment) => format!("{}  # {comment}", self.text),
            None => self.text.clone(),
        }
    }
}

impl Declaration {
    pub fn of_one(key: Key, text: &str, basis: Basis) -> Self {
        let text = text.to_owned();
        Self {
            key,
            items: vec![Item { text, basis }],
        }
    }

    /// Whether its items add to those that an object has.
    pub fn is_list(&self) -> bool {
        matches!(self.key, Key::DependsOn | Key::SameWaveAs | Key::Allow)
    }

    pub fn annotation(&self) -> &'static str {
        match self.key {
            Key::DependsOn => "argocd-dag/depends-on",
            Key::SameWaveAs => "argocd-dag/same-wave-as",
            Key::Id => "argocd-dag/id",
            Key::Last => "argocd-dag/last",
            Key::Infer => "argocd-dag/infer",
            Key::Allow => "argocd-dag/allow",
            Key::Hold => "argocd-dag/hold",
            other => unreachable!("no migration writes `{other}`"),
        }
    }

    pub fn value(&self) -> String {
        let texts: Vec<&str> = self.items.iter().map(|item| &*item.text).collect();
        texts.join(", ")
    }

    /// A line for each distinct comment, which starts with the items that it is about.
    pub fn comments(&self) -> Vec<String> {
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for item in &self.items {
            let Some(comment) = item.comment() else {
                continue;
            };
            match groups.iter_mut().find(|(other, _)| *other == comment) {
                Some((_, texts)) => texts.push(&item.text),
                None => groups.push((comment, vec![&item.text])),
            }
        }
        let line =
            |(comment, texts): (String, Vec<&str>)| format!("{}: {comment}", texts.join(", "));
        groups.into_iter().map(line).collect()
    }
}

#[derive(Default)]
pub struct Summary {
    /// Objects whose number is gone from the files.
    pub numbers_removed: usize,
    /// Objects whose number stays in the files, and no longer counts.
    pub numbers_overridden: usize,
    /// Hooks whose number stays, and still counts.
    pub numbers_kept: usize,
    /// How many items of `depends-on` have evidence.
    pub backed: usize,
    pub assumed: usize,
    /// How many items all other keys have.
    pub other_declarations: usize,
    /// The ids that stand for groups of objects.
    pub new_ids: BTreeSet<String>,
    pub given_up: Vec<GivenUp>,
    pub notes: Vec<Note>,
    pub plugin: Plugin,
}

/// An order that is lost: each of the later objects used to wait for each of the earlier.
pub struct GivenUp {
    pub later: Vec<String>,
    pub earlier: Vec<String>,
}

/// Whether Argo CD will render the app through the plugin.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Plugin {
    /// The app has no order.
    #[default]
    NotNeeded,
    /// No Application was given.
    Unknown,
    InUse,
    Switched,
}

/// Something that the user should know about the result. Objects are named by their labels.
#[derive(Clone, PartialEq, Eq)]
pub enum Note {
    /// `existing-waves: replace` was set before.
    AlreadyReplaced,
    /// The settings file names objects that a chart rendered with these values.
    FitsTheseValues,
    /// The Application, kustomization or link of another app, which uses files of this one.
    SharedWith(String),
    ClaimJoinsPod {
        claim: String,
        pod: String,
    },
    /// A Namespace has a dependency, which is an error if it is the destination.
    MayBeDestination(String),
    /// The app's own Application is ahead of other objects, as it was.
    OwnApplicationIsEarly(String),
    /// None of the Applications is known to be the app's own.
    MayHoldItself,
    /// Applications got dependencies, which the controller reads too.
    SeenByController,
    /// A rule of kapp or werf names nothing in the app.
    UnmatchedRule {
        object: String,
        rule: String,
    },
    /// kapp only waits for this object, but Argo CD would apply it.
    KappPlaceholder(String),
}

impl Summary {
    pub(super) fn count_numbers(&mut self, before: &App, after: &App) {
        for (id, old) in before.catalog.iter().filter(|(_, it)| it.is_applied()) {
            let new = &after[id];
            if argocd::written_wave(&new.object).is_none() {
                self.numbers_removed += usize::from(argocd::written_wave(&old.object).is_some());
            } else if new.tier != 0 {
                self.numbers_kept += 1;
            } else if new.wave != 0 {
                self.numbers_overridden += 1;
            }
        }
    }

    pub(super) fn count_declarations<'a>(&mut self, all: impl Iterator<Item = &'a Declaration>) {
        for declaration in all {
            if declaration.key == Key::Id {
                self.new_ids.insert(declaration.value());
            }
            for item in &declaration.items {
                match (declaration.key, &item.basis) {
                    (Key::DependsOn, Basis::Assumed(_)) => self.assumed += 1,
                    (Key::DependsOn, _) => self.backed += 1,
                    _ => self.other_declarations += 1,
                }
            }
        }
    }
}

/// Errors, with the main one first.
pub struct Refusal(pub Vec<Finding>);

impl Refusal {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Finding::error(Code::NotMigrated, message).help(help).into()
    }

    /// Adds the errors among these findings as the cause.
    pub fn because_of(mut self, findings: &[Finding]) -> Self {
        let errors = findings.iter().filter(|finding| finding.is_error());
        self.0.extend(errors.cloned());
        self
    }
}

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}
