use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, Map};

use super::ScriptResult;
use super::convert::to_array;
use crate::quirks::callback::detach;

#[derive(Clone)]
pub struct FrozenMap(Arc<Map>);

/// Maps that cannot change. Passing a plain map to a function copies all of it, and passing a
/// frozen one copies nothing, so freeze a large table that is used for each file or word.
/// > let sizes = frozen::of(#{ half: 2, float: 4 });
#[export_module(manifest)]
pub mod module {
    pub type Frozen = FrozenMap;

    /// The map, frozen. A map inside it is copied each time that it is read, unless it is frozen too.
    #[rhai_fn(return_raw)]
    pub fn of(mut map: Map) -> ScriptResult<Frozen> {
        map.values_mut().try_for_each(detach)?;
        Ok(FrozenMap(Arc::new(map)))
    }

    /// The value of a key, which must be there. This is also `map.key`.
    /// > [sizes["half"], sizes.float] // => [2, 4]
    #[rhai_fn(index_get, pure, return_raw)]
    pub fn at(map: &mut Frozen, key: &str) -> ScriptResult<Dynamic> {
        Ok(map.0.get(key).cloned().ok_or_else(|| format!("this map has no key `{key}`"))?)
    }

    /// The value of a key, or `()`.
    /// > sizes.get("double") // => ()
    #[rhai_fn(global, pure)]
    pub fn get(map: &mut Frozen, key: &str) -> Dynamic {
        map.0.get(key).cloned().unwrap_or_default()
    }

    /// Whether the map has this key. This is also `key in map`.
    /// > sizes.contains("half") // => true
    #[rhai_fn(global, pure)]
    pub fn contains(map: &mut Frozen, key: &str) -> bool {
        map.0.contains_key(key)
    }

    /// The keys, sorted.
    /// > sizes.keys() // => ["float", "half"]
    #[rhai_fn(global, pure)]
    pub fn keys(map: &mut Frozen) -> Array {
        to_array(map.0.keys().map(|key| key.to_string()))
    }
}
