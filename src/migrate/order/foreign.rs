//! The order that kapp's change rules or werf's weights and dependencies gave an app. No other
//! command reads it.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::relation::Relation;
use crate::argocd::HELM_WEIGHT;
use crate::argocd::phase::Phase;
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::k8s::kind::{CRD, NAMESPACE};
use crate::migrate::summary::{Note, Refusal};
use crate::waves::{App, Resource};
use crate::yaml::Entry;

pub struct Foreign {
    /// The order of werf's weights. Like waves, those are only numbers.
    pub weights: Relation,
    pub rules: Relation,
    /// The words of the rule for each of its pairs.
    reasons: HashMap<(ItemId, ItemId), Rc<str>>,
    pub notes: Vec<Note>,
}

impl Foreign {
    pub fn read(app: &App) -> Result<Self, Refusal> {
        let mut foreign = Self {
            weights: Relation::new(app.catalog.len()),
            rules: Relation::new(app.catalog.len()),
            reasons: HashMap::new(),
            notes: Vec::new(),
        };
        foreign.read_kapp(app)?;
        foreign.read_werf_dependencies(app)?;
        for phase in Phase::ALL {
            foreign.read_werf_weights(app, phase)?;
        }
        Ok(foreign)
    }

    pub fn is_empty(&self) -> bool {
        self.weights.is_empty() && self.rules.is_empty()
    }

    pub fn reason(&self, earlier: ItemId, later: ItemId) -> Option<&str> {
        self.reasons.get(&(earlier, later)).map(|reason| &**reason)
    }

    fn read_kapp(&mut self, app: &App) -> Result<(), Refusal> {
        let groups = kapp_groups(app);
        for (id, resource) in app.catalog.iter() {
            if resource.object.annotation_entry(EXISTS).is_some() {
                self.notes
                    .push(Note::KappPlaceholder(resource.label.clone()));
            }
            for entry in kapp_rules(resource) {
                let text = entry.value.text().unwrap_or_default().trim();
                let rule = parse_kapp_rule(text, resource);
                let rule = rule.map_err(|_| malformed(app, id, entry, RULE_HELP))?;
                let Some(rule) = rule else { continue };
                let members = groups.get(&rule.group).map_or(&[][..], Vec::as_slice);
                let pair = |&other: &ItemId| {
                    if rule.is_after {
                        (other, id)
                    } else {
                        (id, other)
                    }
                };
                let reason = format!("kapp's rule `{text}`");
                self.add(app, id, entry, members.iter().map(pair).collect(), &reason)?;
            }
        }
        Ok(())
    }

    fn read_werf_dependencies(&mut self, app: &App) -> Result<(), Refusal> {
        for (id, resource) in app.catalog.iter() {
            for entry in werf_dependencies(resource) {
                let selector = entry.value.text().and_then(Selector::parse);
                let selector =
                    selector.ok_or_else(|| malformed(app, id, entry, DEPENDENCY_HELP))?;
                let matches = app.catalog.iter().filter(|(_, it)| selector.matches(it));
                let pairs = matches.map(|(other, _)| (other, id)).collect();
                let mut reason = format!("`{}`", entry.name());
                if selector.is_present_enough {
                    reason += ", though werf waits only until it exists";
                }
                self.add(app, id, entry, pairs, &reason)?;
            }
        }
        Ok(())
    }

    fn read_werf_weights(&mut self, app: &App, phase: Phase) -> Result<(), Refusal> {
        let members = || {
            app.catalog
                .iter()
                .filter(|(_, it)| it.phases.contains(phase))
        };
        if members().all(|(_, it)| it.object.annotation_entry(WEIGHT).is_none()) {
            return Ok(());
        }
        let mut tiers: BTreeMap<i64, Vec<ItemId>> = BTreeMap::new();
        for (id, resource) in members() {
            let weight = werf_weight(resource);
            let weight = weight.map_err(|entry| malformed(app, id, entry, "write a whole number"));
            if let Some(weight) = weight? {
                tiers.entry(weight).or_default().push(id);
            }
        }
        self.weights.add_tiers(tiers.values());
        Ok(())
    }

    /// Each pair is an earlier object and a later one.
    fn add(
        &mut self,
        app: &App,
        owner: ItemId,
        entry: Entry,
        pairs: Vec<(ItemId, ItemId)>,
        reason: &str,
    ) -> Result<(), Refusal> {
        if pairs.is_empty() {
            self.notes.push(Note::UnmatchedRule {
                object: app[owner].label.clone(),
                rule: entry.value.text().unwrap_or_default().to_owned(),
            });
        }
        let reason: Rc<str> = reason.into();
        for (earlier, later) in pairs {
            let (first, second) = (&app[earlier], &app[later]);
            if earlier == later || !first.is_applied() || !second.is_applied() {
                continue;
            }
            if first.phases.first() > second.phases.first() {
                let message = format!(
                    "{} is to wait for {}, which Argo CD applies in a later phase",
                    second.label, first.label
                );
                let finding = Finding::error(Code::NotMigrated, message).at(entry.span());
                return Err(finding
                    .help("change the hook's phase, or remove this")
                    .into());
            }
            if first.phases.overlaps(second.phases) {
                self.rules.add(earlier, later);
                self.reasons.insert((earlier, later), Rc::clone(&reason));
            }
        }
        Ok(())
    }
}

fn malformed(app: &App, id: ItemId, entry: Entry, help: &str) -> Refusal {
    let message = format!("{} has an invalid `{}`", app[id].label, entry.name());
    let finding = Finding::error(Code::BadAnnotation, message).at(entry.span());
    finding.help(help).into()
}

const GROUP: &str = "kapp.k14s.io/change-group";
const RULE: &str = "kapp.k14s.io/change-rule";
const EXISTS: &str = "kapp.k14s.io/exists";

const RULE_HELP: &str = "write it as in `upsert after upserting GROUP`";

/// A rule that makes an object wait, or be waited for.
pub struct Rule {
    pub is_after: bool,
    pub group: String,
}

pub struct Malformed;

/// The members of each group, with kapp's own groups for CRDs and Namespaces.
fn kapp_groups(app: &App) -> HashMap<String, Vec<ItemId>> {
    let mut groups: HashMap<String, Vec<ItemId>> = HashMap::new();
    for (id, resource) in app.catalog.iter() {
        let written = entries(resource, GROUP);
        let mut names: Vec<&str> = written.iter().filter_map(|it| it.value.text()).collect();
        if resource.is(&CRD) {
            names.push("change-groups.kapp.k14s.io/crds");
            names.push("change-groups.kapp.k14s.io/crds-{crd-group}-{crd-kind}");
        } else if resource.is(&NAMESPACE) {
            names.push("change-groups.kapp.k14s.io/namespaces");
            names.push("change-groups.kapp.k14s.io/namespaces-{name}");
        }
        for name in names {
            groups.entry(fill_in(name, resource)).or_default().push(id);
        }
    }
    groups
}

fn kapp_rules(resource: &Resource) -> Vec<Entry<'_>> {
    entries(resource, RULE)
}

/// `None` for a rule about deletion.
fn parse_kapp_rule(text: &str, resource: &Resource) -> Result<Option<Rule>, Malformed> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [
        own @ ("upsert" | "delete"),
        timing @ ("after" | "before"),
        other @ ("upserting" | "deleting"),
        group,
    ] = words[..]
    else {
        return Err(Malformed);
    };
    Ok((own == "upsert" && other == "upserting").then(|| Rule {
        is_after: timing == "after",
        group: fill_in(group, resource),
    }))
}

/// A key may be repeated with a suffix, as in `change-rule.1`.
fn entries<'a>(resource: &'a Resource, key: &str) -> Vec<Entry<'a>> {
    let mut entries = resource.object.annotations();
    entries.retain(|entry| {
        let name = entry.name();
        let suffix = name.strip_prefix(key);
        suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'))
    });
    entries
}

fn fill_in(name: &str, resource: &Resource) -> String {
    let field = |path| resource.object.root().text_at(path).unwrap_or_default();
    let placeholders = [
        ("{api-group}", &*resource.group),
        ("{kind}", &resource.kind),
        ("{name}", &resource.written_name),
        ("{namespace}", resource.scope()),
        ("{crd-kind}", field("spec.names.kind")),
        ("{crd-group}", field("spec.group")),
    ];
    let mut name = name.trim().to_owned();
    for (placeholder, value) in placeholders {
        name = name.replace(placeholder, value);
    }
    name
}

const WEIGHT: &str = "werf.io/weight";
const DEPENDENCY: &str = "werf.io/deploy-dependency-";

const DEPENDENCY_HELP: &str = "write it as in `state=ready,kind=StatefulSet,name=db`";

/// Each field that is given must fit.
#[derive(Default)]
struct Selector<'a> {
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    kind: Option<&'a str>,
    group: Option<&'a str>,
    version: Option<&'a str>,
    /// werf waits only until the object exists.
    pub is_present_enough: bool,
}

fn werf_dependencies(resource: &Resource) -> Vec<Entry<'_>> {
    let mut entries = resource.object.annotations();
    entries.retain(|entry| entry.name().starts_with(DEPENDENCY));
    entries
}

/// `None` for an object that weights don't order: one with a dependency, and by default a CRD or a
/// Namespace, which come first in any case. The error is the entry that holds no number.
fn werf_weight(resource: &Resource) -> Result<Option<i64>, Entry<'_>> {
    if !werf_dependencies(resource).is_empty() {
        return Ok(None);
    }
    let number = |entry: Entry| entry.value.text()?.trim().parse().ok();
    if let Some(entry) = resource.object.annotation_entry(WEIGHT) {
        return number(entry).map(Some).ok_or(entry);
    }
    if resource.is(&CRD) || resource.is(&NAMESPACE) {
        return Ok(None);
    }
    let hook_weight = resource.object.annotation_entry(HELM_WEIGHT);
    Ok(Some(hook_weight.and_then(number).unwrap_or(0)))
}

impl<'a> Selector<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut selector = Self::default();
        let mut names_something = false;
        for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) = pair.split_once('=')?;
            let value = value.trim().trim_matches(['"', '\'']);
            let field = match (key.trim(), value) {
                ("state", "ready" | "present") => {
                    selector.is_present_enough = value == "present";
                    continue;
                }
                // Whether the object is in the release is plain from the app itself.
                ("external", _) => continue,
                ("name", _) => &mut selector.name,
                ("namespace", _) => &mut selector.namespace,
                ("kind", _) => &mut selector.kind,
                ("group", _) => &mut selector.group,
                ("version", _) => &mut selector.version,
                _ => return None,
            };
            *field = Some(value);
            names_something = true;
        }
        names_something.then_some(selector)
    }

    pub fn matches(&self, resource: &Resource) -> bool {
        let api_version = resource.object.root().text_at("apiVersion");
        let version = api_version.and_then(|text| text.rsplit('/').next());
        let fits = |wanted: Option<&str>, own: &str| wanted.is_none_or(|wanted| wanted == own);
        fits(self.name, &resource.written_name)
            && fits(self.kind, &resource.kind)
            && fits(self.group, &resource.group)
            && fits(self.version, version.unwrap_or_default())
            // Without a destination, an object that names no namespace may be in any.
            && (fits(self.namespace, resource.scope()) || resource.namespace.as_deref() == Some(""))
    }
}
