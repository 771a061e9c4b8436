//! What SNMN's and MAC's explanations share.

use crate::architecture::Paper;
use crate::explanation::TensorNote;

pub const QUESTION: [TensorNote; 3] = [
    ("e", "The words’ embeddings", "SE"),
    ("h", "The words in context, from the BiLSTM", "SH"),
    ("q", "The whole question", "H"),
];
pub const CELLS: TensorNote = ("k", "The image’s cells", "ND");
pub const CAPSULE_MASK: TensorNote = ("m", "The capsule mask", "C");

pub const TALLY: (&str, &str) = (
    "tally = count(a) W mean(a)",
    "How many of the last selection have each color, shape, size and material",
);

pub const NO_OP_PURPOSE: &str = "Leaves everything as it is.";

pub const KHAN: Paper = Paper {
    citation: "Khan et al., 2021",
    summary: "capsules teach a network where to look",
    url: "https://openaccess.thecvf.com/content/CVPR2021/html/Urooj_Found_a_Reason_for_me_Weakly-supervised_Grounded_Visual_Question_Answering_CVPR_2021_paper.html",
};

pub const ABOUT: &str = "The coached SNMN and MAC, each with and without capsules, read objects that a \
    detector has already found, and that detector was taught which objects each scene holds, and in what order they \
    stand. Each step has a target of its own: its words, and how many objects it should select. MAC’s target also \
    counts their attributes, which nearly always singles out the exact objects. With that much help they do as well \
    without capsules as with them, so they do not test the paper’s claim.";
