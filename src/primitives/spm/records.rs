//! Values that another tool has decoded into JSON, an object for each, put back into samples.
//!
//! A capture has millions of these records, so only the rest of the document becomes a tree.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::io::{BufReader, Read};

use bytes::Bytes;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Error, Layout, MAX_PACKED, SLOT_BYTES};

/// Where a document has its records, and a record its parts. A path is a list of keys.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The path to each list of records. An array on the way stands for each of its items.
    pub lists: Vec<String>,
    /// The paths to the integers that tell one series of values from another.
    pub series: Vec<Vec<String>>,
    /// The path to the timestamp.
    pub time: Vec<String>,
    /// The path to the value.
    pub value: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
struct Record {
    series: usize,
    time: u64,
    value: u64,
}

/// Where the values of a series go.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The index of a global request.
    pub request: usize,
    /// Series from different writers never share a sample.
    pub writer: usize,
}

/// The lists of records in a document.
#[derive(Debug, Default)]
pub struct Records {
    lists: Vec<Vec<Record>>,
    series: HashMap<Vec<u64>, usize>,
}

impl Records {
    /// The records, and the document with the index of each list in that list's place.
    pub fn parse(text: impl Read, shape: &Shape) -> Result<(Self, Value), serde_json::Error> {
        let mut records = Self::default();
        let mut parser = serde_json::Deserializer::from_reader(BufReader::new(text));
        let walk = Walk { records: &mut records, shape, path: &shape.lists };
        let document = walk.deserialize(&mut parser)?;
        parser.end()?;
        Ok((records, document))
    }

    /// The index and the integers of each series that these lists have.
    pub fn series(&self, lists: &[usize]) -> Vec<(usize, &[u64])> {
        let mut is_used = vec![false; self.series.len()];
        self.of(lists).for_each(|record| is_used[record.series] = true);
        let all = self.series.iter().map(|(key, &index)| (index, &key[..]));
        let mut used: Vec<_> = all.filter(|&(index, _)| is_used[index]).collect();
        used.sort_by_key(|&(_, key)| key);
        used
    }

    /// A sample for each time and writer, in that order, with its time in the request `timestamp`.
    /// A request is all ones where its value is absent, or is not a whole number that fits.
    pub fn pack(
        &self,
        lists: &[usize],
        targets: &HashMap<usize, Target>,
        layout: &Layout,
        timestamp: usize,
    ) -> Result<Bytes, Error> {
        let wanted = || self.of(lists).filter_map(|it| Some((it, targets.get(&it.series)?)));
        let mut keys = BTreeSet::new();
        keys.extend(wanted().map(|(record, target)| (record.time, target.writer)));
        let keys = Vec::from_iter(keys);
        let size = layout.sample_size();
        if keys.len().saturating_mul(size) > MAX_PACKED {
            return Err(Error::TooManySamples);
        }
        let mut data = vec![0xff; keys.len() * size];
        let mut write = |sample: usize, request, value: u64| {
            let positions = layout.positions(request, 0)?;
            let bytes = value.to_le_bytes();
            let (parts, excess) = bytes.as_chunks::<SLOT_BYTES>().0.split_at(positions.len());
            if excess.as_flattened().iter().any(|&byte| byte != 0) {
                return Ok(());
            }
            let slots = data[sample * size..][..size].as_chunks_mut::<SLOT_BYTES>().0;
            let earlier = || positions.iter().map(|position| &slots[position.0]);
            if earlier().any(|&part| part != [0xff; SLOT_BYTES]) && earlier().ne(parts) {
                return Err(Error::TwoValues(keys[sample].0));
            }
            positions.iter().zip(parts).for_each(|(position, &part)| slots[position.0] = part);
            Ok(())
        };
        for (sample, &(time, _)) in keys.iter().enumerate() {
            write(sample, timestamp, time)?;
        }
        for (record, target) in wanted() {
            let sample = keys.partition_point(|&key| key < (record.time, target.writer));
            write(sample, target.request, record.value)?;
        }
        Ok(data.into())
    }

    fn of(&self, lists: &[usize]) -> impl Iterator<Item = &Record> {
        lists.iter().filter_map(|&list| self.lists.get(list)).flatten()
    }

    fn record(&mut self, object: &Value, shape: &Shape) -> Result<Record, String> {
        let at = |path: &[String]| path.iter().fold(object, |value, key| &value[key]);
        let lacks =
            |what, path: &[String]| format!("a record needs {what} in `{}`", path.join("."));
        let integer = |path: &[String]| at(path).as_u64().ok_or_else(|| lacks("an integer", path));
        let key = shape.series.iter().map(|path| integer(path)).collect::<Result<_, _>>()?;
        let number = at(&shape.value).as_f64().ok_or_else(|| lacks("a number", &shape.value))?;
        let value = if number >= 0.0 && number.fract() == 0.0 { number as u64 } else { u64::MAX };
        let next = self.series.len();
        let series = *self.series.entry(key).or_insert(next);
        Ok(Record { series, time: integer(&shape.time)?, value })
    }
}

/// Reads a value from which `path` leads on to the lists.
struct Walk<'a> {
    records: &'a mut Records,
    shape: &'a Shape,
    path: &'a [String],
}

impl Walk<'_> {
    fn skipping(&mut self, keys: usize) -> Walk<'_> {
        Walk { records: self.records, shape: self.shape, path: &self.path[keys..] }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        if self.path.is_empty() {
            parser.deserialize_seq(self)
        } else {
            parser.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.path.first() {
            Some(key) => write!(formatter, "an object with `{key}`"),
            None => write!(formatter, "an array of records"),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Value, A::Error> {
        if self.path.is_empty() {
            let mut list = Vec::new();
            while let Some(object) = items.next_element()? {
                list.push(self.records.record(&object, self.shape).map_err(de::Error::custom)?);
            }
            list.shrink_to_fit();
            self.records.lists.push(list);
            return Ok((self.records.lists.len() - 1).into());
        }
        let mut array = Vec::new();
        while let Some(item) = items.next_element_seed(self.skipping(0))? {
            array.push(item);
        }
        Ok(array.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut pairs: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = pairs.next_key::<String>()? {
            let value = match self.path.first() == Some(&key) {
                true => pairs.next_value_seed(self.skipping(1))?,
                false => pairs.next_value()?,
            };
            object.insert(key, value);
        }
        Ok(object.into())
    }
}
