//! The order that kapp or werf gave an app. No other command reads it.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::relation::Relation;
use super::{kapp, werf};
use crate::app::App;
use crate::argocd::phase::Phase;
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::migrate::refusal::Refusal;
use crate::migrate::summary::Note;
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
        let groups = kapp::groups(app);
        for (id, resource) in app.catalog.iter() {
            if resource.object.annotation_entry(kapp::EXISTS).is_some() {
                self.notes
                    .push(Note::KappPlaceholder(resource.label.clone()));
            }
            for entry in kapp::rules(resource) {
                let text = entry.value.text().unwrap_or_default().trim();
                let rule = kapp::parse(text, resource);
                let rule = rule.map_err(|_| malformed(app, id, entry, kapp::RULE_HELP))?;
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
            for entry in werf::dependencies(resource) {
                let selector = entry.value.text().and_then(werf::Selector::parse);
                let selector =
                    selector.ok_or_else(|| malformed(app, id, entry, werf::DEPENDENCY_HELP))?;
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
        if members().all(|(_, it)| it.object.annotation_entry(werf::WEIGHT).is_none()) {
            return Ok(());
        }
        let mut tiers: BTreeMap<i64, Vec<ItemId>> = BTreeMap::new();
        for (id, resource) in members() {
            let weight = werf::weight(resource);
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
