//! Embeds the worker's C# source, so that building Hone needs no .NET.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=worker");
    let root = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?).join("worker");
    let mut entries = String::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "cs") {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace(['/', '\\'], ".");
            entries += &format!("({name:?}, include_str!({path:?})),\n");
        }
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("sources.rs"), format!("&[{entries}]"))?)
}
