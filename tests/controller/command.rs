//! Calls that fail before any cluster is reached.

use crate::cluster::process;
use crate::support::{Run, Tree, run};

fn controller(kubeconfig: &str, args: &[&str]) -> Run {
    let home = Tree::new(&[("kubeconfig", kubeconfig)]);
    let mut command = process::command("argocd-dag");
    command
        .env("HOME", home.path(""))
        .env("KUBECONFIG", home.path("kubeconfig"));
    run(command.arg("controller").args(args), None)
}

#[test]
fn a_kubeconfig_with_no_cluster_is_an_error() {
    for kubeconfig in ["", "{{"] {
        controller(kubeconfig, &[]).fails(&["found no cluster", "KUBECONFIG"]);
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    for (args, words) in [
        (&["--namespace=a,b"][..], "name one namespace"),
        (
            &["--namespace=a", "--all-namespaces"],
            "cannot be used with",
        ),
        (&["--cross-namespace"], "--all-namespaces"),
        (&["--listen=8080"], "IP:PORT"),
    ] {
        assert_eq!(controller("", args).says(&[words]).code, Some(2));
    }
}
