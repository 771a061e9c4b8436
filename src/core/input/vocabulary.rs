//! The words that the models know. A token is a row of these tables, and every spelling on a row
//! reads as that row's first. Weights depend on the order of the rows: only add at the end.

use std::collections::HashMap;
use std::sync::LazyLock;

pub type Token = usize;

pub const UNKNOWN: Token = 0;

#[rustfmt::skip]
const QUESTION_WORDS: &[&str] = &[
    "<unknown>",
    // Attribute values
    "small tiny little mini smaller smallest smallestt tiniest shortest",
    "large big huge giant massive larger bigger largest biggest tallest",
    "gray grey silver silvery", "red", "blue navy", "green", "brown bronze copper tan", "purple violet magenta lilac",
    "cyan teal aqua turquoise", "yellow gold golden",
    "rubber matte matt matted rubbery dull plastic",
    "metal metallic metalic shiny shiney shinny glossy reflective steel chrome",
    "cube cubes block blocks box boxes square squares cubic cubical",
    "sphere spheres ball balls circle circles spherical orb orbs globe globes",
    "cylinder cylinders cylindrical tube tubes cans",
    "thing things object objects item items shapes ones",
    // Attributes
    "size sizes sized", "color colour colored coloured", "material materials texture finish",
    "shape shaped", "made",
    // Places
    "left", "right", "front foreground forefront", "behind", "back rear background", "side",
    "leftmost", "rightmost", "closest nearest closer frontmost",
    "farthest furthest farther further backmost rearmost", "far very", "away",
    "next", "beside near", "directly immediately just",
    // Amounts
    "how", "many", "number amount quantity count", "total", "more", "greater", "fewer less",
    "equal equals", "same identical", "most majority", "common frequent prevalent dominant predominant",
    "all every", "both", "any", "anything something", "two 2", "one", "only",
    // Logic
    "and", "or", "either", "not non", "other another others", "else", "but",
    // Glue
    "what which", "is", "are", "there", "the", "a an", "that", "it its", "of", "to", "on", "in", "as",
    "than", "do does", "have has", "with", "share shares", "match matches", "out", "this these", "from",
    // Talk about the picture
    "picture image photo scene frame pic screen", "shown pictured present here appear appears seen",
    "visible", "can", "you", "see", "camera viewer", "located positioned sitting",
];

/// Words that only referring expressions use. A model trained on questions reads them as unknown.
#[rustfmt::skip]
const EXPRESSION_WORDS: &[&str] = &[
    "find show select highlight locate", "look", "at", "fully completely", "partially partly", "hidden obscured occluded",
    "first 1st", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th", "sixth 6th", "seventh 7th",
    "eighth 8th", "ninth nineth 9th", "me", "where", "point", "everything", "last",
];

/// Words that only the models that were taught everyday questions know. For them, a spelling here
/// overrules the same spelling above: "larger" is no longer "large".
#[rustfmt::skip]
const EVERYDAY_WORDS: &[&str] = &[
    // Degrees, and plurals that matter
    "larger bigger taller", "largest biggest tallest", "smaller shorter tinier",
    "smallest smallestt tiniest shortest littlest", "closer nearer", "farther further",
    "colors colours hues", "shapes", "sizes", "materials textures finishes", "light",
    // Numbers and sums
    "zero 0", "three 3", "four 4", "five 5", "six 6", "seven 7", "eight 8", "nine 9", "ten 10",
    "multiple several", "once", "twice", "times time", "exactly precisely exact", "least fewest",
    "rarest rarer rare", "over exceed exceeds", "under", "plus add added adding", "sum",
    "minus subtract subtracted subtracting", "difference gap", "extra additional",
    "outnumber outnumbers outnumbered",
    // Logic
    "no none nothing", "neither", "nor", "each", "different distinct unique separate various differ differently",
    "kind kinds type types sort sorts variety", "repeated repeat repeats duplicate duplicated duplicates",
    "besides except excluding exception barring",
    "apart aside", "without", "counting including include",
    "remove removed removing ignore ignored ignoring exclude excluded skip disregard disregarding forget",
    "take took taken taking leave leaving", "remain remains remaining rest", "if when after", "would will",
    // Places
    "between inbetween betwen", "sandwiched flanked separates separating", "middle center centre central centermost",
    "half", "part area region portion", "top", "bottom", "above", "below beneath underneath",
    "distant distance", "neighbor neighbour", "touching touch touches contact",
    "hiding hide hides blocking covering covers cover obscuring obscures obstructing occluding",
    // Glue
    "which", "by", "be being", "they them their", "also too well", "among amongst", "compared relative",
    "describe list name", "roll", "up", "come comes", "get make makes",
    // What no scene holds
    "orange pink black white beige maroon striped spotted rainbow",
    "wood wooden glass transparent paper stone cloth furry fluffy",
    "cone cones pyramid pyramids triangle triangles triangular conical torus tori toruses donut donuts doughnut \
     doughnuts ring rings star stars prism prisms hexagon hexagons pentagon diamond diamonds heart hearts \
     cat cats dog dogs bird birds horse elephant animal animals person people human humans man woman car cars truck \
     tree trees flower flowers house chair chairs apple apples banana bananas cup cups mug bottle book teapot",
];

/// For those models, each row's other spellings read as its first.
#[rustfmt::skip]
const EVERYDAY_SYNONYMS: &[&str] = &[
    "cyan turqoise", "rubber nonreflective", "metal shine shining polished lustrous mirrored", "cube cubed",
    "sphere round circular", "thing solid solids figure figures stuff", "color hue", "material surface",
    "front forward", "closest foremost", "far way extreme", "beside close adjacent nearby", "directly straight",
    "many much", "total combined together altogether overall", "greater higher", "fewer lower",
    "same matching alike similar", "most mostly mainly",
    "common often frequently commonly prominent popular numerous abundant dominate dominates commonest main",
    "any some", "two pair couple", "one 1", "only single lone", "what wat wht", "are r", "to toward towards",
    "of for", "in within inside", "than then", "do did", "have contain contains having got", "share shared sharing",
    "this those", "picture view group img photograph render shot",
    "shown represented depicted displayed found exist exists occur occurs used shows showing",
    "can could", "you u i we us ya", "see spot notice", "located placed situated standing lying sits sit lies lie stands stand",
    "is was seems seem", "are were am", "front infront", "right east", "left west", "size height volume",
    "number numbers amounts", "material surfaces", "roll rolled", "closest closet", "rubber nonmetallic",
    "if whether", "describe call", "look looks looking", "have hold holds", "largest greatest highest maximum",
    "least lowest minimum minority", "plus addition", "counting counted included", "compared versus vs comparison",
    "remove gone skipping forgetting", "take setting putting", "besides beyond outside", "outnumber beat lead wins",
    "among across", "with along", "located stuck", "shown use", "get result", "from starting",
    "hidden blocked covered obstructed concealed", "partially slightly somewhat almost", "fully entirely totally",
];

/// Tokens below this occur in CLEVR's kinds of question.
pub const QUESTION_TOKENS: usize = QUESTION_WORDS.len();
/// Tokens below this occur in those, or in referring expressions.
pub const CLEVR_TOKENS: usize = QUESTION_TOKENS + EXPRESSION_WORDS.len();
pub const TOKENS: usize = CLEVR_TOKENS + EVERYDAY_WORDS.len();

type Table = HashMap<&'static str, Token>;

fn rows() -> impl Iterator<Item = &'static str> {
    QUESTION_WORDS.iter().chain(EXPRESSION_WORDS).chain(EVERYDAY_WORDS).copied()
}

fn table_of(tokens: usize) -> Table {
    let rows = rows().take(tokens).enumerate();
    rows.flat_map(|(token, row)| row.split(' ').map(move |word| (word, token))).collect()
}

/// The token of a lower-case word, in the whole vocabulary.
pub fn token(word: &str) -> Token {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        let mut table = table_of(TOKENS);
        for (first, others) in EVERYDAY_SYNONYMS.iter().filter_map(|row| row.split_once(' ')) {
            let token = table[first];
            table.extend(others.split(' ').map(|word| (word, token)));
        }
        table
    });
    TABLE.get(word).copied().unwrap_or(UNKNOWN)
}

/// The same, for a model that knows the first `known` tokens.
pub fn token_among(word: &str, known: usize) -> Token {
    static TABLE: LazyLock<Table> = LazyLock::new(|| table_of(CLEVR_TOKENS));
    let token = if known > CLEVR_TOKENS { Some(token(word)) } else { TABLE.get(word).copied() };
    token.filter(|token| *token < known).unwrap_or(UNKNOWN)
}

pub fn spellings() -> impl Iterator<Item = &'static str> {
    rows().skip(1).chain(EVERYDAY_SYNONYMS.iter().copied()).flat_map(|row| row.split(' '))
}

pub fn unknown_among(tokens: &[Token]) -> Vec<usize> {
    (0..tokens.len()).filter(|&place| tokens[place] == UNKNOWN).collect()
}

/// Training drops these now and then, so no answer hangs on one.
pub fn is_small_word(word: &str) -> bool {
    static SMALL_WORDS: LazyLock<[Token; 11]> = LazyLock::new(|| {
        ["the", "a", "is", "are", "there", "that", "of", "to", "on", "thing", "have"].map(token)
    });
    SMALL_WORDS.contains(&token_among(word, CLEVR_TOKENS))
}

/// A politeness or the like, which a model loses nothing by not knowing.
pub fn is_filler(word: &str) -> bool {
    "please pls plz kindly thanks thank hi hello hey yo ok okay um hmm lol so now tell me let know \
     say think wonder wondering curious quick question check give want like actually really \
     currently anywhere somewhere hand dark yes true false correct confirm rather even bit lot need roughly"
        .split(' ')
        .any(|filler| filler == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_stands_on_two_rows_that_one_model_reads() {
        for (index, row) in rows().enumerate() {
            let known = if index < CLEVR_TOKENS { CLEVR_TOKENS } else { TOKENS };
            assert!(row.split(' ').all(|word| token_among(word, known) == index), "{row}");
        }
    }

    #[test]
    fn everyday_spellings_change_nothing_for_other_models() {
        let read = |known| ["bigger", "round", "between"].map(|word| token_among(word, known));
        assert_eq!(read(CLEVR_TOKENS), [token("large"), UNKNOWN, UNKNOWN]);
        assert_eq!(read(TOKENS), [token("larger"), token("sphere"), token("between")]);
    }
}
