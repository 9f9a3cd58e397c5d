//! Messages about declarations that can't hold, and about cycles.

use std::ops::Index;

use super::dependency::Dependency;
use crate::argocd::HOOK;
use crate::argocd::phase::{self, Phase};
use crate::declare::declarations::Written;
use crate::finding::{Code, Finding, Severity, Span};
use crate::graph::cycle::Cycle;
use crate::graph::{Graph, ItemId, Link};
use crate::k8s::kind::JOB;
use crate::k8s::selector::Selector;
use crate::limits;
use crate::waves::app::App;
use crate::waves::catalog::Referable;
use crate::waves::resolve::Question;
use crate::waves::resource::Resource;

/// `Job/migrate (PreSync)`
pub fn with_phases(resource: &Resource) -> String {
    if !resource.is_applied() {
        return format!("{} (never applied)", resource.label);
    }
    let phases: Vec<&str> = resource.phases.iter().map(Phase::name).collect();
    format!("{} ({})", resource.label, phases.join(", "))
}

/// How to get an object and what it needs into one phase.
pub fn phase_fixes(app: &App, needer: ItemId, needed: ItemId) -> String {
    // Moving a hook is the smaller change, so that advice comes first.
    let (first, second) = if app[needer].is_hook {
        (needer, needed)
    } else {
        (needed, needer)
    };
    let mut fixes = Vec::new();
    for (moved, other) in [(first, second), (second, first)] {
        let (label, phase) = (
            &app[moved].label,
            app[other].phases.first().unwrap_or(Phase::Sync).name(),
        );
        if app[moved].is_hook {
            fixes.push(format!("give {label} `argocd-dag/phase: {phase}`"));
        } else if !app.lasting.includes(moved, &app[moved]) {
            // Each sync deletes a hook, so this is no fix for an object that must last.
            fixes.push(format!("give {label} `{HOOK}: {phase}`"));
        }
    }
    format!("no wave can order that; {}", fixes.join(", or "))
}

/// An error at a declaration, about one of its matches.
fn error(
    code: Code,
    message: String,
    app: &App,
    dependency: &Dependency,
    other: ItemId,
) -> Finding {
    Finding::error(code, message)
        .at_item(dependency.origin.span.clone(), &dependency.origin.text)
        .about(app[dependency.dependent].key(), app[other].label.clone())
}

pub(super) fn after_last(app: &App, dependency: &Dependency, last: ItemId) -> Finding {
    let dependent = &app[dependency.dependent];
    let (why, mut help) = match app[last].declared.last {
        Some(_) => (
            "is marked `last`",
            "remove `last` or the dependency".to_owned(),
        ),
        None => (
            "goes last, having no name and `Replace=true`",
            "remove `Replace=true` or the dependency".to_owned(),
        ),
    };
    if dependent.is(&JOB) {
        help += ", or make the dependent a PostSync hook";
    }
    let message = format!(
        "{} depends on {}, which {why}",
        dependent.label, app[last].label
    );
    error(Code::AfterLast, message, app, dependency, last)
        .label(
            app[last].last().cloned(),
            None,
            "nothing in its phase comes after this",
        )
        .help(help)
}

pub(super) fn never_applied(app: &App, dependency: &Dependency, other: ItemId) -> Finding {
    let message = format!(
        "{} depends on {}, which a successful sync never applies",
        app[dependency.dependent].label, app[other].label
    );
    let object = &app[other].object;
    let help = if app.lasting.includes(other, &app[other]) {
        "remove the dependency, or that object's hook annotation"
    } else {
        "remove the dependency, or make that object a PreSync or Sync hook"
    };
    error(Code::NeverApplied, message, app, dependency, other)
        .label(
            object.span(),
            None,
            format!("it has `{}`", phase::written_hook(object)),
        )
        .help(help)
}

pub(super) fn later_phase(app: &App, dependency: &Dependency, other: ItemId) -> Finding {
    let (needer, needed) = (&app[dependency.dependent], &app[other]);
    let message = format!(
        "{} needs {}, which runs in a later phase",
        with_phases(needer),
        with_phases(needed)
    );
    error(Code::LaterPhase, message, app, dependency, other).help(phase_fixes(
        app,
        dependency.dependent,
        other,
    ))
}

pub(super) fn no_shared_phase(app: &App, dependency: &Dependency, other: ItemId) -> Finding {
    let message = format!(
        "{} can't share a wave with {}",
        with_phases(&app[dependency.dependent]),
        with_phases(&app[other])
    );
    let code = if app[other].is_applied() {
        Code::LaterPhase
    } else {
        Code::NeverApplied
    };
    error(code, message, app, dependency, other)
        .help("waves count within a phase; move one of them with `argocd-dag/phase`")
}

pub fn self_reference(resource: &impl Referable, question: &Question) -> Finding {
    Finding::error(Code::SelfReference, format!("{} itself", question.lead_in))
        .at_item(question.span.cloned(), question.text)
        .help("remove the reference, or give the kind and namespace of the object that you mean")
        .about(resource.key(), None)
}

pub fn selects_nothing(
    resource: &impl Referable,
    selector: &Written<Selector>,
    severity: Severity,
) -> Finding {
    let message = format!(
        "{} depends on `{}`, which matches no other object",
        resource.label(),
        selector.text
    );
    Finding::new(severity, Code::MissingReference, message)
        .at_item(selector.span.clone(), &selector.text)
        .help("a selector reads the objects' own `metadata.labels`, not those of their pods")
        .about(resource.key(), selector.text.clone())
}

pub fn too_many_comparisons(span: Span) -> Finding {
    let limit = limits::COMPARISONS;
    let message = format!("references need more than the limit of {limit} comparisons");
    Finding::error(Code::Limit, message)
        .at(span)
        .help("let objects share one selector or glob, or start globs with a fixed text")
}

const STEPS_SHOWN: usize = 20;

pub fn report_cycles<R: Referable>(
    graph: &Graph,
    objects: &impl Index<ItemId, Output = R>,
    cycle: &Cycle,
) -> Finding {
    // Each object, with the edge by which it needs the next. Hubs are left out.
    let mut steps: Vec<(&R, Link)> = Vec::new();
    for link in cycle.iter().map(|&edge| graph.link(edge)) {
        if let Some(id) = graph.item(link.later) {
            steps.push((&objects[id], link));
        }
    }
    let mut names: Vec<String> = steps
        .iter()
        .take(STEPS_SHOWN)
        .map(|(resource, _)| resource.label().to_owned())
        .collect();
    if steps.len() > STEPS_SHOWN {
        names.push(format!("({} more)", steps.len() - STEPS_SHOWN));
    }
    let message = format!("dependency cycle: {} -> {}", names.join(" -> "), names[0]);

    let mut finding = Finding::error(Code::Cycle, message);
    for (position, (resource, link)) in steps.iter().enumerate() {
        let (next, _) = steps[(position + 1) % steps.len()];
        finding = finding.about(resource.key(), next.label().to_owned());
        if position < STEPS_SHOWN
            && let Some(origin) = link.reason.origin()
        {
            let order = link.order.words();
            let text = format!("{} is {order} {}", resource.label(), next.label());
            finding = finding.label(origin.span.clone(), Some(&origin.text), text);
        }
    }
    finding.help(
        "remove one of these; objects that need each other can share a wave with \
         `argocd-dag/same-wave-as`",
    )
}
