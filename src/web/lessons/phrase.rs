//! Text with `{figures}` in it, and claims about those figures.

use anyhow::{Context, Result};

use crate::lessons::fact::Fact;

/// Looks a figure up in the live run.
type Figures<'a> = &'a dyn Fn(Fact) -> Option<String>;

#[derive(Clone)]
pub struct Phrase(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(String),
    Figure(Fact),
}

impl Phrase {
    pub fn parse(mut text: &str) -> Result<Self> {
        let mut pieces = Vec::new();
        while let Some((before, opened)) = text.split_once('{') {
            let (name, rest) = opened.split_once('}').context("a { is never closed")?;
            pieces.extend([Piece::Text(before.to_owned()), Piece::Figure(Fact::parse(name)?)]);
            text = rest;
        }
        pieces.push(Piece::Text(text.to_owned()));
        Ok(Self(pieces))
    }

    pub fn figures(&self) -> impl Iterator<Item = Fact> {
        self.0
            .iter()
            .filter_map(|piece| if let Piece::Figure(it) = piece { Some(*it) } else { None })
    }

    pub fn filled(&self, figures: Figures) -> Option<String> {
        let fill = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Figure(fact) => figures(*fact),
        };
        self.0.iter().map(fill).collect()
    }
}

/// Something that a page's text takes for granted, such as `{other.answer} != {answer}`.
#[derive(Clone)]
pub struct Claim {
    pub text: String,
    pub sides: [Phrase; 2],
    relation: &'static str,
}

impl Claim {
    pub fn parse(text: &str) -> Result<Self> {
        let split = |relation| text.split_once(relation).map(|sides| (relation, sides));
        let found =
            ["!=", "==", "<=", ">=", "≤", "≥", "=", "<", ">", " has "].into_iter().find_map(split);
        let (relation, (left, right)) =
            found.context("a claim needs =, !=, <, <=, >, >= or has")?;
        let sides = [Phrase::parse(left.trim())?, Phrase::parse(right.trim())?];
        Ok(Self { text: text.to_owned(), sides, relation })
    }

    pub fn holds(&self, figures: Figures) -> bool {
        let sides = self.sides.each_ref().map(|side| Some(side.filled(figures)?.to_lowercase()));
        let [Some(left), Some(right)] = sides else { return false };
        let number = |text: &str| text.trim_matches(['<', '>', '%']).parse::<f32>().ok();
        let numbers = number(&left).zip(number(&right));
        let are_equal = numbers.map_or(left == right, |(left, right)| left == right);
        match self.relation {
            "=" | "==" => are_equal,
            "!=" => !are_equal,
            "<" => numbers.is_some_and(|(left, right)| left < right),
            ">" => numbers.is_some_and(|(left, right)| left > right),
            "<=" | "≤" => numbers.is_some_and(|(left, right)| left <= right),
            ">=" | "≥" => numbers.is_some_and(|(left, right)| left >= right),
            _ => left.contains(&right),
        }
    }
}
