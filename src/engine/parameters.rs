//! The `name=value` pairs of a link, read with messages that name what is wrong.

use anyhow::{Context, Result};

pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// From a whole address, or from what follows its `?`.
    pub fn new(address: &str) -> Self {
        let query = match address.split_once('?') {
            Some((before, query)) if !before.contains('=') => query,
            _ => address,
        };
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let given = self.0.iter().find(|(key, value)| key == name && !value.is_empty());
        given.map(|(_, value)| value.as_str())
    }

    pub fn one<'a, T>(
        &'a self,
        name: &str,
        expected: &str,
        read: impl Fn(&'a str) -> Option<T>,
    ) -> Result<Option<T>> {
        let read = |text| read(text).with_context(|| format!("its {name} is not {expected}"));
        self.text(name).map(read).transpose()
    }

    pub fn list<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Vec<T>> {
        let items = |text: &str| text.split(',').map(|item| read(item.trim())).collect();
        Ok(self.one(name, expected, items)?.unwrap_or_default())
    }
}

/// A number from 1, as an index from 0.
pub fn index(text: &str) -> Option<usize> {
    text.parse::<usize>().ok()?.checked_sub(1)
}
