//! The API server's audit log: every write, with its author, its result and the time on the
//! server's own clock.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde_json::Value;
use wildmatch::WildMatch;

use super::api::{has_condition, named, plural};
use super::wait::eventually;

pub const POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - level: Metadata
    userGroups: ['system:serviceaccounts']
  - level: None
    resources: [{resources: [events, serviceaccounts/token]}]
  - level: RequestResponse
    users: [tests, argocd, controller-manager]
    verbs: [create, update, patch, delete]
";

#[derive(Debug)]
pub struct Record {
    /// When the request arrived. What a write causes arrives after it.
    pub at: SystemTime,
    pub user: String,
    pub verb: String,
    pub code: u64,
    pub resource: String,
    pub namespace: String,
    pub name: String,
    /// The object as the write left it.
    pub object: Value,
}

impl Record {
    fn parse(line: &str) -> Option<Self> {
        let mut event: Value = serde_json::from_str(line).unwrap();
        let object = event["responseObject"].take();
        let text = |at: &str| {
            event
                .pointer(at)
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned()
        };
        let record = Self {
            at: humantime::parse_rfc3339(&text("/requestReceivedTimestamp")).unwrap(),
            user: text("/user/username"),
            verb: text("/verb"),
            code: event["responseStatus"]["code"].as_u64()?,
            resource: text("/objectRef/resource"),
            namespace: text("/objectRef/namespace"),
            name: object["metadata"]["name"]
                .as_str()
                .map_or_else(|| text("/objectRef/name"), str::to_owned),
            object,
        };
        (!text("/requestURI").contains("dryRun")).then_some(record)
    }

    pub fn is_write(&self) -> bool {
        self.code < 300 && ["create", "update", "patch", "delete"].contains(&self.verb.as_str())
    }

    pub fn is_creation(&self) -> bool {
        self.code == 201 && self.object["kind"] != "Status"
    }

    pub fn is_deletion(&self) -> bool {
        self.verb == "delete"
    }

    /// Whether Kubernetes calls the workload ready at its current spec, or the Job complete.
    pub fn is_ready(&self) -> bool {
        let (status, wanted) = (&self.object["status"], &self.object["spec"]["replicas"]);
        let current = status["observedGeneration"] == self.object["metadata"]["generation"];
        let counted = ["replicas", "updatedReplicas", "readyReplicas"]
            .iter()
            .all(|count| status[count] == *wanted);
        has_condition(&self.object, "Complete") || (wanted.is_number() && current && counted)
    }
}

pub struct Records(Mutex<Reader>);

struct Reader {
    log: BufReader<File>,
    /// The server may be in the middle of a line.
    line: Vec<u8>,
    records: Vec<Arc<Record>>,
}

impl Records {
    pub fn new(log: PathBuf) -> Self {
        Self(Mutex::new(Reader {
            log: BufReader::new(File::open(log).unwrap()),
            line: Vec::new(),
            records: Vec::new(),
        }))
    }

    /// The requests so far that pass the test, oldest first.
    pub fn matching(&self, test: impl Fn(&Record) -> bool) -> Vec<Arc<Record>> {
        let mut found = self.read();
        found.retain(|record| test(record));
        found.sort_by_key(|record| record.at);
        found
    }

    /// The writes so far to the objects of a label, whose name may have wildcards.
    pub fn of(&self, label: &str) -> Vec<Arc<Record>> {
        let pattern = named(label);
        let resource = plural(pattern["kind"].as_str().unwrap());
        let name = WildMatch::new(crate::support::name(&pattern));
        let namespace = pattern["metadata"]["namespace"].as_str();
        self.matching(|record| {
            let there = namespace.is_none_or(|namespace| namespace == record.namespace);
            record.is_write() && record.resource == resource && there && name.matches(&record.name)
        })
    }

    /// The first write that passes the test. Waits for one.
    #[track_caller]
    pub fn first(&self, label: &str, test: impl Fn(&Record) -> bool) -> Arc<Record> {
        eventually(|| {
            let records = self.of(label);
            let found = records.iter().find(|record| test(record)).cloned();
            found.ok_or_else(|| {
                format!("no such write to {label}; the last is {:?}", records.last())
            })
        })
    }

    /// The time of the first write that passes the test. Waits for one.
    #[track_caller]
    pub fn when(&self, label: &str, test: impl Fn(&Record) -> bool) -> SystemTime {
        self.first(label, test).at
    }

    #[track_caller]
    pub fn created(&self, label: &str) -> SystemTime {
        self.when(label, Record::is_creation)
    }

    #[track_caller]
    pub fn ready(&self, label: &str) -> SystemTime {
        self.when(label, Record::is_ready)
    }

    /// When deletion was asked for.
    #[track_caller]
    pub fn deleted(&self, label: &str) -> SystemTime {
        self.when(label, Record::is_deletion)
    }

    fn read(&self) -> Vec<Arc<Record>> {
        let Reader { log, line, records } = &mut *self.0.lock().unwrap();
        while log.read_until(b'\n', line).unwrap() > 0 && line.ends_with(b"\n") {
            records.extend(Record::parse(str::from_utf8(line).unwrap()).map(Arc::new));
            line.clear();
        }
        records.clone()
    }
}

/// Asserts that each moment is before the next.
#[macro_export]
macro_rules! assert_in_order {
    ($($moment:expr),+ $(,)?) => {
        for pair in [$((stringify!($moment), $moment)),+].windows(2) {
            let [(first, earlier), (second, later)] = pair else { unreachable!() };
            assert!(
                earlier < later,
                "{first} came {:?} after {second}",
                earlier.duration_since(*later).unwrap(),
            );
        }
    };
}
