use std::sync::Arc;

use foldhash::HashMap;
use rhai::Map;
use rhai::plugin::*;

use super::ScriptResult;

/// The keys that a map may have, and what each may hold.
#[derive(Debug)]
pub struct Rules {
    types: HashMap<String, (ImmutableString, Test)>,
    /// Any key that starts with this is accepted too.
    open_prefix: Option<String>,
}

type Test = fn(&Dynamic) -> bool;

fn test_for(name: &str) -> ScriptResult<Test> {
    Ok(match name {
        "any" => |_| true,
        "array" => Dynamic::is_array,
        "bool" => Dynamic::is_bool,
        "count" => |value| value.as_int().is_ok_and(|number| u32::try_from(number).is_ok()),
        "i64" => Dynamic::is_int,
        "map" => Dynamic::is_map,
        "string" => Dynamic::is_string,
        _ => return Err(format!("a schema has no type \"{name}\"").into()),
    })
}

impl Rules {
    fn accepts(&self, key: &str, value: &Dynamic) -> bool {
        match self.types.get(key) {
            Some((_, test)) => value.is_unit() || test(value),
            None => self.open_prefix.as_ref().is_some_and(|prefix| key.starts_with(prefix)),
        }
    }
}

/// Checks the keys of maps that people wrote, such as those from `yaml::parse`.
#[export_module(manifest)]
pub mod module {
    pub type Schema = Arc<Rules>;

    /// A schema from a map of keys to types: "string", "bool", "i64", "array", "map", "any", or
    /// "count" for an unsigned 32-bit integer. A key such as `"x-*"` admits all that start so.
    #[rhai_fn(return_raw)]
    pub fn of(types: Map) -> ScriptResult<Schema> {
        let mut rules = Rules { types: HashMap::default(), open_prefix: None };
        for (key, name) in types {
            let name = ImmutableString::from(name.to_string());
            let test = test_for(&name)?;
            match key.strip_suffix('*') {
                Some(prefix) => rules.open_prefix = Some(prefix.into()),
                None => drop(rules.types.insert(key.into(), (name, test))),
            }
        }
        Ok(Arc::new(rules))
    }

    /// The type of each key that the schema names.
    #[rhai_fn(get = "types", pure)]
    pub fn types(schema: &mut Schema) -> Map {
        schema.types.iter().map(|(key, (name, _))| (key.into(), name.clone().into())).collect()
    }

    /// Whether the value is a map that fits the schema. If so, its keys whose value is `()` are
    /// removed, since people leave a value blank to leave it out.
    #[rhai_fn(global)]
    pub fn conform(value: &mut Dynamic, schema: Schema) -> bool {
        let Some(mut map) = value.write_lock::<Map>() else { return false };
        let fits = map.iter().all(|(key, value)| schema.accepts(key, value));
        if fits {
            map.retain(|_, value| !value.is_unit());
        }
        fits
    }
}
