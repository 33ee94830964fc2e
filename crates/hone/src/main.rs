fn main() -> std::process::ExitCode {
    hone::run(Vec::new())
}
