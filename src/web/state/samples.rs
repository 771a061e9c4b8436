//! The gallery's photographs. Their features are stored, so that they need no encoder.

pub struct Sample {
    /// In links, and of its file in public/photos/.
    pub name: &'static str,
    /// Of its file in weights/.
    pub features: &'static str,
    pub description: &'static str,
    pub credit: &'static str,
    pub questions: [&'static str; 4],
}

pub static SAMPLES: [Sample; 3] = [
    Sample {
        name: "coffee",
        features: "photo-sample-coffee",
        description: "A cup of coffee and a spoon on a saucer",
        credit: "Photo by Rachel Michetti, courtesy of Pikolo Espresso Bar, CC0.",
        questions: [
            "Is the spoon to the left or to the right of the cup?",
            "What is the table made of?",
            "Is there a bottle?",
            "the spoon",
        ],
    },
    Sample {
        name: "cat",
        features: "photo-sample-cat",
        description: "A tabby cat’s face",
        credit: "Photo by Stefan van der Walt, CC0.",
        questions: [
            "What animal is this?",
            "How many cats are there?",
            "Is this a dog or a cat?",
            "the cat",
        ],
    },
    Sample {
        name: "astronaut",
        features: "photo-sample-astronaut",
        description: "An astronaut with her helmet, a flag and a model of the space shuttle",
        credit: "Photo of Eileen Collins by NASA, public domain.",
        questions: [
            "Which side is the flag on?",
            "What is in the picture?",
            "Is there a helmet to the right of the flag?",
            "the helmet",
        ],
    },
];

/// These make sense about most photos.
pub const GENERAL_QUESTIONS: [&str; 4] = [
    "What is in the picture?",
    "Is there a person?",
    "How many people are there?",
    "What is on the left?",
];

impl Sample {
    pub fn path(&self) -> String {
        format!("photos/{}.jpg", self.name)
    }

    /// A small copy for the gallery, since the photos would add to every first visit.
    pub fn thumbnail_path(&self) -> String {
        format!("photos/thumbnails/{}.webp", self.name)
    }
}
