fn main() -> std::process::ExitCode {
    argocd_dag::run()
}
