//! One sync of an app.

use serde_json::{Value, json};

use super::{App, cluster};
use crate::cluster::wait::eventually;

/// Its methods return `status.operationState`.
pub struct Operation<'a> {
    app: &'a App,
    id: String,
}

impl<'a> Operation<'a> {
    pub fn start(app: &'a App, retries: u32) -> Self {
        let id = format!("{:x}", fastrand::u64(..));
        let sync = json!({"revision": app.repository.head(), "prune": true});
        app.until(|app| app["operation"].is_null());
        let operation = json!({
            "sync": sync,
            "retry": {"limit": retries},
            "info": [{"name": "id", "value": id}],
        });
        // Argo CD's API server clears the last result too. If it stays, the new sync may take it
        // for its own.
        app.patch(&json!({"operation": operation, "status": {"operationState": null}}));
        Self { app, id }
    }

    #[track_caller]
    pub fn succeeds(&self) -> Value {
        self.reaches(|state| state["phase"] == "Succeeded")
    }

    /// Ends badly, with these words in its message.
    #[track_caller]
    pub fn fails(&self, words: &str) -> Value {
        let state = self.reaches(|state| state["phase"] == "Failed" || state["phase"] == "Error");
        assert!(
            state.to_string().contains(words),
            "no {words:?} in {state:#}"
        );
        state
    }

    /// Argo CD says that it is waiting for this, which may have wildcards.
    #[track_caller]
    pub fn waits_for(&self, what: &str) -> Value {
        let message = wildmatch::WildMatch::new(&format!("waiting for {what}"));
        self.reaches(|state| {
            state["phase"] == "Running" && message.matches(state["message"].as_str().unwrap_or(""))
        })
    }

    /// Fails as soon as the sync ends in any other state.
    #[track_caller]
    fn reaches(&self, test: impl Fn(&Value) -> bool) -> Value {
        let state = eventually(|| {
            let state = cluster().api.get(&self.app.label())["status"]["operationState"].take();
            let is_ours = state["operation"]["info"][0]["value"] == self.id;
            let is_over = is_ours
                && (test(&state)
                    || ["Succeeded", "Failed", "Error"]
                        .iter()
                        .any(|end| state["phase"] == *end));
            if is_over {
                Ok(state)
            } else {
                Err(format!("the sync of {} is at {state:#}", self.app.name))
            }
        });
        assert!(
            test(&state),
            "the sync of {} ended as {state:#}",
            self.app.name
        );
        state
    }
}
