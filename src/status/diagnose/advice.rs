//! What to do about a cause.

use std::time::Duration;

use super::diagnosis::{Advice, ChainLink, Position, Problem, Reason, Wait};
use crate::argocd::application::{AppKey, IN_CLUSTER};
use crate::cluster::conditions::WaitReason;
use crate::cluster::live_app::LiveApp;
use crate::finding::{ObjectKey, words};
use crate::status::snapshot::Snapshot;

/// How many of the apps behind a cause get advice of their own.
const MOST_FOLLOW_UPS: usize = 3;
/// A controller that runs has removed a refusal from its app well within this time.
const LONGEST_ANSWER: Duration = Duration::from_secs(60);

pub fn advise(
    snapshot: &Snapshot,
    problem: &Problem,
    (key, wait): (&AppKey, &Wait),
    chain: &[ChainLink],
) -> Vec<Advice> {
    let app = &snapshot.apps[key];
    let mut advice = vec![remedy(app, problem, wait)];
    if app.is_rolled_back() {
        // All the rest would lead to a sync of the newest revision.
        let is_sync = |advice: &mut Advice| {
            advice
                .command
                .starts_with(&["argocd", "app", "sync"].map(String::from))
        };
        if advice.pop_if(is_sync).is_some() || wait.position != Position::Whole {
            advice.push(after_rollback(app));
        }
    } else if let Some(end) = end_superseded(app) {
        advice.insert(0, end);
    } else if problem.is_fault && problem.reason != Reason::GateFailed {
        advice.extend(after_the_fix(app, problem, wait));
    }
    let others = chain.iter().rev().filter(|step| step.app != *key);
    let follow_ups = others.filter_map(|step| {
        let app = Some(&snapshot.apps[&step.app]).filter(|it| !it.is_rolled_back())?;
        if matches!(step.wait.position, Position::Failed(_))
            && app.status.running_operation().is_none()
        {
            let text = format!(
                "Then sync {} again, because Argo CD has stopped retrying",
                step.app.name
            );
            return Some(argocd(&text, "sync", app));
        }
        end_superseded(app)
    });
    advice.extend(follow_ups.take(MOST_FOLLOW_UPS));
    if problem.reason != Reason::Held {
        advice.extend(
            chain
                .iter()
                .find_map(|step| missing_controller(snapshot, step)),
        );
    }
    advice
}

/// Without a controller, an app stays held after the cause is gone.
fn missing_controller(snapshot: &Snapshot, step: &ChainLink) -> Option<Advice> {
    let refused_at = snapshot.apps[&step.app].refusal()?.since.time()?;
    if step.wait.position != Position::Held || snapshot.time? < refused_at + LONGEST_ANSWER {
        return None;
    }
    Some(say(&format!(
        "Also see whether `argocd-dag controller` runs. Only it starts the sync of {}, and it has \
         not answered",
        step.app.name
    )))
}

fn remedy(app: &LiveApp, problem: &Problem, wait: &Wait) -> Advice {
    const CONTROLLER: &str = "If this lasts, see whether Argo CD's application controller runs";
    match &problem.reason {
        Reason::Reported(word) => for_object(app, problem, word),
        Reason::Condition(kind) => say(match kind.as_str() {
            "ComparisonError" => {
                "Fix the manifests, or Argo CD's access to the source or the cluster"
            }
            "InvalidSpecError" => "Fix the Application, or its AppProject",
            "DependencyError" => "Fix the app's declarations. A manual sync is never held",
            _ => "Fix the error in the message",
        }),
        Reason::ApplyFailed => say("Fix the manifest, or whatever refused it"),
        Reason::WebhookFailed => match &problem.source {
            Some(service) => kubectl(
                "See why the webhook doesn't answer",
                app,
                "describe",
                service,
            ),
            None => say("See why the webhook doesn't answer"),
        },
        Reason::VolumeInUse if problem.is_fault => say(
            "Only one of the two can have the volume. For a Deployment, set `strategy: {type: Recreate}`, \
             so that the old pod ends first",
        ),
        Reason::VolumeInUse => say("Wait until the other pod has ended"),
        Reason::HookFailed | Reason::SyncFailed => match is_job(problem) {
            true => logs(app, problem),
            false => argocd("See how the sync went", "get", app),
        },
        Reason::SyncTerminated => argocd("Nothing starts it again. Sync it", "sync", app),
        Reason::Syncing | Reason::Deleting => argocd("Wait, or see how it goes", "get", app),
        Reason::Overlooked => {
            let text = "If this lasts, and Argo CD shows it as healthy, terminate the sync and start \
                 another";
            argocd(text, "terminate-op", app)
        }
        Reason::SyncNotStarted | Reason::NotCompared => say(CONTROLLER),
        Reason::SyncWindow => say("Wait for the AppProject's sync window, or change it"),
        Reason::PruneNotConfirmed | Reason::DeletionNotConfirmed => {
            argocd("If it may go, confirm that", "confirm-deletion", app)
        }
        Reason::DependentRemains => say(
            "The deletion goes on once nothing depends on it. Delete that app, or its dependency",
        ),
        Reason::RolledBack => after_rollback(app),
        Reason::OtherRevision => {
            argocd("Wait, or have Argo CD look for the commit now", "get", app).with(&["--refresh"])
        }
        Reason::GateWaiting => match &wait.gate {
            Some(gate) => kubectl("See what the gate asks", app, "logs", gate)
                .with(&["--all-containers", "--ignore-errors"]),
            None => say("Wait"),
        },
        Reason::GateFailed if app.status.running_operation().is_some() => {
            say("Argo CD will try the gate again")
        }
        Reason::GateFailed => argocd(
            "If it was ready in time, check that the gate's ServiceAccount exists and may read \
             it. Once it is ready, sync again",
            "sync",
            app,
        ),
        Reason::NotFound => say("Create it, or correct the name in `wait-for`"),
        Reason::Deadlock => say("Take away one of these waits"),
        Reason::Held if app.is_waiting_for(WaitReason::Soaking) => say("Wait for the soak to end"),
        Reason::Held => say(
            "If this lasts, see whether `argocd-dag controller` runs. If you have turned holding \
             off, refresh the app",
        ),
        Reason::ReconcileSkipped => say("Remove the annotation"),
        Reason::AutoSyncOff => argocd("Sync it, if the change is wanted", "sync", app),
        Reason::NotPruned => argocd("If they may go, prune them", "sync", app).with(&["--prune"]),
        Reason::OutOfSync if problem.is_fault => argocd("See what differs", "diff", app),
        Reason::OutOfSync => say(CONTROLLER),
    }
}

fn for_object(app: &LiveApp, problem: &Problem, word: &str) -> Advice {
    let lacks =
        |what: &str| problem.message.contains(what) && problem.message.contains("not found");
    match word {
        "ImagePullBackOff" | "ErrImagePull" | "ErrImageNeverPull" | "InvalidImageName" => {
            say("Check the image's name and tag, and the pod's credentials for the registry")
        }
        "FailedCreate" if lacks("serviceaccount") => {
            say("Create the ServiceAccount, or have it applied before this object")
        }
        "CreateContainerConfigError" | "FailedMount" if lacks("secret") => {
            say("Create the Secret, or have it applied before this object")
        }
        "CreateContainerConfigError" | "FailedMount" if lacks("configmap") => {
            say("Create the ConfigMap, or have it applied before this object")
        }
        "FailedCreate" => say("Fix the pod's template, or the quota or policy that refuses it"),
        "Unschedulable" => say("Make room for the pod, or change what it requests"),
        "OOMKilled" => say("Give the container more memory"),
        "Unbound" => say("Check its StorageClass. If that waits for a pod, put both in one wave"),
        "NoAddress" => say("See whether the ingress or load balancer controller runs"),
        "Terminating" if problem.message.ends_with("mounts it") => say(
            "The claim is deleted once that pod is gone. Remove the claim from the pod's \
                 template",
        ),
        "Terminating" if problem.message.contains("finalizer") => {
            let text = "See whether the controller that owns the finalizer runs, because removing a \
                 finalizer by hand skips its clean-up";
            match problem.source.as_ref().or(problem.object.as_ref()) {
                Some(id) => kubectl(text, app, "describe", id),
                None => say(text),
            }
        }
        "Suspended" | "Paused" => say("Resume it"),
        "CrashLoopBackOff" | "Error" | "Unhealthy" | "NotReady" | "Running"
            if problem.container.is_some() =>
        {
            logs(app, problem)
        }
        _ => match problem.source.as_ref().or(problem.object.as_ref()) {
            Some(id) if problem.is_fault => kubectl("Look closer", app, "describe", id),
            Some(id) => kubectl("Wait, or look closer", app, "describe", id),
            None => argocd("See the health of each object", "get", app),
        },
    }
}

fn is_job(problem: &Problem) -> bool {
    let object = problem.object.as_ref();
    object.is_some_and(|id| id.kind == "Job" || id.kind == "Pod")
}

fn logs(app: &LiveApp, problem: &Problem) -> Advice {
    let Some(pod) = problem.source.as_ref().or(problem.object.as_ref()) else {
        return say("Read its log");
    };
    let mut advice = kubectl("Read its log", app, "logs", pod);
    if let Some(container) = &problem.container {
        advice = advice.with(&["-c", container]);
    }
    if problem.reason == Reason::Reported("CrashLoopBackOff".to_owned()) {
        advice = advice.with(&["--previous"]);
    }
    advice
}

/// The advice to end a sync that a newer commit has superseded. A sync keeps the commit that it
/// started with.
fn end_superseded(app: &LiveApp) -> Option<Advice> {
    app.status
        .running_operation()
        .filter(|it| it.phase == "Running")?;
    let revision = words::revisions(&[app.newer_revision()?]);
    let name = &app.key().name;
    let text =
        format!("The newer revision {revision} may fix it, once you terminate the sync of {name}");
    Some(argocd(&text, "terminate-op", app))
}

fn after_rollback(app: &LiveApp) -> Advice {
    let text = "Leave it rolled back until git has the fix or the revert. See what was synced";
    argocd(text, "history", app)
}

fn after_the_fix(app: &LiveApp, problem: &Problem, wait: &Wait) -> Option<Advice> {
    let is_ended =
        matches!(wait.position, Position::Failed(_)) || problem.reason == Reason::SyncFailed;
    if app.status.running_operation().is_none() {
        let resource = problem
            .object
            .as_ref()
            .and_then(|id| app.status.resource(id));
        let stays_failed = is_job(problem) && resource.is_some_and(|it| !it.is_hook);
        let text = match app.spec.sync_policy.is_automated() {
            _ if stays_failed => "It won't run again as it is. Delete it, and then sync",
            true => "Argo CD won't try this revision again. Push a fix, or sync it",
            false => "Then sync it again",
        };
        return is_ended.then(|| argocd(text, "sync", app));
    }
    let needs_no_commit = [Reason::SyncWindow, Reason::PruneNotConfirmed].contains(&problem.reason);
    let text = "A new commit won't replace this sync. If you push a fix, end it";
    (!needs_no_commit).then(|| argocd(text, "terminate-op", app))
}

fn say(text: &str) -> Advice {
    Advice {
        text: text.to_owned(),
        command: Vec::new(),
        is_remote: false,
    }
}

fn argocd(text: &str, verb: &str, app: &LiveApp) -> Advice {
    say(text).with(&["argocd", "app", verb, &app.qualified_name()])
}

fn kubectl(text: &str, app: &LiveApp, verb: &str, id: &ObjectKey) -> Advice {
    let text = match app.spec.destination.cluster() {
        IN_CLUSTER => text.to_owned(),
        destination => format!("{text}, in the cluster {destination}"),
    };
    let resource = match id.is_custom() {
        true => format!("{}.{}", id.kind.to_lowercase(), id.group),
        false => id.kind.to_lowercase(),
    };
    let mut advice = say(&text).with(&["kubectl", verb, &format!("{resource}/{}", id.name)]);
    advice.is_remote = !app.spec.destination.is_in_cluster();
    match id.scope() {
        "" => advice,
        namespace => advice.with(&["-n", namespace]),
    }
}

impl Advice {
    fn with(mut self, words: &[&str]) -> Self {
        self.command.extend(words.iter().map(|&it| it.to_owned()));
        self
    }
}
