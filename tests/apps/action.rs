//! The steps of `action.yml`, against a stand-in for GitHub on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::*;
use crate::support::{Run, Tree, path_with_binary, project, run};

const TOKEN: &str = "token-of-the-job";
const COMMENTS: &str = "/repos/team/platform/issues/7/comments";
const MARKER: &str = "<!-- argocd-dag: default -->";

#[derive(Default)]
struct GitHub {
    comments: Vec<Value>,
    is_read_only: bool,
    /// The files of releases, by their path.
    files: Vec<(String, Vec<u8>)>,
}

impl GitHub {
    fn answer(
        &mut self,
        method: &str,
        path: &str,
        body: &[u8],
        has_token: bool,
    ) -> Option<Vec<u8>> {
        if let Some((_, bytes)) = self.files.iter().find(|(name, _)| name == path) {
            return Some(bytes.clone());
        }
        if !has_token || (self.is_read_only && method != "GET") {
            return None;
        }
        let text = || serde_json::from_slice::<Value>(body).unwrap()["body"].take();
        let reply = match method {
            "GET" => {
                let page: usize = path
                    .strip_prefix(&format!("{COMMENTS}?per_page=100&page="))?
                    .parse()
                    .ok()?;
                self.comments
                    .iter()
                    .skip(100 * (page - 1))
                    .take(100)
                    .cloned()
                    .collect()
            }
            "POST" if path == COMMENTS => self.add("Bot", text()),
            "PATCH" => {
                let id: usize = path
                    .strip_prefix("/repos/team/platform/issues/comments/")?
                    .parse()
                    .ok()?;
                self.comments[id]["body"] = text();
                self.comments[id].clone()
            }
            _ => return None,
        };
        Some(reply.to_string().into_bytes())
    }

    fn add(&mut self, author: &str, body: impl Into<Value>) -> Value {
        let comment =
            json!({"id": self.comments.len(), "body": body.into(), "user": {"type": author}});
        self.comments.push(comment.clone());
        comment
    }
}

fn serve(stream: TcpStream, github: &Mutex<GitHub>) {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("Content-Length: "));
    let mut body = vec![0; length.map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let request = Vec::from_iter(head[0].split(' '));
    let has_token = head.contains(&format!("Authorization: Bearer {TOKEN}"));
    let answer = github
        .lock()
        .unwrap()
        .answer(request[0], request[1], &body, has_token);
    let status = if answer.is_some() {
        "200 OK"
    } else {
        "403 Forbidden"
    };
    let answer = answer.unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        answer.len()
    );
    (&stream)
        .write_all(&[head.as_bytes(), &answer].concat())
        .unwrap();
}

/// A job on a pull request to `examples/repository`.
struct Job {
    repo: Repo,
    temp: Tree,
    github: Arc<Mutex<GitHub>>,
    url: String,
}

impl Job {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let github = Arc::<Mutex<GitHub>>::default();
        let served = Arc::clone(&github);
        std::thread::spawn(move || {
            listener
                .incoming()
                .flatten()
                .for_each(|it| serve(it, &served))
        });
        let repo = copy_of_example();
        git(&repo, &["init", "--quiet", "--initial-branch=main"]);
        commit(&repo);
        git(&repo, &["branch", "start"]);
        git(&repo, &["branch", "proposal"]);
        let temp = Tree::new(&[]);
        Self {
            repo,
            temp,
            github,
            url,
        }
    }

    /// Commits a change to a branch.
    fn change(&self, branch: &str, file: &str, from: &str, to: &str) {
        git(&self.repo, &["checkout", "--quiet", branch]);
        let text = std::fs::read_to_string(self.repo.0.path(file)).unwrap();
        assert!(text.contains(from));
        self.repo.0.write(file, text.replace(from, to));
        commit(&self.repo);
    }

    fn commit_id(&self, name: &str) -> String {
        let mut git = Command::new("git");
        run(
            git.args(["rev-parse", name])
                .current_dir(self.repo.0.path("")),
            None,
        )
        .ok()
        .stdout
        .trim()
        .to_owned()
    }

    /// Merges the proposal as GitHub does, clones that to a depth, and runs the check there.
    fn check(&self, depth: u32, inputs: &[(&str, &str)]) -> Run {
        git(&self.repo, &["checkout", "--quiet", "-B", "merge", "main"]);
        git(
            &self.repo,
            &["merge", "--quiet", "--no-ff", "--no-edit", "proposal"],
        );
        self.check_branch("merge", depth, inputs)
    }

    fn check_branch(&self, branch: &str, depth: u32, inputs: &[(&str, &str)]) -> Run {
        let (origin, clone) = (
            format!("file://{}", self.repo.0.path("").display()),
            self.temp.path("clone"),
        );
        std::fs::remove_dir_all(&clone).ok();
        let depth = format!("--depth={depth}");
        git(
            &self.repo,
            &[
                "clone",
                "--quiet",
                &depth,
                "--branch",
                branch,
                &origin,
                clone.to_str().unwrap(),
            ],
        );
        // The base of the event is the commit that the proposal started from.
        let [base, head] = ["start", "proposal"].map(|name| self.commit_id(name));
        let event =
            json!({"pull_request": {"number": 7, "base": {"sha": base}, "head": {"sha": head}}});
        self.temp.write("event.json", event.to_string());
        self.step(1, inputs, &path_with_binary())
    }

    /// Runs a step with the inputs that its variables name.
    fn step(&self, position: usize, inputs: &[(&str, &str)], path: &str) -> Run {
        let action: Value =
            serde_yaml::from_slice(&std::fs::read(project("action.yml")).unwrap()).unwrap();
        let step = &action["runs"]["steps"][position];
        let mut bash = Command::new("bash");
        bash.env_clear().args(["-ec", text(&step["run"])]);
        for (variable, expression) in step["env"].as_object().unwrap() {
            let name = text(expression).trim_matches(['$', '{', '}', ' ']);
            let value = match name.strip_prefix("inputs.") {
                Some("github-token") => TOKEN,
                Some(input) => {
                    let default = action["inputs"][input].as_object().unwrap().get("default");
                    let given = inputs.iter().find(|(name, _)| *name == input);
                    given
                        .map(|(_, value)| *value)
                        .or(default.map(text))
                        .unwrap_or_default()
                }
                None => "makers/argocd-dag",
            };
            bash.env(variable, value);
        }
        bash.envs([
            ("PATH", path),
            ("GITHUB_REPOSITORY", "team/platform"),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ])
        .envs([
            ("GITHUB_API_URL", &self.url),
            ("GITHUB_SERVER_URL", &self.url),
        ])
        .env("GITHUB_ACTION_PATH", project(""));
        for (variable, file) in [
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
            ("GITHUB_PATH", "path"),
            ("RUNNER_TEMP", ""),
            ("HOME", ""),
        ] {
            bash.env(variable, self.temp.path(file));
        }
        std::fs::create_dir_all(self.temp.path("clone")).unwrap();
        let done = run(bash.current_dir(self.temp.path("clone")), None);
        assert!(!format!("{done:?}").contains(TOKEN));
        done
    }

    fn comments(&self) -> Vec<String> {
        let github = self.github.lock().unwrap();
        github
            .comments
            .iter()
            .map(|it| text(&it["body"]).to_owned())
            .collect()
    }
}

fn updated_apps(comment: &str) -> Vec<&str> {
    let rows = comment.lines().filter(|line| line.contains("| update |"));
    rows.map(|row| row.split('`').nth(1).unwrap()).collect()
}

const ROOT: (&str, &str) = ("application", "root.yaml");

#[test]
fn it_fails_annotates_and_keeps_one_comment_up_to_date() {
    let job = Job::new();
    {
        let mut github = job.github.lock().unwrap();
        github.add("User", format!("{MARKER}\nA person wrote this."));
        (0..120).for_each(|_| drop(github.add("Bot", "Another bot wrote this.")));
    }
    let others = job.comments();
    job.change("proposal", "base/service.yaml", "nginx:1.28", "nginx:1.29");
    job.change(
        "proposal",
        "charts/queues/values.yaml",
        "nginx:1.28",
        "nginx:1.29",
    );
    job.check(2, &[ROOT]).ok();
    assert_eq!(
        updated_apps(&job.comments()[121]),
        ["queues", "orders", "web"]
    );

    job.change(
        "proposal",
        "charts/queues/crds/queue.yaml",
        "name: v1",
        "name: v2",
    );
    let failed = job.check(2, &[ROOT]);
    assert_eq!(failed.code, Some(1));
    assert!(
        failed.stdout.contains(
            "::error title=argocd-dag%3A broken-need,file=charts/queues/crds/queue.yaml::"
        ),
        "{failed:?}"
    );
    let comments = job.comments();
    assert_eq!((comments.len(), &comments[..121]), (122, &others[..]));
    assert!(comments[121].starts_with(&format!("{MARKER}\n### What breaks")));

    job.check(
        2,
        &[
            ROOT,
            ("arguments", "--allow broken-need\r\n--offline\n"),
            ("name", "second use"),
        ],
    )
    .ok();
    assert!(job.comments()[122].starts_with("<!-- argocd-dag: second_use -->"));
}

#[test]
fn it_compares_with_the_first_parent_even_if_the_clone_lacks_that() {
    let job = Job::new();
    job.change(
        "main",
        "charts/queues/crds/queue.yaml",
        "name: v1",
        "name: v2",
    );
    job.change(
        "proposal",
        "charts/queues/values.yaml",
        "nginx:1.28",
        "nginx:1.29",
    );
    for depth in [2, 1] {
        job.check(depth, &[ROOT]).ok();
        assert_eq!(updated_apps(&job.comments()[0]), ["queues"]);
    }
    let of_the_branch = job.check_branch("proposal", 2, &[ROOT]);
    assert!(of_the_branch.code == Some(1) && of_the_branch.stdout.contains("is not the merge"));
}

#[test]
fn without_the_right_to_comment_the_check_still_decides() {
    let job = Job::new();
    job.github.lock().unwrap().is_read_only = true;
    job.change("proposal", "base/service.yaml", "nginx:1.28", "nginx:1.29");
    assert!(
        job.check(2, &[])
            .ok()
            .stdout
            .contains("::warning title=argocd-dag::Can't write the comment.")
    );
    let summary = std::fs::read_to_string(job.temp.path("summary.md")).unwrap();
    assert_eq!(updated_apps(&summary), ["orders", "web"]);
}

#[test]
fn an_input_stays_text_and_a_failed_run_replaces_the_plan() {
    let job = Job::new();
    job.change("proposal", "base/service.yaml", "nginx:1.28", "nginx:1.29");
    job.check(2, &[ROOT]).ok();
    assert_eq!(
        job.check(2, &[("application", "$(touch made) *.yaml")])
            .code,
        Some(1)
    );
    assert!(!job.temp.path("clone/made").exists());
    assert_eq!(
        job.check(2, &[ROOT, ("arguments", "--no-such-flag")]).code,
        Some(2)
    );
    assert_eq!(
        job.comments(),
        [format!(
            "{MARKER}\n### Sync plan\n\nThere is none. The log of the check says why.\n"
        )]
    );
}

#[test]
fn it_installs_the_release_of_its_own_version_if_the_checksum_is_right() {
    let job = Job::new();
    job.temp.write("argocd-dag", "the binary");
    let mut tar = Command::new("tar");
    run(
        tar.args(["-czf", "archive", "argocd-dag"])
            .current_dir(job.temp.path("")),
        None,
    )
    .ok();
    let archive = std::fs::read(job.temp.path("archive")).unwrap();
    let name = "argocd-dag-x86_64-unknown-linux-musl.tar.gz";
    let publish = |checked: &[u8]| {
        let release = format!(
            "/makers/argocd-dag/releases/download/v{}",
            env!("CARGO_PKG_VERSION")
        );
        let sum = String::from_iter(
            Sha256::digest(checked)
                .iter()
                .map(|byte| format!("{byte:02x}")),
        );
        job.github.lock().unwrap().files = vec![
            (format!("{release}/{name}"), archive.clone()),
            (
                format!("{release}/SHA256SUMS"),
                format!("{sum}  {name}\n").into(),
            ),
        ];
    };
    // The machine that runs the tests may have argocd-dag installed.
    let directories = std::env::split_paths(&std::env::var("PATH").unwrap()).collect::<Vec<_>>();
    let path = std::env::join_paths(
        directories
            .iter()
            .filter(|it| !it.join("argocd-dag").exists()),
    )
    .unwrap();
    let install = || job.step(0, &[], path.to_str().unwrap());

    assert!(install().stdout.contains("Can't download the binary."));
    publish(b"another archive");
    assert!(
        install().stdout.contains("doesn't have the checksum") && !job.temp.path("path").exists()
    );
    publish(&archive);
    install().ok();
    let directory = std::fs::read_to_string(job.temp.path("path")).unwrap();
    assert_eq!(
        std::fs::read(format!("{}/argocd-dag", directory.trim())).unwrap(),
        b"the binary"
    );
}

#[test]
fn the_example_workflow_is_valid_and_uses_this_version() {
    let example = project("examples/github-actions/touched-apps.yaml");
    run(Command::new("actionlint").arg(&example), None).ok();
    let uses = format!("/argocd-dag@v{}\n", env!("CARGO_PKG_VERSION"));
    assert!(std::fs::read_to_string(example).unwrap().contains(&uses));
}
