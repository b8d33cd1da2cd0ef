//! The `gltm` command.

fn main() -> std::process::ExitCode {
    gltm::main(std::env::args_os()).into()
}
