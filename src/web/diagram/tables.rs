//! A worked example's stages as HTML: equations, and tables of numbers in the same colours.

use html_escape::encode_text;
use reasonscope_core::math::largest;
use reasonscope_models::inspection::Hue;
use reasonscope_models::inspection::diagram::Block;
use reasonscope_models::inspection::worked::{Stage, Table};

use crate::formula::typeset_known;

/// A table with more columns stands under its text.
const BROADEST_BESIDE_TEXT: usize = 12;

/// The colour of each letter that stands for a block's values.
pub fn hues_of(blocks: &[Block]) -> Vec<(char, Hue)> {
    let own =
        blocks.iter().flat_map(|it| it.spec.symbols.chars().map(|letter| (letter, it.spec.hue)));
    own.chain([('W', Hue::Learned)]).collect()
}

/// `lit` is the stage that a lesson directs the eye to.
pub fn stages(stages: &[Stage], lit: Option<usize>) -> String {
    let letter_of = |table: &Table| {
        let mut letters = table.symbol.chars().take_while(|it| it.is_alphabetic());
        letters.next().filter(|_| letters.next().is_none()).map(|letter| (letter, table.hue))
    };
    let hues = Vec::from_iter(stages.iter().flat_map(|stage| &stage.tables).filter_map(letter_of));
    let stage = |(index, Stage { title, about, equations, tables }): (usize, &Stage)| {
        let line = |equation: &&str| format!("<p>{}</p>", typeset_known(equation, &hues));
        format!(
            r#"<li data-testid="stage" class="{} {}"><div><h4><b>{}</b>{title}</h4><p class="hint">{about}</p>{}</div>
<div class="tables" tabindex="0" role="group" aria-label="Numbers: {title}">{}</div></li>"#,
            if lit == Some(index) { "subject" } else { "" },
            if tables.iter().any(|it| it.width > BROADEST_BESIDE_TEXT) { "broad" } else { "" },
            index + 1,
            String::from_iter(equations.iter().map(line)),
            String::from_iter(tables.iter().map(|it| table(it, &hues))),
        )
    };
    stages.iter().enumerate().map(stage).collect()
}

/// A number is shaded by its size, whatever its sign.
fn table(table: &Table, hues: &[(char, Hue)]) -> String {
    let Table { sign, symbol, caption, hue, values, width, column_names, row_names } = table;
    let most = largest(&Vec::from_iter(values.iter().map(|value| value.abs()))).1.max(1e-3);
    let heading =
        |scope: &str, name: &String| format!(r#"<th scope="{scope}">{}</th>"#, encode_text(name));
    let cell = |value: &f32| {
        let number = format!("{value:.3}").replace("-0.000", "0.000").replace('-', "−");
        format!(r#"<td style="--share: {:.2}">{number}</td>"#, value.abs() / most)
    };
    let row = |(index, values): (usize, &[f32])| {
        let name = row_names.get(index).map(|name| heading("row", name)).unwrap_or_default();
        format!("<tr>{name}{}</tr>", String::from_iter(values.iter().map(cell)))
    };
    let head = match String::from_iter(column_names.iter().map(|name| heading("col", name))) {
        names if names.is_empty() => names,
        names if row_names.is_empty() => format!("<thead><tr>{names}</tr></thead>"),
        names => format!("<thead><tr><td></td>{names}</tr></thead>"),
    };
    format!(
        r#"<div><span class="sign">{sign}</span><table class="of-{}" data-table="{caption}"><caption>{} {caption}</caption>{head}<tbody>{}</tbody></table></div>"#,
        <&str>::from(hue),
        if symbol.is_empty() { String::new() } else { typeset_known(symbol, hues) },
        String::from_iter(values.chunks(*width).enumerate().map(row))
    )
}
