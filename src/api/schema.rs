use std::sync::Arc;

use rhai::Map;
use rhai::plugin::*;

use super::ScriptResult;
use crate::primitives::schema;

fn narrowest_type(value: &Dynamic) -> Option<&'static str> {
    match value.as_int() {
        Ok(number) if u32::try_from(number).is_ok() => Some("count"),
        _ => (!value.is_unit()).then(|| value.type_name()),
    }
}

/// Checks the keys of maps that people wrote, such as those from `yaml::parse`.
/// > let kernel = schema::of(#{ name: "string", lds: "count" });
#[export_module(manifest)]
pub mod module {
    pub type Schema = Arc<schema::Schema>;

    /// A schema from a map of keys to types: "string", "bool", "i64", "array", "map", "any", or
    /// "count" for an unsigned 32-bit integer. A key such as `"x-*"` admits all that start so.
    #[rhai_fn(return_raw)]
    pub fn of(types: Map) -> ScriptResult<Schema> {
        let mut schema = schema::Schema::default();
        types.iter().try_for_each(|(key, name)| schema.admit(key, &name.to_string()))?;
        Ok(Arc::new(schema))
    }

    /// The type of each key that the schema names.
    /// > kernel.types.lds // => "count"
    #[rhai_fn(get = "types", pure)]
    pub fn types(schema: &mut Schema) -> Map {
        schema.types().map(|(key, name)| (key.into(), name.into())).collect()
    }

    /// Whether the value is a map that fits the schema. If so, its keys whose value is `()` are
    /// removed, since people leave a value blank to leave it out.
    /// > conform(#{ name: "k", lds: -1 }, kernel) // => false
    #[rhai_fn(global)]
    pub fn conform(value: &mut Dynamic, schema: Schema) -> bool {
        let Some(mut map) = value.write_lock::<Map>() else { return false };
        let fits = map.iter().all(|(key, value)| schema.accepts(key, narrowest_type(value)));
        if fits {
            map.retain(|_, value| !value.is_unit());
        }
        fits
    }
}
