//! `argocd-dag sync` and `status`, through a kubeconfig and through Argo CD's API.

/// Makes two tests of a scenario that takes a `Way`.
macro_rules! both_ways {
    ($scenario:ident) => {
        mod $scenario {
            #[test]
            #[ignore = "needs Argo CD"]
            fn with_a_kubeconfig() {
                super::$scenario(super::Way::Kubeconfig);
            }

            #[test]
            #[ignore = "needs Argo CD"]
            fn through_the_api() {
                super::$scenario(super::Way::Api);
            }
        }
    };
}

mod access;
mod causes;
mod children;
mod disturbed;
mod order;
pub mod platform;
