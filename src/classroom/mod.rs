//! What the page is about, apart from any browser: the set-up on show, links, edited scenes, lessons.

pub mod arranging;
pub mod experiment;
pub mod fact;
pub mod gallery;
pub mod layout;
pub mod lesson;
pub mod link;
pub mod print;
pub mod samples;
pub mod scene_code;
pub mod scenes_file;
pub mod setup;
pub mod subject;
