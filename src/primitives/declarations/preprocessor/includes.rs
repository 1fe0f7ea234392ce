//! Finding included files, and reading each from disk once.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::primitives::declarations::sources::read_file;
use crate::primitives::declarations::token::Symbol;
use crate::primitives::declarations::{Error, File, Options, Search, Sources};

/// A file, and how it was reached.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub file: u32,
    /// The place on the search path at which its `#include_next` starts.
    pub next_search: usize,
}

/// What happens when a file is included again.
#[derive(Clone, Copy)]
enum Repeat {
    Always,
    Unless(Symbol),
    Never,
}

pub(super) struct Includes<'a> {
    pub sources: Sources,
    search: &'a [Search],
    /// [`Options::parts`], with links resolved.
    parts: Vec<PathBuf>,
    /// Indexed by file.
    repeats: Vec<Repeat>,
    by_path: HashMap<OsString, Option<u32>>,
    /// Keyed by the path with links resolved, since one file can have many.
    by_real_path: HashMap<OsString, u32>,
}

impl<'a> Includes<'a> {
    pub fn new(options: &'a Options) -> Result<Self, Error> {
        let resolve = |path: &PathBuf| {
            path.canonicalize().map_err(|source| Error::Read { path: path.clone(), source })
        };
        Ok(Self {
            sources: Sources::default(),
            search: &options.search,
            parts: options.parts.iter().map(resolve).collect::<Result<_, _>>()?,
            repeats: Vec::new(),
            by_path: HashMap::default(),
            by_real_path: HashMap::default(),
        })
    }

    fn add(&mut self, path: &Path, text: Vec<u8>, is_own: bool) -> u32 {
        let file = self.repeats.len() as u32;
        let (comments, lines) = Default::default();
        self.sources.0.push(File { path: path.into(), text: text.into(), is_own, comments, lines });
        self.repeats.push(Repeat::Always);
        file
    }

    pub fn add_supplied(&mut self, name: &str, text: &str) -> u32 {
        let file = self.add(Path::new(name), text.into(), false);
        self.by_path.insert(name.into(), Some(file));
        file
    }

    pub fn add_header(&mut self, path: &Path, text: Vec<u8>) -> u32 {
        let file = self.add(path, text, true);
        if let Ok(real) = path.canonicalize() {
            self.by_real_path.insert(real.into(), file);
        }
        file
    }

    /// Finds `operand`, a name in quotes or angle brackets, or says why not.
    pub fn find(&mut self, operand: &str, from: Found, next: bool) -> Result<Found, String> {
        let name = match operand.as_bytes() {
            [b'"', _, .., b'"'] | [b'<', _, .., b'>'] => &operand[1..operand.len() - 1],
            _ => return Err(format!("`{operand}` is not a file name in quotes or angle brackets")),
        };
        let unreadable = |error| format!("cannot read {operand}: {error}");
        if operand.starts_with('"') && !next {
            let folder = self.sources.0[from.file as usize].path.parent().unwrap_or(Path::new(""));
            if let Some(file) = self.open(folder.join(name)).map_err(unreadable)? {
                return Ok(Found { file, ..from });
            }
        }
        let first = if next { from.next_search } else { 0 };
        for (index, place) in self.search.iter().enumerate().skip(first) {
            let file = match place {
                Search::Folder(folder) => self.open(folder.join(name)).map_err(unreadable)?,
                Search::Supplied(headers) => self.supply(headers, name),
            };
            if let Some(file) = file {
                return Ok(Found { file, next_search: index + 1 });
            }
        }
        Err(format!("cannot find {operand}"))
    }

    fn supply(&mut self, headers: &[(String, String)], name: &str) -> Option<u32> {
        let (_, text) = headers.iter().find(|(supplied, _)| supplied == name)?;
        let label = format!("<built-in {name}>");
        let known = self.by_path.get(Path::new(&label).as_os_str()).copied().flatten();
        Some(known.unwrap_or_else(|| self.add_supplied(&label, text)))
    }

    fn open(&mut self, path: PathBuf) -> io::Result<Option<u32>> {
        if let Some(&known) = self.by_path.get(path.as_os_str()) {
            return Ok(known);
        }
        let file = match path.metadata() {
            Ok(metadata) if metadata.is_dir() => None,
            Ok(_) => Some(self.load(&path)?),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => return Err(error),
        };
        self.by_path.insert(path.into(), file);
        Ok(file)
    }

    fn load(&mut self, path: &Path) -> io::Result<u32> {
        let real = path.canonicalize()?;
        if let Some(&known) = self.by_real_path.get(real.as_os_str()) {
            return Ok(known);
        }
        let is_own = self.parts.iter().any(|part| real.starts_with(part));
        let file = self.add(path, read_file(path)?, is_own);
        self.by_real_path.insert(real.into(), file);
        Ok(file)
    }

    /// Obeys `#pragma once`.
    pub fn read_once(&mut self, file: u32) {
        self.repeats[file as usize] = Repeat::Never;
    }

    /// Records what reading all of `file` has shown.
    pub fn finish(&mut self, file: u32, comments: Vec<Range<usize>>, guard: Option<Symbol>) {
        self.sources.0[file as usize].comments = comments;
        if let (repeat @ Repeat::Always, Some(guard)) = (&mut self.repeats[file as usize], guard) {
            *repeat = Repeat::Unless(guard);
        }
    }

    /// Whether including `file` now would add nothing.
    pub fn is_spent(&self, file: u32, is_defined: impl FnOnce(Symbol) -> bool) -> bool {
        match self.repeats[file as usize] {
            Repeat::Always => false,
            Repeat::Unless(guard) => is_defined(guard),
            Repeat::Never => true,
        }
    }
}
