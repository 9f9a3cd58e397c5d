//! An Argo CD whose apps are synced by hand, and a user who reaches it in one of the two ways.

use std::path::PathBuf;

use crate::cluster::process::Process;
use crate::cluster::wait::eventually;
pub use crate::controller::releases::release;
pub use crate::harness::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Kubeconfig,
    Api,
}

/// `ops` may do everything. `dev` may see all but the apps called `*-secret`, and sync `*-own`.
const POLICY: &str = "
g, ops, role:admin
p, dev, applications, get, */*, allow
p, dev, applications, get, */*-secret, deny
p, dev, applications, sync, */*-own, allow
";

pub struct Platform {
    /// The start of each app's name.
    pub prefix: String,
    pub argo_cd: Instance,
    pub repository: Repository,
    pub server: Option<ApiServer>,
    pub user: User,
}

impl Platform {
    pub fn new(name: &str, way: Way) -> Self {
        Self::with_settings(name, way, json!({}))
    }

    pub fn with_settings(name: &str, way: Way, mut settings: Value) -> Self {
        let prefix = format!("{name}-{}", if way == Way::Api { "api" } else { "kube" });
        for account in ["accounts.ops", "accounts.dev"] {
            settings[account] = "apiKey".into();
        }
        let argo_cd = Instance::bare(&prefix, &settings);
        let server = (way == Way::Api).then(|| ApiServer::start(&argo_cd, POLICY));
        let user = match &server {
            Some(server) => server.user("ops"),
            None => User::with_kubeconfig(cluster().access.of_user("tests"), &argo_cd.namespace),
        };
        Self {
            repository: Repository::new(&prefix),
            prefix,
            argo_cd,
            server,
            user,
        }
    }

    /// A manual app at version 1 that depends on those. It is not yet created.
    pub fn app(&self, name: &str, dependencies: &[&App]) -> App {
        let app = App::in_repository(&format!("{}-{name}", self.prefix), &self.repository);
        let app = self.argo_cd.adopt(app).native().holding(&[release(1)]);
        let names: Vec<&str> = dependencies.iter().map(|it| it.name.as_str()).collect();
        match names.is_empty() {
            true => app,
            false => app.declares("depends-on", &names.join(", ")),
        }
    }

    /// Commits their files, and creates the Applications.
    pub fn create<'a>(&self, apps: impl IntoIterator<Item = &'a App> + Clone) {
        self.repository.commit();
        for app in apps.clone() {
            cluster().api.create(&app.manifest);
        }
        for app in apps {
            app.until(|app| app["status"]["sync"]["status"].is_string());
        }
    }

    pub fn sync(&self, args: &[&str]) -> Run {
        self.user.run(&[&["sync", "--timeout=170s"], args].concat())
    }

    /// Starts the command, with all that it prints in one file.
    pub fn start(&self, args: &[&str]) -> Background {
        let log = cluster()
            .workspace
            .log(&format!("{}-{:x}", self.prefix, fastrand::u32(..)));
        let process = Process::start(&mut self.user.command(args), log.clone());
        Background { process, log }
    }
}

pub struct Background {
    pub process: Process,
    log: PathBuf,
}

impl Background {
    #[track_caller]
    pub fn until_it_says(&self, words: &str) {
        eventually(|| {
            let text = std::fs::read_to_string(&self.log).unwrap();
            text.contains(words).then_some(()).ok_or(text)
        });
    }

    #[track_caller]
    pub fn exits(&mut self, code: i32) {
        let text = || std::fs::read_to_string(&self.log).unwrap();
        let status = eventually(|| self.process.exited().ok_or_else(text));
        println!("{}", text());
        assert_eq!(status.code(), Some(code));
    }
}

impl App {
    /// Each sync that was asked for, going by the audit log.
    pub fn requests(&self) -> Vec<Value> {
        let mut writes = cluster().records.of(&self.label());
        // A patch of the metadata alone is answered with the metadata alone.
        writes.retain(|write| write.object["spec"].is_object());
        // Two writes may be stored in another order than that in which they arrived.
        writes.sort_by_key(|write| {
            let version = write.object["metadata"]["resourceVersion"].as_str();
            version.unwrap().parse::<u64>().unwrap()
        });
        let mut operations: Vec<&Value> = writes.iter().map(|it| &it.object["operation"]).collect();
        operations.dedup_by(|later, earlier| later.is_object() && earlier.is_object());
        operations
            .into_iter()
            .filter(|it| it.is_object())
            .cloned()
            .collect()
    }
}

/// The result of each app in the document of `-o json`, by the last word of its name.
pub fn results(report: &Value) -> Value {
    let entry = |app: &Value| {
        let name = app["app"].as_str().unwrap().rsplit('-').next().unwrap();
        (name.to_owned(), app["result"].clone())
    };
    items(&report["apps"]).iter().map(entry).collect()
}
