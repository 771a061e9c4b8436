//! A worked example: one small part of a run, with every number that goes into it.

use reasonscope_core::boxes::bounds::Bounds;

use super::Hue;

/// What the visitor has chosen in each of an example's menus. None leaves it to the example.
pub type Picks = [Option<usize>; 3];

pub struct WorkedExample {
    pub title: &'static str,
    pub menus: Vec<Menu>,
    /// Where each of the first menu's options lies in the image.
    pub places: Vec<Bounds>,
    pub stages: Vec<Stage>,
}

pub struct Menu {
    pub label: &'static str,
    pub options: Vec<String>,
    pub chosen: usize,
}

pub struct Stage {
    pub title: &'static str,
    pub about: &'static str,
    pub equations: Vec<&'static str>,
    pub tables: Vec<Table>,
}

pub struct Table {
    /// What joins it to the table before, such as "×".
    pub sign: &'static str,
    /// As the equations write it.
    pub symbol: &'static str,
    pub caption: &'static str,
    pub hue: Hue,
    /// Row by row.
    pub values: Vec<f32>,
    pub width: usize,
    /// Either may be empty.
    pub column_names: Vec<String>,
    pub row_names: Vec<String>,
}

impl Menu {
    /// A pick that is not among the options counts as none.
    pub(crate) fn new(
        label: &'static str,
        options: Vec<String>,
        pick: Option<usize>,
        usual: usize,
    ) -> Self {
        Self { label, chosen: pick.filter(|pick| *pick < options.len()).unwrap_or(usual), options }
    }
}

impl Table {
    /// Of one row.
    pub(crate) fn new(
        symbol: &'static str,
        caption: &'static str,
        hue: Hue,
        values: &[f32],
    ) -> Self {
        Self {
            sign: "",
            symbol,
            caption,
            hue,
            values: values.into(),
            width: values.len(),
            column_names: Vec::new(),
            row_names: Vec::new(),
        }
    }

    pub(crate) fn after(self, sign: &'static str) -> Self {
        Self { sign, ..self }
    }

    pub(crate) fn in_rows_of(self, width: usize) -> Self {
        Self { width, ..self }
    }

    pub(crate) fn with_columns(self, column_names: Vec<String>) -> Self {
        Self { width: column_names.len(), column_names, ..self }
    }

    pub(crate) fn with_rows(self, row_names: Vec<String>) -> Self {
        Self { width: self.values.len() / row_names.len(), row_names, ..self }
    }
}

/// "1", "2" and so on, each after `prefix`.
pub(crate) fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{prefix}{number}")).collect()
}

pub(crate) fn named(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}
