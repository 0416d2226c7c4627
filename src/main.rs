fn main() -> std::process::ExitCode {
    loglik::cli::main()
}
