//! The sync windows of an AppProject: whether they let an app sync at a given time.

use std::time::SystemTime;

use croner::parser::{CronParser, Seconds};
use globset::Glob;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::application::Application;
use crate::finding::words;
use crate::yaml::{Data, read_leniently};

/// The part of an AppProject's `spec` that has its windows.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Windows {
    sync_windows: Vec<Window>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Window {
    /// `allow` or `deny`.
    kind: String,
    schedule: String,
    duration: String,
    time_zone: String,
    applications: Vec<String>,
    namespaces: Vec<String>,
    clusters: Vec<String>,
    /// An app must match each of the lists that are given, and not just one.
    and_operator: bool,
    /// It doesn't hold a sync that a person starts.
    manual_sync: bool,
    /// `active` or `inactive` if Argo CD has said so. Its API gives that in place of the time zone.
    state: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Starter {
    Person,
    AutoSync,
}

impl Windows {
    pub fn read<'a>(spec: impl Data<'a>) -> Self {
        read_leniently(spec)
    }

    /// `None` if the app may sync. Otherwise it names the windows that are in the way.
    pub fn why_closed(
        &self,
        app: &Application,
        starter: Starter,
        now: SystemTime,
    ) -> Option<String> {
        let project = app.spec.project().unwrap_or_default();
        let (mut denials, mut allowances, mut is_allowed) = (Vec::new(), Vec::new(), false);
        for window in self.sync_windows.iter().filter(|it| it.is_for(app)) {
            // Argo CD blocks every sync over a window that it can't read, and says so itself.
            match (window.kind.as_str(), window.is_active(now)?) {
                ("deny", true) => denials.push(window),
                ("allow", true) => is_allowed = true,
                ("allow", false) => allowances.push(window),
                _ => {}
            }
        }
        let (verb, closed) = match denials.is_empty() {
            true if is_allowed => return None,
            true => ("allows syncs only from", allowances),
            false => ("denies syncs from", denials),
        };
        let lets_pass = |window: &&Window| starter == Starter::Person && window.manual_sync;
        if closed.iter().all(lets_pass) {
            return None;
        }
        let times = words::some_of(closed.iter().map(|window| window.describe()), 3);
        Some(format!(
            "a sync window of the project {project} {verb} {times}"
        ))
    }
}

impl Window {
    fn is_for(&self, app: &Application) -> bool {
        let destination = &app.spec.destination;
        let clusters = Vec::from_iter(destination.name().into_iter().chain(destination.server()));
        let lists = [
            (&self.applications, vec![app.key().name.as_str()]),
            (&self.clusters, clusters),
            (
                &self.namespaces,
                vec![destination.namespace().unwrap_or("")],
            ),
        ];
        let mut matches = Vec::new();
        for (patterns, values) in lists.iter().filter(|(patterns, _)| !patterns.is_empty()) {
            let globs = patterns
                .iter()
                .filter_map(|pattern| Glob::new(pattern).ok());
            let mut globs = globs.map(|glob| glob.compile_matcher());
            matches.push(globs.any(|glob| values.iter().any(|value| glob.is_match(value))));
        }
        matches.contains(&true) && !(self.and_operator && matches.contains(&false))
    }

    /// `None` if its schedule or its duration can't be read.
    fn is_active(&self, now: SystemTime) -> Option<bool> {
        if !self.state.is_empty() {
            return Some(self.state == "active");
        }
        let parser = CronParser::builder().seconds(Seconds::Disallowed);
        let schedule = parser
            .sloppy_ranges(true)
            .build()
            .parse(&self.schedule)
            .ok()?;
        let duration = humantime::parse_duration(&self.duration).ok()?;
        // Argo CD takes the zone's present offset, even if the clocks have changed since the start.
        let zone = TimeZone::get(&self.time_zone).unwrap_or(TimeZone::UTC);
        let now = Timestamp::try_from(now).ok()?;
        let earliest_start = now.checked_sub(duration).ok()?;
        let earliest_start = earliest_start.to_zoned_datetime(TimeZone::fixed(zone.to_offset(now)));
        let start = schedule.find_next_occurrence(&earliest_start, false).ok()?;
        Some(start.timestamp() < now)
    }

    /// "`0 22 * * *` for 8h (Europe/Paris)"
    fn describe(&self) -> String {
        let text = format!("`{}` for {}", self.schedule, self.duration);
        match self.time_zone.as_str() {
            "" => text,
            zone => format!("{text} ({zone})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Whether these windows let `shop` sync at 23:30 UTC on a Saturday in winter.
    fn is_open(windows: &[Value], starter: Starter) -> bool {
        let app = Application::read(&json!({
            "metadata": {"name": "shop"},
            "spec": {"destination": {"server": "https://prod.example.com", "namespace": "web"}},
        }));
        let now = humantime::parse_rfc3339("2025-03-01T23:30:00Z").unwrap();
        let windows = Windows::read(&json!({"syncWindows": windows}));
        windows.why_closed(&app, starter, now).is_none()
    }

    fn window(kind: &str, schedule: &str, more: Value) -> Value {
        let mut window =
            json!({"kind": kind, "schedule": schedule, "duration": "2h", "applications": ["s*"]});
        for (key, value) in more.as_object().unwrap() {
            window[key] = value.clone();
        }
        window
    }

    #[test]
    fn a_window_holds_at_its_times_and_for_its_apps() {
        for (schedule, more, is_denied) in [
            ("0 22 * * *", json!({}), true),
            ("0 21 * * *", json!({}), false),
            ("0 21 * * *", json!({"duration": "2h45m"}), true),
            ("0 22 * * MON-FRI", json!({}), false),
            ("0 22 15 * 6", json!({}), true),
            ("0/30 22 * * ?", json!({}), true),
            ("0 22 * * *", json!({"timeZone": "Europe/Paris"}), false),
            ("0 0 * * 0", json!({"timeZone": "Europe/Paris"}), true),
            ("0 1 * * *", json!({"state": "active"}), true),
            ("0 22 * * *", json!({"applications": ["api"]}), false),
            ("0 22 * * *", json!({"applications": []}), false),
            (
                "0 22 * * *",
                json!({"applications": ["api"], "clusters": ["*prod*"]}),
                true,
            ),
            ("0 22 * * *", json!({"namespaces": ["db"]}), true),
            (
                "0 22 * * *",
                json!({"namespaces": ["db"], "andOperator": true}),
                false,
            ),
            (
                "0 22 * * *",
                json!({"namespaces": ["{db,web}"], "andOperator": true}),
                true,
            ),
        ] {
            let window = window("deny", schedule, more);
            let is_open = is_open(std::slice::from_ref(&window), Starter::AutoSync);
            assert_eq!(!is_open, is_denied, "{window}");
        }
    }

    #[test]
    fn a_denial_wins_and_a_person_passes_only_if_every_closed_window_says_so() {
        let (now, later) = ("0 22 * * *", "0 9 * * *");
        let strict = |kind, schedule| window(kind, schedule, json!({}));
        let lax = |kind, schedule| window(kind, schedule, json!({"manualSync": true}));
        for (windows, for_auto_sync, for_person) in [
            (vec![], true, true),
            (vec![strict("allow", later)], false, false),
            (vec![lax("allow", later)], false, true),
            (
                vec![strict("allow", later), strict("allow", now)],
                true,
                true,
            ),
            (
                vec![strict("allow", now), strict("deny", now)],
                false,
                false,
            ),
            (vec![lax("deny", now), strict("allow", later)], false, true),
            (vec![lax("deny", now), strict("deny", now)], false, false),
        ] {
            let found = [Starter::AutoSync, Starter::Person].map(|it| is_open(&windows, it));
            assert_eq!(found, [for_auto_sync, for_person], "{windows:?}");
        }
    }
}
