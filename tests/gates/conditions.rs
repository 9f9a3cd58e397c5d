//! The tool takes a condition if kubectl does, and only then.

use serde_json::json;

use crate::cluster::Cluster;
use crate::cluster::objects::crd;
use crate::support::objects::*;
use crate::support::*;

/// What follows `jsonpath=`. Each one that is well-formed finds at most one value in the sample.
const TESTS: &str = r#"
{.status.phase}
{.status.phase}=Running
{.status.phase}="Running"
{.status.phase}=two words
{.status.phase}=a==b
{.status.phase}=a}
{.status.phase}=$(HOME)
{.status.phase}=
{.status.phase}==Running
{.status.phase}===Running
{.status.phase}!=Running
{.status.phase}Running
{.metadata.name}=a=b
{.status.phase}=YQ=
.status.phase=Running
.status.phase=a=b
.status.phase=
.status.phase}
status.phase=Running
{status.phase}=Running
{$.status.phase}=Running
{.status.phase
{{.status.phase}}
{.status.phase}{.kind}
{}
=Running
{.status.phase }
{.status.phase Running}
{.status.phase,.kind}
{.status.phase]}
{.status.phase\}
{.status.*.missing}
{..phase}=Running
{.status..phase}
{.status....phase}
{.metadata.labels.example\.test/tier}=é
{.metadata.labels['example\.test/tier']}
{.metadata.labels["tier"]}
{.metadata.labels[tier]}
{.metadata['name','missing']}
{.metadata['name',missing]}
{.status.conditions[0].type}=Ready
{.status.conditions[-1].type}
{.status.conditions[*].type}
{.status.conditions[0:1].type}
{.status.conditions[0:1:1].type}
{.status.conditions[0:1:1:1].type}
{.status.conditions[+0].type}
{.status.conditions[-].type}
{.status.conditions[ 0 ].type}
{.status.conditions[0.type}
{.status.conditions[0]type}
{.status.conditions[?(@.type=="Ready")].status}=True
{.status.conditions[?(@.type=='Ready')].status}=True
{.status.conditions[?(@.type == "Ready")].status}
{.status.conditions[?(@.type=="a)b")].status}
{.status.conditions[?(@.type=="a\"b\x41\n")].status}
{.status.conditions[?(@.type=="a\qb")].status}
{.status.conditions[?(@.type=="a\x4")].status}
{.status.conditions[?(@.type=="a=b")].status}=True
{.status.conditions[?(@.type==Ready)].status}=True
{.status.conditions[?(@.type="Ready")].status}
{.status.conditions[?(@.type!="Ready")].status}
{.status.conditions[?(@.type=="Ready)].status}
{.status.conditions[?(@.type=="Ready"].status}
{.status.conditions[?(@.type=="Ready").status}
{.status.conditions[?@.type=="Ready"].status}
{.status.conditions[?(@.type=="Ready" && @.status=="True")].status}
{.status.conditions[?(@.type==)].status}
{.status.conditions[?(@.type)].status}
{.status.conditions[?(@.type==@.status)].status}
{.status.conditions[?(@.count>1)].status}
{.status.conditions[?(@.count<-1)].status}
{.status.conditions[?(@.count>=1)].status}
{.status.conditions[?(@.count<>1)].status}
{.status.conditions[?(@.count==1.2.3)].status}
{.status.conditions[?(@.done==true)].status}
{.status.conditions[?(@.done==True)].status}
"#;

pub fn agree_with_kubectl(cluster: &Cluster) {
    cluster.api.install(&crd("Sample", "example.test", "v1"));
    let ready = json!({"type": "Ready", "status": "True", "count": 2, "done": true});
    let sample = object("Sample.example.test/default/one")
        .with("metadata.labels", json!({"example.test/tier": "a"}))
        .with("status", json!({"phase": "Running", "conditions": [ready]}));
    cluster.api.create(&sample);
    let kubeconfig = cluster.access.of_user("tests");

    let paths = TESTS.trim().lines().map(|test| format!("jsonpath={test}"));
    let others = [
        "condition=Ready",
        "condition=Ready=false",
        "Ready",
        "jsonpath=",
        "jsonpath",
    ];
    let (mut taken, mut refused, mut differences) = (0, 0, Vec::new());
    for condition in paths.chain(others.map(str::to_owned)) {
        let mut kubectl = cluster.access.kubectl(&kubeconfig);
        kubectl.args(["wait", "samples.example.test/one", "--timeout=0"]);
        let theirs = run(kubectl.arg(format!("--for={condition}")), None);
        let is_taken = theirs.code == Some(0) || theirs.stderr.contains("condition not met");
        *(if is_taken { &mut taken } else { &mut refused }) += 1;

        let item = format!("samples.example.test/one {condition}");
        let waiter = object("ConfigMap/waiter").dag("wait-for", &item);
        let ours = render(stream(&[waiter]), &["-n", "default"]);
        if ours.code != Some(if is_taken { 0 } else { 1 }) {
            differences.push(format!(
                "{condition}\nkubectl: {}{}",
                theirs.stderr, ours.stderr
            ));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(
        taken > 20 && refused > 20,
        "kubectl took {taken} and refused {refused}"
    );
}
