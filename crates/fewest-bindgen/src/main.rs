//! `fewest-bindgen FOLDER MODULE…` does what the command `wasm-bindgen --target web` would. It needs
//! no installing, and the lock file keeps its version equal to that of the library.

use std::path::PathBuf;

fn main() -> anyhow::Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, modules @ ..] = &paths[..] else { anyhow::bail!("give a folder and modules") };
    modules.iter().try_for_each(|module| {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(module)
            .web(true)?
            .typescript(true)
            .remove_name_section(true)
            .generate(folder)
    })
}
