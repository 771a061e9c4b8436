//! Text on its way into and out of the page.

use std::borrow::Cow;

/// A text file's content. It is UTF-8, unless a byte order mark says UTF-16. (`encoding_rs` would
/// add its tables of other encodings to the first download.)
pub fn decode(file: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit));
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match file {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// "14 × 14 × 32"
pub fn shape_of(lengths: &[usize]) -> String {
    Vec::from_iter(lengths.iter().map(usize::to_string)).join(" × ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_with_any_byte_order_mark() {
        let (text, marked) = ("né 🎲", "\u{feff}né 🎲");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        for file in
            [text.into(), Vec::from(marked), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            assert_eq!(decode(&file), text);
        }
    }
}
