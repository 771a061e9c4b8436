//! A lesson page's text: Markdown with formulas and `{figures}`, as HTML in which the author's own HTML
//! stays text.

use anyhow::{Context, Result};
use html_escape::{encode_double_quoted_attribute, encode_text};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset, html};

use crate::formula::typeset;
use crate::lessons::fact::Fact;
use crate::lessons::phrase::{Phrase, Piece};

#[derive(Clone, Default)]
pub struct Markdown {
    source: String,
    /// The line of its file that it starts at.
    first_line: usize,
}

impl Markdown {
    pub fn starting_at(first_line: usize) -> Self {
        Self { source: String::new(), first_line }
    }

    pub fn push_line(&mut self, line: &str) {
        self.source.extend([line, "\n"]);
    }

    /// For a line in which no character is markup.
    pub fn push_plain_line(&mut self, line: &str) {
        for next in line.trim().chars() {
            self.source
                .extend(next.is_ascii_punctuation().then_some('\\').into_iter().chain([next]));
        }
        self.source.push('\n');
    }

    /// `figure` is given each figure with its line, and says what to write for it.
    pub fn html(&self, figure: &mut dyn FnMut(usize, Fact) -> String) -> Result<String> {
        let options = Options::ENABLE_MATH | Options::ENABLE_TABLES;
        let parsed =
            TextMergeWithOffset::new(Parser::new_ext(&self.source, options).into_offset_iter());
        let line_ends = Vec::from_iter(self.source.match_indices('\n').map(|(at, _)| at));
        let (mut events, mut is_verbatim) = (Vec::new(), false);
        for (event, place) in parsed {
            let line = self.first_line + line_ends.partition_point(|end| *end < place.start);
            let at_line = || format!("line {line}");
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => is_verbatim = true,
                Event::End(TagEnd::CodeBlock | TagEnd::Image) => is_verbatim = false,
                _ => {}
            }
            events.push(match event {
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !is_verbatim => {
                    let phrase = Phrase::parse(&text).with_context(at_line)?;
                    Event::Html(filled(phrase, &mut |fact| figure(line, fact)).into())
                }
                Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
                Event::InlineMath(tex) => {
                    Event::Html(typeset(&tex, &[]).with_context(at_line)?.into())
                }
                Event::DisplayMath(tex) => {
                    let formula = typeset(&tex, &[]).with_context(at_line)?;
                    Event::Html(format!(r#"<span class="display">{formula}</span>"#).into())
                }
                Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
                Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
                Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                    anchor(&format!("mailto:{dest_url}"))
                }
                Event::Start(Tag::Link { dest_url, .. }) => anchor(&dest_url),
                Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                    let is_inline = dest_url.starts_with("data:image/");
                    let dest_url = if is_inline { dest_url } else { address(&dest_url).into() };
                    Event::Start(Tag::Image { link_type, dest_url, title, id })
                }
                Event::SoftBreak => Event::Text(" ".into()),
                other => other,
            });
        }
        let mut written = String::new();
        html::push_html(&mut written, events.into_iter());
        Ok(written)
    }
}

fn filled(Phrase(pieces): Phrase, figure: &mut dyn FnMut(Fact) -> String) -> String {
    let piece = |piece: Piece| match piece {
        Piece::Text(text) => encode_text(&text).into_owned(),
        Piece::Figure(fact) => {
            format!(r#"<output aria-live="off">{}</output>"#, encode_text(&figure(fact)))
        }
    };
    pieces.into_iter().map(piece).collect()
}

/// A link to this page opens in place, and any other in a new tab.
fn anchor(url: &str) -> Event<'static> {
    let target = if url.starts_with('?') { "" } else { r#" target="_blank" rel="noopener""# };
    Event::Html(
        format!(r#"<a href="{}"{target}>"#, encode_double_quoted_attribute(&address(url))).into(),
    )
}

/// Anything but a web or mail address, or a link to this page, is a file beside the lessons. So none can
/// run a script.
fn address(url: &str) -> String {
    let starts = ["https://", "http://", "mailto:", "?", "#"];
    let is_whole = starts.iter().any(|start| url.to_ascii_lowercase().starts_with(start));
    if is_whole { url.to_owned() } else { format!("lessons/{url}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(source: &str) -> String {
        Markdown { source: source.into(), first_line: 1 }.html(&mut |_, _| "<2>".into()).unwrap()
    }

    #[test]
    fn it_has_emphasis_links_pictures_formulas_and_figures() {
        let written = html("**{answer}** [a](https://example.org) ![b](b.png) $x_{i}$ `{x}`");
        for part in [
            r#"<strong><output aria-live="off">&lt;2&gt;</output></strong>"#,
            r#"<a href="https://example.org" target="_blank""#,
            r#"<img src="lessons/b.png" alt="b""#,
            "<msub>",
            "<code>{x}</code>",
        ] {
            assert!(written.contains(part), "{part} in {written}");
        }
    }

    #[test]
    fn html_stays_text_and_no_link_runs_a_script() {
        let written =
            html("<script>\nx\n</script>\n\na <b onclick=x> [c](javascript:x) ![<b>$<b>$](y)");
        assert!(!written.contains("<script") && !written.contains("<b"), "{written}");
        assert!(
            written.contains("&lt;script&gt;")
                && written.contains(r#"href="lessons/javascript:x""#)
        );
    }
}
