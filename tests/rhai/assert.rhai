//! Each assertion can fail.
import "test/assert" as assert;

fn test_only_true_is_true() {
    for value in [false, (), 1] { assert::throws("assert", || assert::that(value)); }
}

fn test_values_of_different_types_differ() {
    assert::throws("assert", || assert::equal(1, "1"));
    assert::throws("assert", || assert::equal([()], []));
    assert::throws("assert", || assert::equal(#{ a: [1] }, #{ a: [1.0] }));
}

fn test_handles_are_compared_to_their_ends() {
    assert::throws("assert", || assert::equal(bytes::of("0123456789abcdef-1"), bytes::of("0123456789abcdef-2")));
    assert::throws("assert", || assert::equal(table::of(["a"], [[1]]), table::of(["a"], [["1"]])));
    assert::equal(table::of(["a"], [[1]]), table::of(["a"], [#{ a: 1 }]));
}

fn test_a_missing_last_line_feed_is_a_difference() {
    assert::has(assert::throws("assert", || assert::equal("a", "a\n")).message, "in line 2");
}

fn test_a_missing_part_fails() {
    assert::throws("assert", || assert::has([1, 2], 3));
}

fn test_deep_values_are_compared() {
    let value = 1;
    for level in 0..30 { value = [#{ a: value }]; }
    assert::equal(value, value);
    assert::throws("assert", || assert::equal(value, [value]));
}
