//! The `hone` that a task measures.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hone_testkit::Hone;

#[derive(clap::Args)]
pub struct Binary {
    /// Use this build of hone instead of making a release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Binary {
    /// The binary, with an empty cache of its own.
    pub fn hone(&self) -> Result<Hone> {
        let mut hone = Hone::default().with_private_cache();
        hone.binary = match &self.binary {
            Some(path) => std::path::absolute(path)?,
            None => {
                crate::build_hone("release")?;
                let target = hone.binary.ancestors().nth(2).context("xtask is in a target directory")?;
                target.join("release").join(format!("hone{}", env::consts::EXE_SUFFIX))
            }
        };
        ensure!(hone.binary.is_file(), "{} does not exist", hone.binary.display());
        Ok(hone)
    }
}
