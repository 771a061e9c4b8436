//! The parts of google/owlvit-base-patch32 that the image tower needs, as pieces that are fetched,
//! checked and kept one by one. A download resumes at the first piece that is missing.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

pub const FILE: &str = "model.safetensors";
pub const HOME: &str = "https://huggingface.co/google/owlvit-base-patch32/resolve/main";

/// The file's table of contents, and the heads.
const FRONT: Range<u64> = 0..6_380_672;
/// The text tower lies between the two.
const IMAGE_TOWER: Range<u64> = 259_968_132..611_411_076;
const PIECE_BYTES: u64 = 8 << 20;
pub const MEGABYTES: u64 = (FRONT.end + IMAGE_TOWER.end - IMAGE_TOWER.start).div_ceil(1_000_000);

/// Each piece's CRC-32.
const CHECKSUMS: [u32; 43] = [
    0xc80c4061, 0x29029cb6, 0x55dc3972, 0x8f89417a, 0xc1e2fa27, 0x9de89116, 0x6c18c645, 0xe7634f76,
    0xe9f525ea, 0xd378ca33, 0xb520bc0b, 0x23e899fb, 0xa3c3db5c, 0x84baae04, 0xfc1d9bee, 0xd6246f0a,
    0xd3e3a458, 0x56cf9b79, 0xf7c2e8db, 0x6a8949d5, 0xbe6d9e0e, 0xd0026f71, 0x9ab28458, 0x132bc913,
    0xcbf83a24, 0xf076faf9, 0x7b6eca80, 0xd5bb8d9e, 0xe39513af, 0x1e69b640, 0xf85e28b6, 0xf6257c3b,
    0xb36f559a, 0x54450166, 0xd8fbe0bf, 0xb2dfde72, 0xbd152a6a, 0x7e2f71b4, 0x9348c66e, 0x50d701ad,
    0x6f172a58, 0x2ab2a260, 0x728baa50,
];

#[derive(Clone, Copy)]
pub struct Piece(usize);

impl Piece {
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..CHECKSUMS.len()).map(Self)
    }

    /// Where it lies in the file.
    pub fn bytes(self) -> Range<u64> {
        let Some(place) = self.0.checked_sub(1) else { return FRONT };
        let start = IMAGE_TOWER.start + place as u64 * PIECE_BYTES;
        start..IMAGE_TOWER.end.min(start + PIECE_BYTES)
    }

    /// For HTTP's `Range` header.
    pub fn range_header(self) -> String {
        format!("bytes={}-{}", self.bytes().start, self.bytes().end - 1)
    }

    /// The name that it is kept under.
    pub fn name(self) -> String {
        format!("{:02}-{:08x}.piece", self.0, CHECKSUMS[self.0])
    }

    pub fn check(self, bytes: &[u8]) -> Result<()> {
        let (number, whole) = (self.0 + 1, self.bytes().end - self.bytes().start);
        ensure!(bytes.len() as u64 == whole, "piece {number} is cut short");
        ensure!(
            crc32fast::hash(bytes) == CHECKSUMS[self.0],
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
    ensure!(status == 206, "the server answered {status}");
    Ok(())
}

/// The file, given its own address or its folder's.
pub fn address_in(source: &str) -> String {
    let source = source.trim().trim_end_matches('/');
    if source.ends_with(".safetensors") { source.to_owned() } else { format!("{source}/{FILE}") }
}

/// Float tensors by name, filled in as the file's bytes come by in order.
#[derive(Default)]
pub struct Tensors(BTreeMap<String, Entry>);

#[derive(Deserialize)]
struct Entry {
    shape: Vec<usize>,
    data_offsets: [u64; 2],
    #[serde(skip)]
    values: Vec<f32>,
}

impl Tensors {
    /// `bytes` lie at `start` in the file. The first must hold the table of contents.
    pub fn add(&mut self, start: u64, bytes: &[u8]) -> Result<()> {
        if start == 0 {
            self.read_contents(bytes).context("it is not a safetensors file")?;
        }
        for Entry { data_offsets: [from, to], values, .. } in self.0.values_mut() {
            let own = [*from, *to]
                .map(|offset| offset.saturating_sub(start).min(bytes.len() as u64) as usize);
            if own[0] < own[1] {
                values.reserve_exact((*to - *from) as usize / 4 - values.len());
                values.extend(
                    bytes[own[0]..own[1]]
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&four| f32::from_le_bytes(four)),
                );
            }
        }
        Ok(())
    }

    fn read_contents(&mut self, bytes: &[u8]) -> Option<()> {
        let (length, rest) = bytes.split_first_chunk()?;
        let length = u64::from_le_bytes(*length);
        let mut table: BTreeMap<String, serde_json::Value> =
            serde_json::from_slice(rest.get(..length.try_into().ok()?)?).ok()?;
        table.retain(|_, entry| entry["dtype"] == "F32");
        for (name, entry) in table {
            let mut entry: Entry = serde_json::from_value(entry).ok()?;
            entry.data_offsets = entry.data_offsets.map(|offset| offset.saturating_add(8 + length));
            self.0.insert(name, entry);
        }
        Some(())
    }

    /// As rows. A vector is one row.
    pub fn take(&mut self, name: &str) -> Result<(Vec<f32>, [usize; 2])> {
        let Entry { shape, values, .. } =
            self.0.remove(name).with_context(|| format!("it has no {name}"))?;
        ensure!(
            !values.is_empty() && values.len() == shape.iter().product::<usize>(),
            "its {name} is cut short"
        );
        let rows = if shape.len() > 1 { shape[0] } else { 1 };
        let columns = values.len() / rows;
        Ok((values, [rows, columns]))
    }
}

#[cfg(test)]
mod tests {
    use safetensors::tensor::TensorView;

    use super::*;

    #[test]
    fn a_tensor_may_span_pieces_and_one_that_was_skipped_is_an_error() {
        let numbers = [1.0_f32, 2.0, 3.0, 4.0];
        let view = || {
            TensorView::new(safetensors::Dtype::F32, vec![2, 2], bytemuck::cast_slice(&numbers))
                .unwrap()
        };
        let file = safetensors::serialize([("a", view()), ("b", view())], None).unwrap();
        let (cut, mut tensors) = (file.len() - 28, Tensors::default());
        tensors.add(0, &file[..cut]).unwrap();
        tensors.add(cut as u64, &file[cut..cut + 16]).unwrap();
        assert_eq!(tensors.take("a").unwrap(), (numbers.into(), [2, 2]));
        assert!(tensors.take("b").is_err());
    }
}
