//! The tensors of a safetensors file, of which only some parts may be at hand.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use half::f16;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::Deserialize;

use crate::quantized::{self, GROUP, Quantized, STORED_BYTES};

const GROUP_BYTES: u64 = 4 * GROUP as u64;

/// Float tensors by name, filled in as the file's bytes come by in order.
#[derive(Default)]
pub struct Tensors {
    entries: BTreeMap<String, Entry>,
    /// Whether the large matrices are kept in 8 bits.
    is_quantized: bool,
}

#[derive(Deserialize)]
struct Entry {
    dtype: Dtype,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
    /// Of a tensor in 8 bits, only those that do not yet fill a group.
    #[serde(skip)]
    values: Vec<f32>,
    #[serde(skip)]
    quantized: Option<Quantized>,
}

impl Entry {
    /// A damaged file may claim any shape.
    fn length(&self) -> usize {
        self.shape.iter().fold(1, |count, side| count.saturating_mul(*side))
    }

    /// Vectors, position codes and narrow heads are left as they are.
    fn is_worth_quantizing(&self) -> bool {
        let [rows, _, ..] = self.shape[..] else { return false };
        self.dtype == Dtype::F32 && rows.is_multiple_of(2 * GROUP) && self.length() >= rows * GROUP
    }

    fn extend(&mut self, bytes: &[u8]) {
        let lacking = self.length().saturating_sub(self.values.len());
        self.values.reserve_exact(lacking.min(bytes.len()));
        match self.dtype {
            Dtype::F16 => (self.values)
                .extend(bytes.as_chunks().0.iter().map(|&two| f16::from_le_bytes(two).to_f32())),
            _ => self.values.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)),
        }
        if let Some(quantized) = &mut self.quantized {
            let (groups, rest) = self.values.as_chunks();
            groups.iter().for_each(|group| quantized.push(&quantized::stored(group)));
            self.values = rest.into();
        }
    }
}

impl Tensors {
    /// It keeps the large matrices in 8 bits.
    pub fn quantized() -> Self {
        Self { is_quantized: true, ..Self::default() }
    }

    /// `bytes` lie at `start` in the file. The first must hold the table of contents.
    pub fn add(&mut self, start: u64, bytes: &[u8]) -> Result<()> {
        if start == 0 {
            self.read_contents(bytes).context("it is not a safetensors file")?;
        }
        self.add_plain(start, bytes);
        Ok(())
    }

    fn add_plain(&mut self, start: u64, bytes: &[u8]) {
        for entry in self.entries.values_mut() {
            let within = |at: u64| at.saturating_sub(start).min(bytes.len() as u64) as usize;
            let [from, to] = entry.data_offsets.map(within);
            if from < to {
                entry.extend(&bytes[from..to]);
            }
        }
    }

    /// Whether any tensor that is wanted has bytes in this part of the file.
    pub fn lie_in(&self, span: Range<u64>, wanted: &dyn Fn(&str) -> bool) -> bool {
        self.entries.iter().any(|(name, Entry { data_offsets: [first, end], .. })| {
            *first < span.end && span.start < *end && wanted(name)
        })
    }

    /// The tensors that have whole groups in this part of the file, in its order, with where those lie.
    fn groups_in(&self, span: &Range<u64>) -> Vec<(String, Range<u64>)> {
        let whole = |(name, entry): (&String, &Entry)| {
            let [first, end] = entry.data_offsets;
            let from = first + span.start.saturating_sub(first).next_multiple_of(GROUP_BYTES);
            let to = from + end.min(span.end).checked_sub(from)? / GROUP_BYTES * GROUP_BYTES;
            (entry.is_worth_quantizing() && from < to).then(|| (name.clone(), from..to))
        };
        let mut groups: Vec<(String, Range<u64>)> = Vec::new();
        for own in self.entries.iter().filter_map(whole) {
            groups.insert(groups.partition_point(|other| other.1.start < own.1.start), own);
        }
        groups
    }

    /// A piece that lies at `start`, with its whole groups in 8 bits and all else unchanged. `contents`
    /// is the file's beginning, quantised or not.
    pub fn quantize(contents: &[u8], start: u64, piece: &[u8]) -> Result<Vec<u8>> {
        let mut tensors = Self::default();
        tensors.read_contents(contents).context("it is not a safetensors file")?;
        let (mut small, mut done) = (Vec::new(), 0);
        for (_, range) in tensors.groups_in(&(start..start + piece.len() as u64)) {
            let [from, to] = [range.start, range.end].map(|at| (at - start) as usize);
            small.extend(&piece[done..from]);
            for group in piece[from..to].as_chunks().0.as_chunks::<GROUP>().0 {
                small.extend(quantized::stored(&group.map(f32::from_le_bytes)));
            }
            done = to;
        }
        small.extend(&piece[done..]);
        Ok(small)
    }

    /// As [`add`](Self::add), for a checked piece that [`quantize`](Self::quantize) made of `span`.
    pub fn add_quantized(&mut self, span: Range<u64>, mut bytes: &[u8]) -> Result<()> {
        if span.start == 0 {
            self.is_quantized = true;
            self.read_contents(bytes).context("it is not a safetensors file")?;
        }
        let (mut at, mut next) = (span.start, |length: u64| bytes.split_off(..length as usize));
        for (name, range) in self.groups_in(&span) {
            self.add_plain(at, next(range.start - at).context("a piece is cut short")?);
            let groups = next((range.end - range.start) / GROUP_BYTES * STORED_BYTES as u64);
            let groups = groups.context("a piece is cut short")?.as_chunks().0;
            let entry = self.entries.get_mut(&name).expect("it has just been listed");
            let (length, quantized) = (entry.length(), entry.quantized.get_or_insert_default());
            quantized.levels.reserve_exact(length - quantized.levels.len());
            groups.iter().for_each(|group| quantized.push(group));
            at = range.end;
        }
        self.add_plain(at, bytes);
        Ok(())
    }

    fn read_contents(&mut self, bytes: &[u8]) -> Option<()> {
        let (length, rest) = bytes.split_first_chunk()?;
        let length = u64::from_le_bytes(*length);
        let mut table: BTreeMap<String, serde_json::Value> =
            serde_json::from_slice(rest.get(..length.try_into().ok()?)?).ok()?;
        table.retain(|_, entry| entry["dtype"] == "F32" || entry["dtype"] == "F16");
        for (name, entry) in table {
            let mut entry: Entry = serde_json::from_value(entry).ok()?;
            entry.data_offsets = entry.data_offsets.map(|offset| offset.saturating_add(8 + length));
            entry.quantized =
                (self.is_quantized && entry.is_worth_quantizing()).then(Quantized::default);
            self.entries.insert(name, entry);
        }
        Some(())
    }

    /// The whole tensors as a safetensors file. Vectors are small, so only the rest is rounded to f16.
    pub fn to_half_precision(&self) -> Result<Vec<u8>> {
        let whole = self.entries.iter().filter(|(_, it)| it.values.len() == it.length());
        let stored = Vec::from_iter(whole.map(|(name, Entry { shape, values, .. })| {
            let (dtype, bytes): (_, Vec<u8>) = match shape.len() {
                1 => (Dtype::F32, values.iter().flat_map(|it| it.to_le_bytes()).collect()),
                _ => (
                    Dtype::F16,
                    values.iter().flat_map(|&it| f16::from_f32(it).to_le_bytes()).collect(),
                ),
            };
            (name, dtype, shape, bytes)
        }));
        let views = stored.iter().map(|(name, dtype, shape, bytes)| {
            Ok((name, TensorView::new(*dtype, shape.to_vec(), bytes)?))
        });
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }

    /// As rows. A vector is one row.
    pub fn take(&mut self, name: &str) -> Result<(Vec<f32>, [usize; 2])> {
        let Entry { shape, values, .. } =
            self.entries.remove(name).with_context(|| format!("it has no {name}"))?;
        ensure!(
            !values.is_empty() && values.len() == shape.iter().product::<usize>(),
            "its {name} is cut short"
        );
        let rows = if shape.len() > 1 { shape[0] } else { 1 };
        let columns = values.len() / rows;
        Ok((values, [rows, columns]))
    }

    /// None unless the matrix is kept in 8 bits.
    pub fn take_quantized(&mut self, name: &str) -> Option<Quantized> {
        self.entries.get_mut(name)?.quantized.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tensor_may_span_pieces_and_one_that_was_skipped_is_an_error_in_a_copy_too() {
        let numbers = [1.0_f32, 2.0, 3.0, 4.0];
        let view =
            || TensorView::new(Dtype::F32, vec![2, 2], bytemuck::cast_slice(&numbers)).unwrap();
        let file = safetensors::serialize([("a", view()), ("b", view())], None).unwrap();
        let (cut, mut tensors) = (file.len() - 28, Tensors::default());
        tensors.add(0, &file[..cut]).unwrap();
        tensors.add(cut as u64, &file[cut..cut + 16]).unwrap();
        let mut copy = Tensors::default();
        copy.add(0, &tensors.to_half_precision().unwrap()).unwrap();
        for mut tensors in [tensors, copy] {
            assert_eq!(tensors.take("a").unwrap(), (numbers.into(), [2, 2]));
            assert!(tensors.take("b").is_err());
        }
    }

    #[test]
    fn pieces_that_cut_through_groups_give_the_same_8_bits_as_the_whole_file() {
        let numbers = Vec::from_iter((0..8 * GROUP * GROUP).map(|at| (at as f32).sin()));
        let view = |shape| TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(&numbers));
        let views = [("a", vec![2 * GROUP, 4 * GROUP]), ("b", vec![numbers.len()])];
        let file =
            safetensors::serialize(views.map(|(n, it)| (n, view(it).unwrap())), None).unwrap();
        let (mut whole, mut pieced, mut size) = (Tensors::quantized(), Tensors::default(), 0);
        whole.add(0, &file).unwrap();
        let mut only_b = Tensors::default();
        for (start, piece) in (0..).step_by(5004).zip(file.chunks(5004)) {
            let small = Tensors::quantize(&file, start, piece).unwrap();
            let span = start..start + piece.len() as u64;
            pieced.add_quantized(span.clone(), &small).unwrap();
            if start == 0 || only_b.lie_in(span.clone(), &|name| name == "b") {
                only_b.add_quantized(span, &small).unwrap();
            }
            size += small.len();
        }
        assert_eq!(only_b.take("b").unwrap().0, numbers);
        assert!(only_b.take_quantized("a").unwrap().levels.len() < numbers.len() / 2);
        assert!(size < file.len() * 2 / 3, "{size}");
        for mut tensors in [whole, pieced] {
            let Quantized { levels, scales } = tensors.take_quantized("a").unwrap();
            assert_eq!(levels, Quantized::of(&numbers).levels);
            let error = |at: usize| f32::from(levels[at]) * scales[at / GROUP] - numbers[at];
            // Half a step, of the largest scale that is tried for numbers up to one.
            assert!((0..numbers.len()).all(|at| error(at).abs() < 0.5 * 1.07 / 127.0));
            assert_eq!(tensors.take("b").unwrap().0, numbers);
        }
    }
}
