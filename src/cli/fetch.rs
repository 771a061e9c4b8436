//! `reasonscope fetch`

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use fs_err::File;
use reasonscope_data::files;
use reasonscope_engine::cache;
use reasonscope_models::download::{Download, Piece, RETRY_WAITS, check_status};
use reasonscope_models::registry;
use ureq::tls::{RootCerts, TlsConfig};

use crate::progress;

/// For one piece, of 8 MB.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Options {
    /// The encoder to download
    #[arg(value_parser = PossibleValuesParser::new(downloads().map(described)))]
    what: String,
    /// Its model.safetensors, or the folder or URL that holds it [default: its home on huggingface.co]
    #[arg(long, value_name = "PATH|URL")]
    from: Option<String>,
}

fn downloads() -> impl Iterator<Item = &'static Download> {
    let mut all = Vec::from_iter(registry::encoders().into_iter().filter_map(|it| it.download));
    all.dedup_by_key(|download| download.name);
    all.into_iter()
}

fn described(download: &'static Download) -> PossibleValue {
    PossibleValue::new(download.name).help(format!(
        "{}, {} MB",
        download.title,
        download.megabytes()
    ))
}

pub fn run(Options { what, from }: &Options) -> Result<()> {
    let download =
        downloads().find(|download| download.name == what).context("there is no such download")?;
    let (from, folder) = (from.as_deref().unwrap_or(download.home), cache::folder(download)?);
    files::create_folder(&folder)?;
    let missing = Vec::from_iter(
        download.pieces().into_iter().filter(|&piece| cache::read(download, piece).is_err()),
    );
    if !missing.is_empty() {
        eprintln!(
            "Fetching {} of the {what} encoder's {} pieces, {} MB in all, from {from}",
            missing.len(),
            download.pieces().len(),
            download.megabytes()
        );
    }
    let trusted = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let settings = ureq::Agent::config_builder()
        .tls_config(trusted)
        .http_status_as_error(false)
        .timeout_global(Some(PATIENCE));
    let (agent, bar) = (settings.build().new_agent(), progress::bar(missing.len(), "fetching"));
    for piece in missing {
        let attempt = || {
            read(&agent, download, from, piece)
                .and_then(|bytes| piece.check(&bytes).map(|()| bytes))
        };
        let waits = RETRY_WAITS.into_iter().filter(|_| from.contains("://"));
        let bytes = waits.fold(attempt(), |bytes, wait| {
            // The first failure names the cause.
            bytes.or_else(|error| {
                std::thread::sleep(wait);
                attempt().map_err(|_| error)
            })
        });
        let bytes = bytes.with_context(|| {
            format!(
                "cannot fetch the {what} encoder from {from}; the same command goes on from here"
            )
        })?;
        files::write_atomically(&folder.join(piece.name()), &bytes)?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    eprintln!("The {what} encoder is in {}", folder.display());
    Ok(())
}

fn read(agent: &ureq::Agent, download: &Download, source: &str, piece: Piece) -> Result<Vec<u8>> {
    let reader: Box<dyn Read> = if source.contains("://") {
        let response =
            agent.get(download.address_in(source)).header("Range", piece.range_header()).call()?;
        check_status(response.status().as_u16())?;
        Box::new(response.into_body().into_reader())
    } else {
        let path = Path::new(source);
        let mut file =
            File::open(if path.is_dir() { path.join(download.file) } else { path.into() })?;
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
