//! Formulas as MathML. They are written in a small part of TeX, in which any symbol may also stand for
//! itself. (A whole TeX library would not fit in the first download.)

use anyhow::{Context, Result, bail, ensure};
use html_escape::encode_text;
use reasonscope_models::inspection::Hue;

/// Commands that stand for one character.
const SYMBOLS: &str = "alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ kappa κ lambda λ mu μ \
    nu ν xi ξ pi π rho ρ sigma σ tau τ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π \
    Sigma Σ Phi Φ Psi Ψ Omega Ω sum Σ prod ∏ int ∫ partial ∂ nabla ∇ infty ∞ times × cdot · odot ⊙ \
    otimes ⊗ oplus ⊕ pm ± le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ propto ∝ in ∈ cap ∩ cup ∪ to → \
    rightarrow → leftarrow ← mid | dots … ldots … cdots ⋯ top ⊤ | ‖ { { } } % % _ _";
const FUNCTIONS: [&str; 9] = ["exp", "log", "ln", "max", "min", "sin", "cos", "tanh", "arg"];
/// These have room on both sides when they follow an operand, and a line may break after them.
const BINARY: &str = "=+−×·⊙⊗⊕±<>≤≥≠≈∝∈∩∪→←";
const DEEPEST: usize = 16;

/// `hues` colours the letters that it lists, except in subscripts and superscripts.
pub fn typeset(tex: &str, hues: &[(char, Hue)]) -> Result<String> {
    let mut parser = Parser { rest: tex, hues, depth: 0 };
    let parts = parser.sequence()?;
    ensure!(parser.rest.is_empty(), "a }} in a formula closes nothing");
    // A browser breaks no line inside one element, so a formula is several.
    let math = |parts: &[Part]| format!("<math>{}</math>", joined(parts));
    let lines: String = parts.split_inclusive(|part| part.ends_line).map(math).collect();
    Ok(format!(r#"<span class="formula">{lines}</span>"#))
}

/// For the models' own equations, which a test typesets.
pub fn typeset_known(tex: &str, hues: &[(char, Hue)]) -> String {
    typeset(tex, hues).unwrap_or_else(|_| encode_text(tex).into_owned())
}

struct Parser<'a> {
    rest: &'a str,
    hues: &'a [(char, Hue)],
    depth: usize,
}

struct Part {
    mathml: String,
    ends_line: bool,
}

fn joined(parts: &[Part]) -> String {
    parts.iter().map(|part| &part.mathml[..]).collect()
}

impl<'a> Parser<'a> {
    fn skip(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn run_of(&self, belongs: fn(char) -> bool) -> usize {
        self.rest.find(|next| !belongs(next)).unwrap_or(self.rest.len())
    }

    /// Up to a closing brace, or the end.
    fn sequence(&mut self) -> Result<Vec<Part>> {
        let (mut parts, mut after_operand) = (Vec::new(), false);
        loop {
            let is_spaced = !self.take(self.run_of(char::is_whitespace)).is_empty();
            if self.rest.is_empty() || self.rest.starts_with('}') {
                return Ok(parts);
            }
            let (mut mathml, mark) = self.atom(false)?;
            let is_binary = mark.is_some_and(|mark| BINARY.contains(mark));
            let is_separator = matches!(mark, Some(',' | ';'));
            mathml = self.with_scripts(mathml)?;
            let [before, after] = match after_operand {
                _ if is_separator => [0.0, 0.25],
                true if is_binary => [0.25, 0.25],
                true if is_spaced => [0.17, 0.0],
                _ => [0.0, 0.0],
            }
            .map(|width| if width > 0.0 { space(width) } else { String::new() });
            let ends_line = is_separator || (is_binary && after_operand);
            parts.push(Part { mathml: before + &mathml + &after, ends_line });
            after_operand = !(is_binary || is_separator || matches!(mark, Some('(' | '[')));
        }
    }

    fn with_scripts(&mut self, base: String) -> Result<String> {
        let (hues, mut below, mut above) = (std::mem::take(&mut self.hues), None, None);
        for _ in 0..2 {
            if self.skip('_') {
                below = Some(self.argument()?);
            } else if self.skip('^') {
                above = Some(self.argument()?);
            }
        }
        self.hues = hues;
        Ok(match (below, above) {
            (Some(below), Some(above)) => format!("<msubsup>{base}{below}{above}</msubsup>"),
            (Some(below), None) => format!("<msub>{base}{below}</msub>"),
            (None, Some(above)) => format!("<msup>{base}{above}</msup>"),
            (None, None) => base,
        })
    }

    fn argument(&mut self) -> Result<String> {
        self.rest = self.rest.trim_start();
        Ok(self.atom(true)?.0)
    }

    /// Its MathML, and its character if it is only one.
    fn atom(&mut self, is_argument: bool) -> Result<(String, Option<char>)> {
        ensure!(self.depth < DEEPEST, "a formula is nested more than {DEEPEST} deep");
        let first = self.rest.chars().next().context("a formula ends too soon")?;
        let letters = self.run_of(|next| next.is_ascii_alphabetic());
        let digits = self.run_of(|next| next.is_ascii_digit() || next == '.');
        self.depth += 1;
        let atom = if self.skip('{') {
            let inside = joined(&self.sequence()?);
            ensure!(self.skip('}'), "a {{ in a formula is never closed");
            (format!("<mrow>{inside}</mrow>"), None)
        } else if self.skip('\\') {
            self.command()?
        } else if letters >= 3 && !is_argument {
            (format!("<mi>{}</mi>", self.take(letters)), None)
        } else if digits > 0 {
            (format!("<mn>{}</mn>", self.take(if is_argument { 1 } else { digits })), None)
        } else {
            self.take(first.len_utf8());
            self.character(if first == '-' { '−' } else { first })
        };
        self.depth -= 1;
        Ok(atom)
    }

    fn command(&mut self) -> Result<(String, Option<char>)> {
        let letters = self.run_of(|next| next.is_ascii_alphabetic());
        let name = self.take(letters.max(self.rest.chars().next().map_or(0, char::len_utf8)));
        let table = Vec::from_iter(SYMBOLS.split_whitespace());
        let symbol = table.chunks(2).find(|pair| pair[0] == name);
        if let Some(symbol) = symbol.and_then(|pair| pair[1].chars().next()) {
            return Ok(self.character(symbol));
        }
        let mathml = match name {
            "frac" => {
                format!(
                    r#"<mfrac displaystyle="true">{}{}</mfrac>"#,
                    self.argument()?,
                    self.argument()?
                )
            }
            "sqrt" => format!("<msqrt>{}</msqrt>", self.argument()?),
            "hat" => format!(r#"<mover accent="true">{}<mo>^</mo></mover>"#, self.argument()?),
            "mathbf" => format!(r#"<mrow class="bold">{}</mrow>"#, self.argument()?),
            "left" | "right" => return self.atom(true),
            "text" | "mathrm" | "operatorname" => {
                let braced = self.rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
                let text;
                (text, self.rest) = braced.with_context(|| format!("\\{name} needs {{…}}"))?;
                format!("<mtext>{}</mtext>", encode_text(text).replace(' ', "\u{a0}"))
            }
            "," | ";" | " " => space(0.25),
            "quad" => space(1.0),
            _ if FUNCTIONS.contains(&name) => format!("<mi>{name}</mi>"),
            _ => bail!("a formula cannot have \\{name}; type the symbol itself"),
        };
        Ok((mathml, None))
    }

    fn character(&self, mark: char) -> (String, Option<char>) {
        let text = encode_text(&mark.to_string()).into_owned();
        let hue = self.hues.iter().find(|(letter, _)| *letter == mark).map(|(_, hue)| hue.into());
        let mathml = match mark {
            'Σ' => r#"<mo lspace="0" rspace="0">∑</mo>"#.to_owned(),
            _ if mark.is_alphabetic() => {
                format!(r#"<mi class="letter of-{}">{text}</mi>"#, hue.unwrap_or("none"))
            }
            _ => format!(r#"<mo stretchy="false" lspace="0" rspace="0">{text}</mo>"#),
        };
        (mathml, Some(mark))
    }
}

fn space(width: f32) -> String {
    format!(r#"<mspace width="{width}em"></mspace>"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tex_and_plain_symbols_give_the_same_formula() {
        let [tex, plain] = [
            r"\alpha_i \le \sum_j \frac1{x^2} - \exp(y)",
            r"α_{i} ≤ Σ_{j} \frac{1}{x^{2}} − exp(y)",
        ]
        .map(|text| typeset(text, &[]).unwrap().replace("<mrow>", "").replace("</mrow>", ""));
        assert_eq!(tex, plain);
        assert_eq!(
            ["<math>", "<msub>", "<msup>", "<mfrac"].map(|tag| tex.matches(tag).count()),
            [3, 2, 1, 1]
        );
    }

    #[test]
    fn a_letter_has_its_colour_except_as_an_index() {
        assert_eq!(
            typeset("k_{k} + k", &[('k', Hue::Image)]).unwrap().matches("of-image").count(),
            2
        );
    }

    #[test]
    fn markup_stays_text_and_mistakes_are_named() {
        assert!(!typeset(r"<b> \text{<b>}", &[]).unwrap().contains("<b>"));
        let deep = r"\sqrt".repeat(10_000);
        for (tex, cause) in [
            ("x_{", "never closed"),
            ("x}", "closes nothing"),
            ("x^", "too soon"),
            (r"\foo", r"\foo"),
            (&deep, "nested"),
        ] {
            assert!(typeset(tex, &[]).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
