//! The keys that a map may have, and what each may hold.

use foldhash::HashMap;

/// The names of the types. A count is an integer of 32 unsigned bits.
const TYPES: [&str; 7] = ["any", "array", "bool", "count", "i64", "map", "string"];

/// A type for each key.
#[derive(Debug, Default)]
pub struct Schema {
    types: HashMap<String, &'static str>,
    open_prefixes: Vec<String>,
}

impl Schema {
    /// Admits a key with the type called `name`. A key such as `x-*` admits all that start so.
    pub fn admit(&mut self, key: &str, name: &str) -> Result<(), String> {
        let known = TYPES.into_iter().find(|known| *known == name);
        let name = known.ok_or_else(|| format!("a schema has no type \"{name}\""))?;
        match key.strip_suffix('*') {
            Some(prefix) => self.open_prefixes.push(prefix.into()),
            None => drop(self.types.insert(key.into(), name)),
        }
        Ok(())
    }

    /// Each key with the name of its type.
    pub fn types(&self) -> impl Iterator<Item = (&String, &'static str)> {
        self.types.iter().map(|(key, &name)| (key, name))
    }

    /// Whether `key` may hold a value whose narrowest type is `found`, or a blank one for `None`.
    pub fn accepts(&self, key: &str, found: Option<&str>) -> bool {
        match (self.types.get(key), found) {
            (None, _) => self.open_prefixes.iter().any(|prefix| key.starts_with(prefix)),
            (Some(&"any"), _) | (Some(&"i64"), Some("count")) | (_, None) => true,
            (Some(&expected), Some(found)) => expected == found,
        }
    }
}
