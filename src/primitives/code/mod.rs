//! Machine code as a table of instructions. The decoder is LLVM's, loaded at run time.

mod cache;
pub mod flow;
pub mod installed;
mod library;
pub mod lines;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::table::{self, Cell, ColumnBuilder, Table};
use cache::{Cache, Instruction, WORD};
use library::Context;

/// Why a library does not decode for a target.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// It is not one that may be loaded.
    #[error("it is not in ROCm's or the system's folders, nor named by {}", installed::VARIABLE)]
    Untrusted,
    /// It cannot be loaded, or has no decoder.
    #[error("{0}")]
    Unusable(String),
    /// It is too old for the processor, or too new.
    #[error("it does not know this processor")]
    UnknownProcessor,
}

impl From<libloading::Error> for Error {
    fn from(error: libloading::Error) -> Self {
        let cause = std::error::Error::source(&error).map(ToString::to_string);
        Self::Unusable(cause.unwrap_or_else(|| error.to_string()))
    }
}

/// What to decode for, in LLVM's terms.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Target {
    /// The name in `LLVMInitialize…Disassembler`.
    pub backend: String,
    /// Architecture, vendor and system.
    pub triple: String,
    /// The processor's name.
    pub processor: String,
    /// Such as `+one,-other`. Only LLVM's own interface takes them.
    pub features: String,
    /// Tried in turn on what the library refuses.
    pub repairs: Vec<Repair>,
}

/// A field of an instruction's first word that the processor ignores, and in which LLVM's C
/// interface takes only one value.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Repair {
    /// The bits that tell such an instruction.
    pub mask: u32,
    /// What they are.
    pub value: u32,
    /// The bits of the field.
    pub field: u32,
    /// What LLVM wants there.
    pub wanted: u32,
}

impl Repair {
    /// The first few words of `code`, repaired, if it starts with such an instruction.
    fn apply(self, code: &[u8]) -> Option<Vec<u8>> {
        let (word, rest) = code.split_first_chunk()?;
        let word = Some(u32::from_le_bytes(*word)).filter(|word| word & self.mask == self.value)?;
        let repaired = (word & !self.field | self.wanted).to_le_bytes();
        Some([&repaired, &rest[..rest.len().min(8 * WORD)]].concat())
    }
}

/// A stretch of code, such as a function.
#[derive(Clone, Copy, Debug)]
pub struct Routine<'a> {
    /// What its instructions have in the column `routine`.
    pub number: i64,
    /// Its address.
    pub address: i64,
    /// Its bytes.
    pub code: &'a [u8],
}

/// Instructions, with their few mnemonics apart, so that each of those is looked at once.
#[derive(Debug)]
pub struct Decoded {
    /// A row for each distinct `mnemonic`.
    pub mnemonics: Table,
    rows: Table,
    mnemonic_of_row: Vec<usize>,
}

impl Decoded {
    /// A row per instruction: `index` (the row's number), `routine`, `address`, `size`, `word` (its
    /// first 32 bits) and `operands`; and then the columns that `meanings` has for its `mnemonic`.
    pub fn with_meanings(self, meanings: &Table) -> table::Result<Table> {
        let meanings = self.mnemonics.join(meanings, &["mnemonic"])?.pick(&self.mnemonic_of_row);
        let mut names = meanings.names();
        names.try_fold(self.rows, |rows, name| rows.with(name, meanings.column(name)?.clone()))
    }
}

/// A library's decoder for one target, which threads may share.
pub struct Decoder {
    path: PathBuf,
    target: Target,
    /// Each thread that is decoding has taken one of these.
    idle: Mutex<Vec<(Context, Cache)>>,
}

/// What became of an attempt to open a library for a target.
type Attempt = (PathBuf, Target, Result<Arc<Decoder>, Error>);

/// Every attempt so far. The lock also keeps two threads from setting LLVM up at once.
static OPENED: Mutex<Vec<Attempt>> = Mutex::new(Vec::new());

impl Decoder {
    /// The decoder of the library at `path`. Only the first call for a target takes time.
    pub fn open(path: &Path, target: Target) -> Result<Arc<Self>, Error> {
        let mut opened = OPENED.lock();
        if let Some((.., result)) = opened.iter().find(|it| it.0 == path && it.1 == target) {
            return result.clone();
        }
        if !installed::is_trusted(path) {
            return Err(Error::Untrusted);
        }
        // A library with many targets would otherwise keep the caches of them all.
        for decoder in opened.iter().rev().skip(8).flat_map(|(.., result)| result) {
            decoder.idle.lock().iter_mut().for_each(|(_, cache)| *cache = Cache::default());
        }
        let result = Context::new(path, &target).map(|context| {
            let idle = Mutex::new(vec![(context, Cache::default())]);
            Arc::new(Self { path: path.into(), target: target.clone(), idle })
        });
        opened.push((path.into(), target, result.clone()));
        result
    }

    /// The instructions of the routines. What is no instruction is a `.long` or a `.byte`.
    pub fn decode(&self, routines: &[Routine]) -> Result<Decoded, Error> {
        let idle = self.idle.lock().pop();
        let (mut context, mut cache) = match idle {
            Some(idle) => idle,
            None => {
                let _alone = OPENED.lock();
                (Context::new(&self.path, &self.target)?, Cache::default())
            }
        };
        let decoded = tabulate(routines, &mut cache, |code| {
            let mut repaired = self.target.repairs.iter().filter_map(|repair| repair.apply(code));
            context.decode(code).or_else(|| repaired.find_map(|code| context.decode(&code)))
        });
        self.idle.lock().push((context, cache));
        Ok(decoded)
    }
}

fn tabulate(
    routines: &[Routine],
    cache: &mut Cache,
    mut decode: impl FnMut(&[u8]) -> Option<(usize, String)>,
) -> Decoded {
    let names = ["index", "routine", "address", "size", "word", "operands"];
    let most = routines.iter().map(|routine| routine.code.len() / WORD).sum();
    let mut columns = names.map(|_| ColumnBuilder::with_capacity(most));
    let mut numbers = Vec::with_capacity(most);
    for routine in routines {
        let (mut rest, mut address) = (routine.code, routine.address);
        while let [byte, ..] = *rest {
            let word = rest.first_chunk().map_or(byte.into(), |word| u32::from_le_bytes(*word));
            let data;
            let Instruction { size, mnemonic, operands } = match cache.get(rest, &mut decode) {
                Some(instruction) => instruction,
                None => {
                    let (size, mnemonic) =
                        if rest.len() < WORD { (1, ".byte") } else { (WORD, ".long") };
                    data = format!("{word:#0width$x}", width = 2 + 2 * size);
                    Instruction { size, mnemonic: cache.number(mnemonic), operands: &data }
                }
            };
            columns[0].push(Cell::Int(numbers.len() as i64));
            columns[1].push(Cell::Int(routine.number));
            columns[2].push(Cell::Int(address));
            columns[3].push(Cell::Int(size as i64));
            columns[4].push(Cell::Int(word.into()));
            columns[5].push(Cell::Text(operands));
            numbers.push(mnemonic);
            (rest, address) = (&rest[size..], address.wrapping_add(size as i64));
        }
    }
    // The cache also has the mnemonics of earlier code.
    let (mut used, mut places) = (Vec::new(), vec![None; cache.mnemonics().len()]);
    for number in &mut numbers {
        *number = *places[*number].get_or_insert_with(|| {
            used.push([Cell::Text(&cache.mnemonics()[*number])]);
            used.len() - 1
        });
    }
    let rows = Table::new(names.into_iter().zip(columns.map(ColumnBuilder::finish)));
    Decoded {
        mnemonics: Table::from_rows(["mnemonic"], used),
        rows: rows.expect("the columns grow together"),
        mnemonic_of_row: numbers,
    }
}

/// The highest register that `operands` name in the file `prefix`: 7 for `r7`, and for `r[4:7]`.
pub fn highest_register(operands: &str, prefix: char) -> Option<i64> {
    let number = |(at, _): (usize, &str)| {
        if operands[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_') {
            return None;
        }
        let rest = &operands[at + prefix.len_utf8()..];
        let digits = match rest.strip_prefix('[') {
            Some(range) => range.split_once(']')?.0.rsplit(':').next()?,
            None => rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?,
        };
        digits.parse().ok()
    };
    operands.match_indices(prefix).filter_map(number).max()
}
