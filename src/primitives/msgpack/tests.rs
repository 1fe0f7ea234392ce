use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rmpv::Value as Oracle;

use super::*;

fn encode(value: &Oracle) -> Vec<u8> {
    let mut data = Vec::new();
    rmpv::encode::write_value(&mut data, value).unwrap();
    data
}

fn decode(cursor: Cursor) -> Oracle {
    let children = || cursor.children().unwrap().into_iter().map(decode).collect::<Vec<_>>();
    match cursor.value().unwrap() {
        Value::Nil => Oracle::Nil,
        Value::Bool(value) => value.into(),
        Value::Int(value) if value < 0 => (value as i64).into(),
        Value::Int(value) => (value as u64).into(),
        Value::Float(value) => value.into(),
        Value::String(text) => str::from_utf8(text).unwrap().into(),
        Value::Binary(data) => data.into(),
        Value::Extension(kind, data) => Oracle::Ext(kind, data.into()),
        Value::Array(_) => children().into(),
        Value::Map(_) => Oracle::Map(
            children().chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
        ),
    }
}

fn documents() -> impl Strategy<Value = Oracle> {
    let lengths = || prop::sample::select(vec![0, 1, 2, 3, 4, 8, 16, 31, 32, 256, 65_536]);
    let scalars = prop_oneof![
        Just(Oracle::Nil),
        any::<bool>().prop_map(Oracle::from),
        (any::<i64>(), 0..64u32).prop_map(|(value, shift)| (value >> shift).into()),
        any::<u64>().prop_map(Oracle::from),
        (-1e30..1e30).prop_map(Oracle::F64),
        lengths().prop_map(|len| "x".repeat(len).into()),
        lengths().prop_map(|len| vec![0xc1u8; len].into()),
        (any::<i8>(), lengths()).prop_map(|(kind, len)| Oracle::Ext(kind, vec![1; len])),
    ];
    scalars.prop_recursive(3, 40, 20, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..20).prop_map(Oracle::Array),
            prop::collection::vec((inner.clone(), inner), 0..20).prop_map(Oracle::Map),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_type_reads_as_rmpv_wrote_it(document in documents(), cut: prop::sample::Index) {
        let data = encode(&document);
        let mut cursor = Cursor::new(&data, 0);
        prop_assert_eq!(decode(cursor), document);
        cursor.skip().unwrap();
        prop_assert_eq!(cursor.offset(), data.len());
        prop_assert!(Cursor::new(&data[..cut.index(data.len())], 0).skip().is_err());
    }
}

#[test]
fn rows_hold_the_asked_keys_only() {
    let first = Oracle::Map(vec![
        (vec![Oracle::from("a")].into(), 9.into()),
        ("nested".into(), Oracle::Map(vec![("a".into(), 9.into())])),
        ("b".into(), Oracle::F32(0.5)),
        ("a".into(), 1.into()),
    ]);
    let data = encode(&vec![first, Oracle::Map(vec![])].into());
    let mut rows = Vec::new();
    let keep = |row: &[Option<Cursor>]| {
        rows.push(row.iter().map(|value| value.map(decode)).collect::<Vec<_>>());
        Result::Ok(())
    };
    let document = Cursor::new(&data, 0);
    document.for_each_row(&["a", "b"], keep).unwrap();
    assert_eq!(rows, [[Some(1.into()), Some(0.5.into())], [None, None]]);
    let first = document.item(0).unwrap().unwrap();
    assert_eq!(first.get(Value::String(b"a")).unwrap().map(decode), Some(1.into()));
    assert!(document.item(2).unwrap().is_none());
}

#[test]
fn an_integer_is_checked_against_its_range() {
    let integer = |value: Oracle| Cursor::new(&encode(&value), 0).integer(-1..=255).ok();
    assert_eq!(integer(255.into()), Some(255));
    assert_eq!([256.into(), u64::MAX.into(), "1".into()].map(integer), [None; 3]);
}

#[test]
fn depth_costs_no_stack_and_a_false_count_no_memory() {
    let deep = [vec![0x91; 1_000_000], vec![0]].concat();
    Cursor::new(&deep, 0).skip().unwrap();
    let error = Cursor::new(b"\xdd\xff\xff\xff\xff", 0).value().unwrap_err();
    assert!(error.to_string().starts_with("at offset 0x5"), "{error}");
}
