//! What every command shares on the way in and out. Nothing here knows about scripts.

pub mod table;
