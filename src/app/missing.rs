//! Messages about a reference that doesn't mean one thing.

use super::index::Naming;
use super::reference::{Malformed, Reference};
use super::resolve::Resolver;
use super::{App, Id};
use crate::argocd::kinds::KindName;
use crate::finding::{Code, Finding, Span, words};
use crate::limits;

/// Who wrote a reference, and where.
pub struct Asked<'a> {
    /// The start of a sentence that the reference continues: "Deployment/api depends on".
    pub who: &'a str,
    pub text: &'a str,
    pub span: Option<&'a Span>,
    pub from: Option<Id>,
}

impl Asked<'_> {
    fn sentence(&self, end: &str) -> String {
        format!("{} `{}`, which {end}", self.who, self.text)
    }

    fn place(&self, finding: Finding) -> Finding {
        let finding = finding.label(self.span.cloned(), Some(self.text), "");
        self.from.into_iter().fold(finding, |finding, from| {
            finding.about(from, self.text.to_owned())
        })
    }
}

pub fn malformed(app: &App, asked: &Asked, malformed: &Malformed) -> Finding {
    asked
        .place(app.missing(Code::BadReference, asked.sentence(&malformed.problem)))
        .help(&malformed.help)
}

pub fn ambiguous(app: &App, asked: &Asked, candidates: &[Id]) -> Finding {
    let others: Vec<Id> = candidates
        .iter()
        .copied()
        .filter(|&id| Some(id) != asked.from)
        .take(9)
        .collect();
    let labels = words::some_of(others.iter().map(|&id| &app[id].label), 8)
        .replace("and 1 more", "and more");
    let finding = asked.place(Finding::error(
        Code::AmbiguousReference,
        asked.sentence(&format!("fits {labels}")),
    ));
    match others
        .iter()
        .all(|&id| app[id].label == app[others[0]].label)
    {
        true => finding.help(
            "give the one that you mean an `argocd-dag/id`, or end the name with `*` to mean all",
        ),
        false => finding.help(format!("say which, as in `{}`", app[others[0]].label)),
    }
}

pub fn nothing(resolver: &mut Resolver, asked: &Asked, reference: &Reference) -> Finding {
    let mut finding = asked.place(
        resolver
            .app
            .missing(Code::MissingReference, asked.sentence("is not in this app")),
    );
    resolver.misses += 1;
    // The search for near names looks at every object, so it is made only for as many findings as people read.
    if resolver.misses <= 2 * limits::FINDINGS_SHOWN {
        finding.help.extend(
            mistake(resolver, asked.from, reference)
                .or_else(|| near(resolver.app, asked.from, reference)),
        );
    }
    match (asked.from, asked.span) {
        (Some(_), _) => finding.help(format!(
            "if it is in another app, use `argocd-dag/wait-for`; if it may be absent, write `{}?`",
            asked.text
        )),
        (None, Some(_)) => finding.help(format!("if it may be absent, write `{}?`", asked.text)),
        (None, None) => finding,
    }
}

/// The object that the reference would mean with one part of it left out.
fn mistake(resolver: &mut Resolver, from: Option<Id>, reference: &Reference) -> Option<String> {
    let app = resolver.app;
    let mut with = |kind: Option<KindName>, namespace: Option<String>| {
        let (found, _) = resolver.resolve(
            &Reference {
                kind,
                namespace,
                ..reference.clone()
            },
            from,
        )?;
        found
            .iter()
            .find(|&&id| Some(id) != from)
            .map(|&id| &app[id])
    };
    let kind = reference.kind.clone()?;
    if let Some(other) = with(
        Some(KindName {
            group: None,
            ..kind.clone()
        }),
        reference.namespace.clone(),
    ) {
        let group = if other.group.is_empty() {
            "the empty one".to_owned()
        } else {
            format!("`{}`", other.group)
        };
        let written = if kind.group.as_deref() == Some("") {
            "is empty"
        } else {
            "is wrong"
        };
        return Some(format!(
            "the API group {written}: that of {} is {group}",
            other.label
        ));
    }
    if let Some(other) = with(Some(kind), None) {
        let place = other
            .namespace
            .as_ref()
            .map_or("has no namespace".to_owned(), |name| {
                format!("is in `{name}`")
            });
        return Some(format!("the namespace is wrong: {} {place}", other.label));
    }
    let other = with(None, reference.namespace.clone()).or_else(|| with(None, None))?;
    Some(format!("did you mean `{}`?", other.label))
}

fn near(app: &App, from: Option<Id>, reference: &Reference) -> Option<String> {
    let kinds = reference.kind.as_ref().map(|kind| app.kinds.named(kind));
    let wanted = reference.name.trim_matches(['*', '?']);
    let candidates = app
        .index
        .anywhere("")
        .filter(|name| Some(name.id) != from)
        .filter_map(|name| {
            let other_kind = kinds
                .as_ref()
                .is_some_and(|kinds| !kinds.contains(&app[name.id].kind_id));
            // A release name or a prefix may stand before or after what the user wrote.
            let affixed = name
                .name
                .strip_suffix(wanted)
                .is_some_and(|rest| rest.ends_with('-'))
                || name
                    .name
                    .strip_prefix(wanted)
                    .is_some_and(|rest| rest.starts_with('-'));
            let distance = words::typo_distance(wanted, &name.name)
                .or((affixed && !other_kind).then_some(usize::MAX))?;
            let spelt = match name.naming {
                Naming::Id => name.name.clone(),
                Naming::Product => format!("Secret/{}", name.name),
                _ => app[name.id].label.clone(),
            };
            Some((other_kind, distance, spelt))
        });
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort();
    candidates.dedup_by(|one, other| one.2 == other.2);
    let best = candidates.first()?.0;
    let shown: Vec<_> = candidates
        .iter()
        .filter(|one| one.0 == best)
        .take(3)
        .map(|one| format!("`{}`", one.2))
        .collect();
    Some(format!("did you mean {}?", shown.join(" or ")))
}
