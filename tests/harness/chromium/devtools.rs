//! One tab of Chromium, driven by the DevTools protocol over a pipe. Its keys and clicks are real
//! ones, with their default actions.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// A page in the back-forward cache would keep its streams open, of which a browser allows six.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage --disable-back-forward-cache --remote-debugging-pipe";
/// Chromium reads descriptor 3 and writes 4, which `Command` can't set.
const WITH_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<Value>,
    /// If it is set, only an error that has these words fails the test.
    pub blamed: Option<&'static str>,
}

impl Chromium {
    pub fn start(profile: &Path) -> Self {
        let mut command = Command::new("sh");
        command
            .args(["-c", WITH_PIPES])
            .arg(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
            .args(FLAGS.split_whitespace())
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--user-data-dir={}", profile.display()));
        // As root, Chromium does not start with its sandbox.
        if rustix::process::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().unwrap();

        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            for message in output.split(0).map_while(Result::ok) {
                sender.send(serde_json::from_slice(&message).unwrap()).ok();
            }
        });
        let mut chromium = Self {
            process,
            messages,
            last_id: 0,
            session: None,
            blamed: None,
        };
        let tab = chromium.call("Target.createTarget", json!({"url": "about:blank"}));
        let wanted = json!({"targetId": tab["targetId"], "flatten": true});
        chromium.session = Some(chromium.call("Target.attachToTarget", wanted)["sessionId"].take());
        chromium.call("Runtime.enable", json!({}));
        chromium.call("Log.enable", json!({}));
        chromium
    }

    /// It fails on any error of the page's script, and on anything that its policy refuses.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params)
            .expect("Chromium must start; CHROMIUM can name it");
        loop {
            let answer = self.messages.recv_timeout(PATIENCE);
            let mut message = answer.expect("Chromium must start and answer; CHROMIUM can name it");
            let is_error = message["method"] == "Runtime.exceptionThrown"
                || message["params"]["type"] == "error"
                || message["params"]["entry"]["level"] == "error";
            let is_ours = || {
                self.blamed
                    .is_none_or(|it| message.to_string().contains(it))
            };
            let is_fault = (is_error && is_ours()) || !message["error"].is_null();
            assert!(!is_fault, "{method}: {message}");
            if message["id"] == self.last_id {
                return message["result"].take();
            }
        }
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{message}\0").as_bytes())
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.session = None;
        self.send("Browser.close", json!({})).ok();
        // The pipe closes once all its processes have ended.
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
