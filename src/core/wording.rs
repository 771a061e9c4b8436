//! Small pieces of English that answers and messages share.

pub const NUMBER_WORDS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// "a, b and c"
pub fn listed(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// An error and its causes, with a capital and a full stop.
pub fn as_sentence(error: &anyhow::Error) -> String {
    let mut message = format!("{error:#}.");
    if let Some(first_letter) = message.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    message
}
