//! `reasonscope fetch`

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use ureq::tls::{RootCerts, TlsConfig};

use crate::engine::photo::cache;
use crate::files;
use crate::models::photo::checkpoint::{self, FILE, HOME, MEGABYTES, Piece};
use crate::train::progress;

/// For one piece, of 8 MB.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Options {
    /// The photo encoder: 358 MB of google/owlvit-base-patch32, under the Apache-2.0 licence
    #[arg(value_parser = ["photo"])]
    what: String,
    /// Its model.safetensors, or the folder or URL that holds it
    #[arg(long, value_name = "PATH|URL", default_value = HOME)]
    from: String,
}

pub fn run(Options { from, .. }: &Options) -> Result<()> {
    let folder = cache::folder()?;
    files::create_folder(&folder)?;
    let missing = Vec::from_iter(Piece::all().filter(|&piece| cache::read(piece).is_err()));
    if !missing.is_empty() {
        eprintln!(
            "Fetching {} of the photo encoder's {} pieces, {MEGABYTES} MB in all, from {from}",
            missing.len(),
            Piece::all().len()
        );
    }
    let trusted = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let settings = ureq::Agent::config_builder()
        .tls_config(trusted)
        .http_status_as_error(false)
        .timeout_global(Some(PATIENCE));
    let (agent, bar) = (settings.build().new_agent(), progress::bar(missing.len(), "fetching"));
    for piece in missing {
        let bytes = read(&agent, from, piece).and_then(|bytes| piece.check(&bytes).map(|()| bytes));
        let bytes = bytes.with_context(|| {
            format!(
                "cannot fetch the photo encoder from {from}; the same command goes on from here"
            )
        })?;
        files::write_atomically(&folder.join(piece.name()), &bytes)?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    eprintln!("The photo encoder is in {}", folder.display());
    Ok(())
}

fn read(agent: &ureq::Agent, source: &str, piece: Piece) -> Result<Vec<u8>> {
    let reader: Box<dyn Read> = if source.contains("://") {
        let response = agent
            .get(checkpoint::address_in(source))
            .header("Range", piece.range_header())
            .call()?;
        checkpoint::check_status(response.status().as_u16())?;
        Box::new(response.into_body().into_reader())
    } else {
        let path = Path::new(source);
        let mut file = File::open(if path.is_dir() { path.join(FILE) } else { path.into() })?;
        file.seek(SeekFrom::Start(piece.bytes().start))?;
        Box::new(file)
    };
    let mut bytes = Vec::new();
    reader
        .take(piece.bytes().end - piece.bytes().start)
        .read_to_end(&mut bytes)
        .context("the download was interrupted")?;
    Ok(bytes)
}
