//! The library's knowledge of GPUs and code objects. Expected values are from LLVM's AMDGPU guide.
import "rocm/descriptor" as descriptor;
import "rocm/gpu" as gpu;
import "rocm/object" as object;
import "rocm/printf" as printf;
import "rocm/target" as target;
import "test/assert" as assert;

fn test_a_target_id_lists_its_settings_in_order() {
    assert::equal(target::to_id(target::parse("gfx90a:xnack-:sramecc+")), "gfx90a:sramecc+:xnack-");
}

fn test_code_needs_the_settings_that_it_states() {
    assert::equal(target::obstacle("gfx90a:xnack-", "gfx90a"), ());
    assert::equal(target::obstacle("gfx90a:xnack-", "gfx90a:xnack+"), "xnack");
    assert::equal(target::obstacle("gfx942", "gfx90a"), "gpu");
}

fn test_generic_code_runs_on_its_family_only() {
    assert::that(target::selects("gfx1101", "gfx11-generic"));
    assert::that(!target::selects("gfx1030", "gfx11-generic"));
}

fn test_a_misspelt_setting_is_refused() {
    assert::has(assert::throws("bad-target", || target::from_user("gfx90a:xnak+")).message, "xnak+");
}

fn test_a_symbols_type_and_binding_have_four_bits_each() {
    for key in ["type", "bind"] {
        let symbol = #{ name: "s" };
        symbol[key] = 16;
        let refusal = "";
        try { elf_writer::plan(#{ header: #{}, page_size: 4096, sections: [], symbols: [symbol] }); } catch (fault) { refusal = `${fault}`; }
        assert::has(refusal, `16 is out of range for ``${key}```);
    }
}

fn test_arguments_that_kernels_share_are_read_again_for_another_kernarg_size() {
    let kernel = #{ args: [#{ size: 8 }] };
    let lists = [msgpack::of([kernel, kernel]), msgpack::of([kernel, #{}, #{ args: [#{ size: 4 }] }])];
    let sizes = table::of(["kernarg"], [[8], [8], [4], [8], [8]]);
    let found = msgpack::distinct_inner_table(lists, "args", ["size"], sizes);
    assert::equal(found.render("csv"), "size,kernarg\n8,8\n8,4\n4,8\n");
}

fn test_a_memo_keeps_columns_and_types_apart() {
    let memo = table::memo();
    let cells = |cell| table::of(["cell"], [[cell]]);
    let types = [1, "1", true, (), ""].map(|cell| cells.call(cell).with_column("type", "cell", memo, |it| type_of(it))[0].type);
    assert::equal(types, ["i64", "string", "bool", "()", "string"]);
    assert::equal(cells.call(1).with_column("next", "cell", memo, |it| it + 1)[0].next, 2);
}

fn test_a_code_name_stands_for_its_gpu() {
    assert::equal(target::from_user("Carrizo:xnack+"), "gfx801:xnack+");
}

fn test_a_gpu_is_found_by_its_machine_number() {
    assert::equal([0x2c, 0x3f, 0x4c, 0x41].map(|n| gpu::numbered(n).name), ["gfx900", "gfx90a", "gfx942", "gfx1100"]);
}

fn test_descriptor_fields_lie_where_the_guide_puts_them() {
    let record = descriptor::layout(gpu::named("gfx1100"), 5).write(#{ kernarg_size: 24, enable_wavefront_size32: 1 });
    assert::equal([record.len, record.unsigned(8, 4), record.unsigned(56, 2)], [64, 24, 1 << 10]);
}

fn test_a_printf_entry_of_another_shape_is_all_format() {
    assert::equal(printf::calls(["hello", "1:9:x"]).map(|it| it.format), ["hello", "1:9:x"]);
}

fn test_a_printf_format_is_read_back_as_it_was_written() {
    let found = object::parse(fs::read(library::beside("../fixtures/rocm/v5-gfx90a.hsaco")));
    assert::equal(printf::calls(object::metadata(found)["amdhsa.printf"])[0].format, "i=%d f=%f: %s\n");
}
