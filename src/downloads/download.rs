//! Another project's safetensors file, as pieces that are fetched, checked and kept one by one. A
//! download resumes at the first piece that is missing.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};

const PIECE_BYTES: u64 = 8 << 20;
/// A piece that fails is asked for again after each of these waits.
pub const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const TOO_MANY_REQUESTS: &str = "the server has had too many requests from this network (429), \
    as when a class shares one. Wait five minutes: the pieces so far are kept";

pub struct Download {
    /// What `reasonscope fetch` calls it.
    pub name: &'static str,
    /// What visitors are told that it is.
    pub title: &'static str,
    /// The address of the folder that holds `file`.
    pub home: &'static str,
    pub file: &'static str,
    /// The parts of the file that are needed. The first holds its table of contents.
    pub parts: &'static [Range<u64>],
    /// Each piece's CRC-32.
    pub checksums: &'static [u32],
    /// A large one is kept by the page in 8 bits. Any other is on its site, as `weights/NAME.safetensors`.
    pub quantized: Option<QuantizedCopy>,
}

/// The same pieces, each after [`Tensors::quantize`](crate::tensors::Tensors::quantize).
pub struct QuantizedCopy {
    pub megabytes: u64,
    pub checksums: &'static [u32],
}

impl Download {
    pub fn pieces(&self) -> Vec<Piece> {
        let spans = self.parts.iter().flat_map(|part| {
            let starts = part.clone().step_by(PIECE_BYTES as usize);
            starts.map(|start| [start, part.end.min(start + PIECE_BYTES)])
        });
        let pieces = spans.zip(self.checksums).enumerate();
        let piece =
            |(index, (span, &checksum))| Piece { index, span, checksum, is_quantized: false };
        pieces.map(piece).collect()
    }

    /// A piece's 8-bit twin, or the piece itself if there is none.
    pub fn quantized(&self, piece: Piece) -> Piece {
        let twin = |copy: &QuantizedCopy| Piece {
            checksum: copy.checksums[piece.index],
            is_quantized: true,
            ..piece
        };
        self.quantized.as_ref().map_or(piece, twin)
    }

    pub fn megabytes(&self) -> u64 {
        self.parts.iter().map(|part| part.end - part.start).sum::<u64>().div_ceil(1_000_000)
    }

    /// The name of the folder, or of the browser's cache, that keeps its pieces.
    pub fn folder(&self) -> String {
        format!("{}-encoder", self.name)
    }

    /// The file, given its own address or its folder's.
    pub fn address_in(&self, source: &str) -> String {
        let (source, file) = (source.trim().trim_end_matches('/'), self.file);
        if source.ends_with(".safetensors") {
            source.to_owned()
        } else {
            format!("{source}/{file}")
        }
    }
}

#[derive(Clone, Copy)]
pub struct Piece {
    index: usize,
    span: [u64; 2],
    checksum: u32,
    is_quantized: bool,
}

impl Piece {
    /// Where it lies in the file.
    pub fn bytes(self) -> Range<u64> {
        self.span[0]..self.span[1]
    }

    /// For HTTP's `Range` header.
    pub fn range_header(self) -> String {
        format!("bytes={}-{}", self.bytes().start, self.bytes().end - 1)
    }

    /// The name that it is kept under.
    pub fn name(self) -> String {
        format!("{:02}-{:08x}.piece", self.index, self.checksum)
    }

    pub fn check(self, bytes: &[u8]) -> Result<()> {
        let (number, whole) = (self.index + 1, self.bytes().end - self.bytes().start);
        ensure!(self.is_quantized || bytes.len() as u64 == whole, "piece {number} is cut short");
        ensure!(
            crc32fast::hash(bytes) == self.checksum,
            "piece {number} is damaged, or is from another model"
        );
        Ok(())
    }
}

/// Refuses every reply to a request for a piece but the piece itself.
pub fn check_status(status: u16) -> Result<()> {
    ensure!(
        status != 200,
        "the server does not serve parts of a file, or sent a page in its place"
    );
    ensure!(status != 429, "{TOO_MANY_REQUESTS}");
    ensure!(status == 206, "the server answered {status}");
    Ok(())
}
