import "spm/chips" as chips;
import "test/assert" as assert;

fn test_a_chip_row_with_a_missing_key_is_refused_by_that_key() {
    for name in ["gfx90a", "gfx1030"] {
        let whole = chips::chips()[name];
        chips::check(whole);
        for key in whole.keys() {
            if key == "name" { continue; }
            let row = whole;
            row.remove(key);
            assert::has(assert::throws("bad-chip", || chips::check(row)).message, key);
        }
    }
}
