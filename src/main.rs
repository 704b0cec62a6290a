fn main() -> std::process::ExitCode {
    roadtest::main()
}
