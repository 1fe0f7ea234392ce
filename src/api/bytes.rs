use rhai::plugin::*;

/// Runs of bytes, cheap to slice and to pass around.
#[export_module]
pub mod module {
    pub type Bytes = ::bytes::Bytes;

    /// The number of bytes.
    #[rhai_fn(get = "len", pure)]
    pub fn len(bytes: &mut Bytes) -> i64 {
        bytes.len() as i64
    }

    /// The bytes as a string. Whatever is not UTF-8 becomes U+FFFD.
    #[rhai_fn(get = "text", pure)]
    pub fn text(bytes: &mut Bytes) -> String {
        String::from_utf8_lossy(bytes).into_owned()
    }
}
