//! Reasons to doubt an answer that any model can have.

use super::View;
use crate::input::vocabulary::{Token, UNKNOWN};
use crate::trace::Warning;

pub fn about_input(view: &View, words: &[String], tokens: &[Token]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (word, _) in words.iter().zip(tokens).filter(|(_, token)| **token == UNKNOWN) {
        let message = format!("The model does not know “{word}”, and answered without it.");
        let unknown = Warning::new("unknown-word", message);
        if !warnings.contains(&unknown) {
            warnings.push(unknown);
        }
    }
    if view.objects.is_empty() {
        let message = "The model found no cubes, spheres or cylinders in this image.";
        warnings.push(Warning::new("no-objects", message));
    }
    warnings
}
