//! Apps that hold one Deployment, whose versions can be told apart in the audit log.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use crate::cluster::records::Record;
use crate::harness::*;
use crate::install::{REFRESH, until_shown};

const MAIN: &str = "Deployment/main";
pub const CONFIRM: &str = "Delete=confirm";

/// Long enough for an app that did not wait to be seen to go first.
pub fn release(version: u32) -> Value {
    let deployment = object(MAIN).starts_in("3s");
    deployment.with("spec.template.metadata.labels.version", version.to_string())
}

/// It stays Progressing.
pub fn broken(version: u32) -> Value {
    release(version).starts_in("1h")
}

/// Before Argo CD 3.4, only an object can ask for its deletion to be confirmed.
pub fn confirming_release() -> Value {
    release(1).annotated("argocd.argoproj.io/sync-options", CONFIRM)
}

pub fn version(write: &Record) -> Option<u32> {
    write.object["spec"]["template"]["metadata"]["labels"]["version"]
        .as_str()?
        .parse()
        .ok()
}

/// An automated app at version 1, which Argo CD renders itself.
pub fn member(name: &str, repository: &Repository) -> App {
    controller();
    App::in_repository(name, repository)
        .native()
        .automated()
        .holding(&[release(1)])
}

/// Apps of one repository, each of which depends on the one before. They are not yet created.
pub fn chain<const N: usize>(prefix: &str, names: [&str; N]) -> [App; N] {
    let repository = Repository::new(prefix);
    let mut previous: Option<String> = None;
    names.map(|name| {
        let app = member(&format!("{prefix}-{name}"), &repository);
        match previous.replace(app.name.clone()) {
            Some(previous) => app.declares("depends-on", &previous),
            None => app,
        }
    })
}

/// A dependency, its dependent, and that one's control: a twin with `hold: "false"`.
pub fn with_twin(prefix: &str) -> [App; 3] {
    let [db, api, twin] = chain(prefix, ["db", "api", "twin"]);
    let twin = twin.declares("depends-on", &db.name);
    [db, api, twin.declares("hold", "false")]
}

/// Creates the apps, and waits until all are at rest.
pub fn install<const N: usize>(apps: [App; N]) -> [App; N] {
    for app in &apps {
        app.repository.commit();
    }
    for app in &apps {
        cluster().api.create(&app.manifest);
    }
    for app in &apps {
        app.until(is_synced_and_healthy);
    }
    apps
}

impl App {
    /// Writes the objects for the next commit.
    pub fn stage(&self, objects: &[Value]) {
        self.write("app.yaml", &stream(objects));
    }

    /// Has the deletion of the Application delete its objects.
    pub fn cascading(self) -> Self {
        let finalizers = json!(["resources-finalizer.argocd.argoproj.io"]);
        self.with("metadata.finalizers", finalizers)
    }

    /// Has that wait for an approval, at version 1.
    pub fn confirming(self) -> Self {
        let app = self.cascading();
        let app = app.with("spec.syncPolicy.syncOptions", json!([CONFIRM]));
        if is_older_than([3, 4]) {
            return app.holding(&[confirming_release()]);
        }
        app
    }

    /// Asks for a refresh, and doesn't wait for it.
    pub fn notify(&self) {
        self.patch(&json!({}).annotated(REFRESH, "normal"));
    }

    /// When that version of the Deployment was first applied.
    #[track_caller]
    pub fn applied(&self, wanted: u32) -> SystemTime {
        self.when(MAIN, |write| version(write) == Some(wanted))
    }

    #[track_caller]
    pub fn rolled_out(&self, wanted: u32) -> SystemTime {
        self.when(MAIN, |write| {
            version(write) == Some(wanted) && write.is_ready()
        })
    }

    pub fn has_applied(&self, wanted: u32) -> bool {
        self.writes(MAIN)
            .iter()
            .any(|write| version(write) == Some(wanted))
    }

    #[track_caller]
    pub fn shows(&self, kind: &str, words: &str) -> Value {
        until_shown(&cluster().api, &self.label(), kind, words)
    }

    #[track_caller]
    pub fn waits_for(&self, other: &App, reason: &str) -> Value {
        self.shows(
            "DependencyWait",
            &format!("Waits for {}, which {reason}", other.name),
        )
    }
}

/// Two apps at rest, and then a commit that breaks the first and changes the second to version 2.
pub fn hold_second(apps: [App; 2]) -> [App; 2] {
    let [db, api] = install(apps);
    db.stage(&[broken(2)]);
    api.push(&[release(2)]);
    api.waits_for(&db, "is Progressing");
    [db, api]
}

/// A commit that changes no app.
pub fn edit_readme(repository: &Repository) {
    repository.write("README.md", &fastrand::u64(..).to_string());
    repository.commit();
}

/// Runs the closure while the README changes at that interval, and a webhook tells the apps of it.
pub fn with_steady_commits<T>(apps: &[App], interval: Duration, run: impl FnOnce() -> T) -> T {
    let (running, stopped) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                edit_readme(&apps[0].repository);
                apps.iter().for_each(App::notify);
            }
        });
        let _running = running;
        run()
    })
}

pub fn with_generate_paths(mut app: App) -> App {
    let key = "argocd.argoproj.io/manifest-generate-paths";
    app.manifest = app.manifest.annotated(key, ".");
    app
}
