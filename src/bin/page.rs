//! The page.

fn main() {
    reasonscope::run_page();
}
