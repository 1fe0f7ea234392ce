//! Members' names, made safe to show and to write to.

use foldhash::{HashMap, HashMapExt};

/// `name` from an archive as a path below `folder`. It has no `..`, root, drive or control character.
pub fn below(folder: &str, name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name).replace(|c: char| c.is_control() || c == ':', "_");
    let steps = folder.split('/').chain(name.split(['/', '\\']));
    let steps = steps.filter(|step| !matches!(*step, "" | "."));
    steps.map(|step| if step == ".." { "__" } else { step }).collect::<Vec<_>>().join("/")
}

/// The names given out so far, since an archive may hold one twice.
pub struct Taken(HashMap<String, usize>);

impl Taken {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    /// `name`, or else `name~2` and so on.
    pub fn unique(&mut self, name: &str) -> String {
        let mut unique = name.to_owned();
        while self.0.contains_key(&unique) {
            let copies = self.0.entry(name.to_owned()).or_default();
            *copies += 1;
            unique = format!("{name}~{copies}");
        }
        self.0.insert(unique.clone(), 1);
        unique
    }
}
