//! The words that the views share.

use std::time::{Duration, SystemTime};

use crate::argocd::application::AppKey;
use crate::finding::words;
use crate::status::Obstacle;
use crate::status::diagnose::{
    Advice, Blocker, Cause, ChainLink, Diagnosis, Position, Problem, State, Unseen,
};

/// How many names one list shows.
pub const MOST_NAMES: usize = 5;
/// Characters of a long message that are shown, from its start and from its end. Errors that wrap
/// each other have the cause last.
const MESSAGE_START: usize = 140;
const MESSAGE_END: usize = 300;
/// Steps of a chain beyond which its middle is left out.
const MOST_STEPS: usize = 8;

pub struct Wording<'a> {
    pub(super) diagnosis: &'a Diagnosis,
    pub(super) now: SystemTime,
    /// The kubeconfig's context, if the user named one.
    context: Option<&'a str>,
    /// The namespace whose apps are shown by their name alone.
    namespace: Option<&'a str>,
}

impl<'a> Wording<'a> {
    pub fn new(diagnosis: &'a Diagnosis, now: SystemTime, context: Option<&'a str>) -> Self {
        let mut namespaces = diagnosis.chosen().map(|(key, _)| key.namespace.as_str());
        let first = namespaces.next();
        Self {
            diagnosis,
            now,
            context,
            namespace: first.filter(|&first| namespaces.all(|other| other == first)),
        }
    }

    pub(super) fn app(&self, key: &AppKey) -> String {
        match self.namespace {
            Some(namespace) if namespace == key.namespace => key.name.clone(),
            _ => key.to_string(),
        }
    }

    pub(super) fn apps(&self, keys: &[AppKey]) -> String {
        words::some_of(keys.iter().map(|key| self.app(key)), MOST_NAMES)
    }

    /// `3 of 12 apps have not settled: 1 stuck and 2 waiting.`
    pub fn summary(&self) -> String {
        let chosen: Vec<_> = self.diagnosis.chosen().collect();
        let count = |state| chosen.iter().filter(|(_, app)| app.state == state).count();
        let (all, unsettled) = (chosen.len(), chosen.len() - count(State::Settled));
        match (&chosen[..], unsettled) {
            ([(key, _)], 0) => return format!("{} is Synced and Healthy.", self.app(key)),
            ([(key, app)], _) if app.state == State::Failed => {
                return format!("The sync of {} has failed.", self.app(key));
            }
            ([(key, app)], _) if app.state == State::Progressing => {
                return format!("{} has not settled yet.", self.app(key));
            }
            ([(key, app)], _) => return format!("{} is {}.", self.app(key), app.state),
            (_, 0) => return format!("All {all} apps are Synced and Healthy."),
            _ => {}
        }
        let mut parts = Vec::new();
        for state in [
            State::Failed,
            State::Stuck,
            State::Waiting,
            State::Progressing,
        ] {
            if count(state) > 0 {
                parts.push(format!("{} {state}", count(state)));
            }
        }
        let verb = if unsettled == 1 { "has" } else { "have" };
        let parts = words::some_of(parts.iter(), parts.len());
        format!("{unsettled} of {all} apps {verb} not settled: {parts}.")
    }

    /// `ImagePullBackOff: Deployment/db in shop`
    pub(super) fn headline(&self, cause: &Cause) -> String {
        self.headline_for(&cause.problem, &cause.apps)
    }

    /// The problem is as the first of the apps has it.
    pub(super) fn headline_for(&self, problem: &Problem, keys: &[AppKey]) -> String {
        let apps = self.apps(keys);
        let Some(object) = &problem.object else {
            return format!("{}: {apps}", problem.reason);
        };
        let objects: Vec<_> = [object].into_iter().chain(&problem.others).collect();
        let objects = words::some_of(objects.iter().map(|it| it.to_string()), 3);
        let first = &self.diagnosis.apps[&keys[0]];
        let is_target = first.waits.iter().any(|wait| {
            let is_same = wait.problem().is_some_and(|it| it.object == problem.object);
            is_same && wait.gate.as_ref().is_some_and(|gate| gate != object)
        });
        match is_target {
            true => format!("{}: {objects}, awaited by {apps}", problem.reason),
            false => format!("{}: {objects} in {}", problem.reason, self.app(&keys[0])),
        }
    }

    /// A line for each step. It is empty where the headline has said as much.
    pub(super) fn chain(&self, chain: &[ChainLink]) -> Vec<String> {
        if let [only] = chain
            && only.wait.problem().is_some_and(|it| it.object.is_none())
            && matches!(only.wait.position, Position::Unhealthy(_))
        {
            return Vec::new();
        }
        let mut lines: Vec<String> = chain.iter().filter_map(|step| self.step(step)).collect();
        if lines.len() > MOST_STEPS {
            let middle = MOST_STEPS / 2..lines.len() - MOST_STEPS / 2;
            let placeholder = format!("({} more)", middle.len());
            lines.splice(middle, [placeholder]);
        }
        lines
    }

    /// `api waits in wave 1 for Job/migrate`. `None` where the headline says it all.
    fn step(&self, step: &ChainLink) -> Option<String> {
        let wait = &step.wait;
        let object = wait.problem().and_then(|problem| problem.object.as_ref());
        let target = match &wait.on {
            Blocker::App(key) => Some(self.app(key)),
            Blocker::Problem(_) => object.map(ToString::to_string),
        };
        let gate = wait.gate.as_ref().filter(|&gate| Some(gate) != object);
        let (place, link) = match &wait.position {
            Position::Whole if wait.webhook.is_some() => ("fails".to_owned(), ""),
            Position::Whole => return None,
            Position::Held => ("is held".to_owned(), " for"),
            Position::Syncing(wave) => (format!("waits in {wave}"), " for"),
            Position::Retrying(wave) => (format!("failed and will retry in {wave}"), " at"),
            Position::Failed(wave) => (format!("failed in {wave}"), " at"),
            Position::Unhealthy(health) => (format!("is {health}"), " because of"),
            Position::Deleting => ("is being deleted".to_owned(), ", and waits for"),
        };
        let app = self.app(&step.app);
        if let Some(webhook) = &wait.webhook {
            let server = target.map(|it| format!(", which needs {it}"));
            return Some(format!(
                "{app} {place} at the webhook {webhook}{}",
                server.unwrap_or_default()
            ));
        }
        Some(match (gate, target) {
            (Some(gate), Some(target)) => format!("{app} {place} at the gate {gate} for {target}"),
            (_, Some(target)) => format!("{app} {place}{link} {target}"),
            (_, None) => format!("{app} {place}"),
        })
    }

    /// The command of a piece of advice, quoted for a POSIX shell.
    pub(super) fn command(&self, advice: &Advice) -> Option<String> {
        let mut words: Vec<&str> = advice.command.iter().map(String::as_str).collect();
        if *words.first()? == "kubectl"
            && !advice.is_remote
            && let Some(context) = self.context
        {
            words.extend(["--context", context]);
        }
        shlex::try_join(words).ok()
    }

    pub(super) fn unseen(&self, unseen: &Unseen) -> String {
        let plurals = unseen.resources.iter();
        let plurals: Vec<_> = plurals.filter_map(|it| it.split('.').next()).collect();
        let mut what = words::some_of(plurals.iter(), MOST_NAMES);
        if !unseen.namespaces.is_empty() {
            what += &format!(" in {}", words::some_of(unseen.namespaces.iter(), 3));
        }
        match &unseen.obstacle {
            Obstacle::OtherCluster(cluster) => format!(
                "the objects of {}, in the cluster {cluster}. `--server` sees those, and `--from` reads saved ones",
                self.apps(&unseen.apps)
            ),
            Obstacle::Forbidden => format!("{what}, because you may not list them"),
            Obstacle::Failed(message) => format!("{what}: {}", shorten(message)),
            Obstacle::NotSaved => format!("{what}, which are not in the files"),
        }
    }

    /// What an app's sync has yet to apply, if anything.
    pub(super) fn queue(&self, key: &AppKey) -> Option<String> {
        let queued = &self.diagnosis.apps.get(key)?.queued;
        let entries = queued.iter().map(|it| match it.is_prune {
            true => format!("{} (to prune)", it.id),
            false => format!("{} (wave {})", it.id, it.wave),
        });
        (!queued.is_empty()).then(|| words::some_of(entries, MOST_NAMES))
    }

    pub(super) fn since(&self, time: SystemTime) -> String {
        format!("{} ago, {}", self.age(time), timestamp(time))
    }

    pub(super) fn elapsed(&self, since: SystemTime) -> Duration {
        // The cluster's clock may be ahead of ours.
        self.now.duration_since(since).unwrap_or_default()
    }

    /// The time since a moment, in its two largest units.
    pub(super) fn age(&self, since: SystemTime) -> String {
        let seconds = self.elapsed(since).as_secs();
        let (minutes, hours, days) = (seconds / 60, seconds / 3600, seconds / 86400);
        match (days, hours, minutes) {
            (0, 0, 0) => format!("{seconds}s"),
            (0, 0, _) => format!("{minutes}m {}s", seconds % 60),
            (0, _, _) => format!("{hours}h {}m", minutes % 60),
            _ => format!("{days}d {}h", hours % 24),
        }
    }
}

/// The message of a problem, after the pod that gave it. `None` if it has neither.
pub fn why(problem: &Problem) -> Option<String> {
    match (&problem.source, shorten(&problem.message)) {
        (Some(source), message) if message.is_empty() => Some(source.to_string()),
        (Some(source), message) => Some(format!("{source}: {message}")),
        (None, message) => (!message.is_empty()).then_some(message),
    }
}

pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

/// One line, without the wrapping of gRPC, or what Argo CD puts before an error of the plugin.
pub fn shorten(message: &str) -> String {
    let message = match message.find("error[") {
        Some(start) if message[..start].contains("error generating manifests") => &message[start..],
        _ => message,
    };
    let mut line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    while let Some(start) = line.find("rpc error: code = ")
        && let Some(length) = line[start..].find("desc = ")
    {
        line.replace_range(start..start + length + "desc = ".len(), "");
    }
    let characters: Vec<char> = line.chars().collect();
    if characters.len() <= MESSAGE_START + MESSAGE_END {
        return line;
    }
    let start: String = characters[..MESSAGE_START].iter().collect();
    let end: String = characters[characters.len() - MESSAGE_END..]
        .iter()
        .collect();
    format!("{start} … {end}")
}
