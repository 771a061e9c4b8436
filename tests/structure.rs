//! Reads the workspace's source, and checks that its parts depend on each other in one direction.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

/// A crate may depend only on those in later rows.
const LAYERS: [&[&str]; 6] = [
    &["cli", "web", "lab"],
    &["train"],
    &["engine"],
    &["models"],
    &["gpu", "simd", "data"],
    &["core", "downloads"],
];

/// A path within a crate, such as `["crate", "input", "picture"]`.
type Module = Vec<String>;
/// For each file's module, the paths that it names.
type Imports = BTreeMap<Module, BTreeSet<Module>>;

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path] };
    entries.flat_map(|entry| files_under(entry.unwrap().path())).collect()
}

/// How many bytes the string at the start of `source` has, with its quotes.
fn string_length(source: &str) -> usize {
    let mut at = 1;
    while source.as_bytes()[at] != b'"' {
        at += if source.as_bytes()[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

/// Words, `::` and single marks, without comments, strings and characters.
fn tokens(mut source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        let past = |from: usize, end: &str| {
            source[from..].find(end).map_or(source.len(), |at| from + at + end.len())
        };
        let word = source.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(source.len());
        let hashes = source[word..].bytes().take_while(|&byte| byte == b'#').count();
        let is_raw =
            matches!(&source[..word], "r" | "br") && source[word + hashes..].starts_with('"');
        let (length, is_code) = match first {
            '/' if source.starts_with("//") => (past(2, "\n"), false),
            '/' if source.starts_with("/*") => (past(2, "*/"), false),
            '\'' if source.starts_with("'\\") => (past(3, "'"), false),
            '\'' if source.chars().nth(2) == Some('\'') => (past(1, "'"), false),
            '"' => (string_length(source), false),
            _ if is_raw => (past(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))), false),
            ':' if source.starts_with("::") => (2, true),
            _ => (word.max(first.len_utf8()), !first.is_whitespace()),
        };
        tokens.extend(is_code.then(|| &source[..length]));
        source = &source[length..];
    }
    tokens
}

/// How many tokens there are up to the end of an item: its semicolon, or its closing brace.
fn item_length(tokens: &[&str]) -> usize {
    let mut depth = 0;
    let is_last = |&token: &&str| {
        depth += i32::from(matches!(token, "{" | "[")) - i32::from(matches!(token, "}" | "]"));
        depth <= 0 && matches!(token, ";" | "}")
    };
    tokens.iter().position(is_last).map_or(tokens.len(), |last| last + 1)
}

/// Takes one path, or one `use` tree, from the front of `tokens`, and returns where it leads.
fn take_paths(tokens: &mut &[&str], mut path: Module) -> Vec<Module> {
    match *tokens.split_off_first().unwrap() {
        "{" => {
            let mut paths = Vec::new();
            while tokens[0] != "}" {
                paths.extend(take_paths(tokens, path.clone()));
                *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
            }
            tokens.split_off_first();
            return paths;
        }
        "crate" => path.truncate(1),
        "super" => path.truncate(path.len() - 1),
        "self" => {}
        name => path.push(name.to_owned()),
    }
    if let ["::", rest @ ..] = tokens {
        *tokens = rest;
        return take_paths(tokens, path);
    }
    if let ["as", _, rest @ ..] = tokens {
        *tokens = rest;
    }
    vec![path]
}

/// The paths named by the code of `module`. Child modules with files are added to `imports`.
fn scan(
    mut code: &[&str],
    module: &Module,
    read: &dyn Fn(&Module) -> String,
    imports: &mut Imports,
) -> BTreeSet<Module> {
    let child = |name: &str| [&module[..], &[name.to_owned()]].concat();
    let mut paths = BTreeSet::<Module>::new();
    loop {
        match code {
            [] | ["#", "!", "[", "cfg", "(", "test", ")", ..] => return paths,
            ["#", "[", "cfg", "(", "test", ..] | ["#", "[", "cfg", "(", "all", "(", "test", ..] => {
                code = &code[item_length(code)..]
            }
            ["pub", "(", "in", ..] => code = &code[code.iter().position(|t| *t == ")").unwrap()..],
            ["mod", name, ";", rest @ ..] => {
                let own = scan(&tokens(&read(&child(name))), &child(name), read, imports);
                imports.insert(child(name), own);
                code = rest;
            }
            ["mod", name, "{", ..] => {
                let (inline, rest) = code.split_at(item_length(code));
                paths.extend(scan(&inline[3..], &child(name), read, imports));
                code = rest;
            }
            // After `use super::lexicon`, a path may start with `lexicon`.
            [first, "::", ..] => {
                let imported = paths
                    .iter()
                    .find(|path| path.len() > 1 && path.ends_with(&[first.to_string()]));
                let start = imported.map_or(&module[..], |path| &path[..path.len() - 1]).to_vec();
                paths.extend(take_paths(&mut code, start));
            }
            [_, rest @ ..] => code = rest,
        }
    }
}

/// A cycle among the files of the crate whose source `read` gives, as "a -> b -> a".
fn find_cycle(read: &dyn Fn(&Module) -> String) -> Option<String> {
    let (root, mut imports) = (vec!["crate".to_owned()], Imports::new());
    let own = scan(&tokens(&read(&root)), &root, read, &mut imports);
    imports.insert(root, own);
    let file_of = |path: &Module| imports.keys().rfind(|file| path.starts_with(file)).unwrap();
    // Breadth first from each file, so that the cycle that is named is a short one.
    imports.keys().find_map(|start| {
        let (mut trails, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(trail) = trails.pop_front() {
            let last = trail[trail.len() - 1];
            for next in imports[last].iter().map(file_of).filter(|next| *next != last) {
                let trail = [&trail[..], &[next]].concat();
                if next == start {
                    return Some(
                        Vec::from_iter(trail.iter().map(|file| file.join("::"))).join(" -> "),
                    );
                }
                trails.extend(seen.insert(next).then_some(trail));
            }
        }
        None
    })
}

#[test]
fn no_files_import_each_other() {
    let cycle_in = |name: &str| {
        let read = |module: &Module| {
            let path = src().join(name).join(module[1..].join("/"));
            let file = if module.len() == 1 { "lib.rs" } else { "mod.rs" };
            let source = read_to_string(path.join(file))
                .or_else(|_| read_to_string(path.with_extension("rs")));
            source.unwrap_or_else(|_| panic!("{} has no source file", path.display()))
        };
        find_cycle(&read).map(|cycle| format!("{name}: {cycle}"))
    };
    let cycles = Vec::from_iter(LAYERS.concat().into_iter().filter_map(cycle_in));
    assert!(cycles.is_empty(), "import cycles:\n{}", cycles.join("\n"));
}

#[test]
fn a_planted_cycle_is_found() {
    let cycle_with = |c: &str| {
        find_cycle(&|module| {
            let source = match module.join("::").as_str() {
                "crate" => "mod a; mod b; #[cfg(test)] mod tests;",
                "crate::a" => "use crate::{b::{self, B as Other}};",
                "crate::b" => "mod c; fn f<'a>() { c::g('\"', \"\\\\\") }",
                "crate::b::c" => c,
                other => panic!("{other} was read"),
            };
            source.to_owned()
        })
    };
    let long = "crate::a -> crate::b -> crate::b::c -> crate::a";
    assert_eq!(cycle_with("fn g() { crate::a::f::<u8>() }").unwrap(), long);
    assert_eq!(cycle_with("mod inner { use super::super::super::a::*; }").unwrap(), long);
    assert_eq!(cycle_with("use super::B;").unwrap(), "crate::b -> crate::b::c -> crate::b");
    for harmless in [
        "pub(super) fn g() {} // crate::a::f",
        "const TEXT: [&str; 2] = [\"\\\" crate::a\", r#\"\" crate::a\"#]; /* crate::a */",
        "#[cfg(test)] mod tests { fn t() {} use crate::a; }",
        "mod inner { use super::*; }",
    ] {
        assert_eq!(cycle_with(harmless), None, "{harmless}");
    }
}

#[test]
fn crates_depend_one_way() {
    let manifests = files_under(src()).into_iter().filter(|file| file.ends_with("Cargo.toml"));
    assert_eq!(manifests.count(), LAYERS.concat().len(), "every crate needs a place in LAYERS");
    for (row, layer) in LAYERS.iter().enumerate() {
        for name in *layer {
            let manifest = read_to_string(src().join(name).join("Cargo.toml")).unwrap();
            let lines = manifest.lines().filter(|line| !line.starts_with('#'));
            let words =
                lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'));
            for word in words {
                if let Some(used) = word.strip_prefix("reasonscope-").filter(|used| used != name) {
                    assert!(LAYERS[row + 1..].concat().contains(&used), "{name} depends on {used}");
                }
                let runs_networks = word.starts_with("burn") || word.starts_with("wgpu");
                assert!(
                    !(runs_networks && ["core", "data", "downloads", "simd"].contains(name)),
                    "{name} names {word}"
                );
            }
        }
    }
}

#[test]
fn dead_code_is_never_allowed() {
    let allows_it = |file: &PathBuf| {
        let source = read_to_string(file).unwrap();
        let code = tokens(&source);
        let mut lists = code.split(|token| *token == "allow").skip(1);
        lists.any(|list| {
            list.iter().take_while(|token| **token != ")").any(|lint| *lint == "dead_code")
        })
    };
    let sources =
        files_under(src()).into_iter().filter(|file| file.extension() == Some("rs".as_ref()));
    let found = Vec::from_iter(sources.filter(allows_it));
    assert!(found.is_empty(), "allow(dead_code) in {found:#?}");
}

/// Each shader's path, and its lines without their comments.
fn shaders() -> Vec<(PathBuf, Vec<String>)> {
    let paths = files_under(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders").into());
    assert!(paths.len() > 30, "the shaders have moved");
    let read = |path: PathBuf| {
        let source = std::fs::read_to_string(&path).unwrap();
        let code = source.lines().filter_map(|line| line.split("//").next());
        let code = code.map(|line| line.trim().to_owned()).collect();
        (path, code)
    };
    paths.into_iter().map(read).collect()
}

/// Our GPUs may hide their faults: `pow` of a negative number is NaN, and `tanh` overflows.
#[test]
fn no_shader_calls_pow_or_tanh() {
    for (path, code) in shaders() {
        let mut names =
            code.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        assert!(!names.any(|name| name == "pow" || name == "tanh"), "{}", path.display());
    }
}

/// Direct3D's older compiler refuses that in a loop (wgpu issue 8334).
#[test]
fn no_shader_stores_to_a_vector_or_matrix_by_a_computed_index() {
    for (path, code) in shaders() {
        for line in &code {
            let target = [" = ", " += ", " *= "].iter().find_map(|sign| line.split_once(sign));
            let Some((name, rest)) = target.and_then(|(target, _)| target.split_once('[')) else {
                continue;
            };
            let last_index = rest.rsplit("][").next().unwrap().trim_end_matches([']', 'u']);
            let forms = match rest.contains("][") {
                true => vec![format!(" {name}: array<")],
                false => vec![format!("var {name} = "), format!(" {name}: ")],
            };
            let declares = |line: &String| {
                let is = |form| {
                    ["vec", "mat"].iter().any(|kind| line.contains(&format!("{form}{kind}")))
                };
                forms.iter().any(is)
            };
            let is_computed = last_index.parse::<u8>().is_err();
            assert!(!(is_computed && code.iter().any(declares)), "{}: {line}", path.display());
        }
    }
}
